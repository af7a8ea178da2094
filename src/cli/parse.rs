//! `facteur parse`: parses arguments, a file or standard input.

use std::io::{self, Write};
use std::iter;
use std::path::PathBuf;
use std::process::ExitCode;

use facteur::relay::relay;
use facteur::table::{Format, Input, Row, write_row};
use facteur::{ParseError, Parser, Tokens};

use super::engine::Engine;

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  facteur parse '12 bis r Victor Hugo 69002 Lyon'\n  \
                        facteur parse --input addresses.txt --format jsonl > parsed.jsonl")]
pub struct Args {
    /// Addresses, each in quotes. With none, they are read from --input
    #[arg(value_name = "ADDRESS", conflicts_with = "input")]
    addresses: Vec<String>,
    /// One address a line, or JSON Lines with a "text" key; `-` is standard input
    #[arg(long, default_value = "-", value_name = "FILE")]
    input: PathBuf,
    /// How to write the results
    #[arg(long, default_value = "table")]
    format: Format,
    #[command(flatten)]
    engine: Engine,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let parser = args.engine.load()?;
    let chunks: Box<dyn Iterator<Item = _> + Send> = if args.addresses.is_empty() {
        let mut input = Input::open(&args.input)?;
        Box::new(iter::from_fn(move || input.next_rows().map_err(Into::into).transpose()))
    } else {
        Box::new(iter::once(Ok(args.addresses.into_iter().map(|text| Row { text, fault: None }).collect())))
    };
    let mut failed_rows = 0;
    let write = |(answers, failed): (Vec<u8>, usize)| {
        failed_rows += failed;
        Ok(io::stdout().write_all(&answers)?)
    };
    relay(args.engine.threads(), chunks, |rows| answer(&parser, rows, args.format), write)?;
    Ok(super::finished(failed_rows))
}

/// Also counts the rows that carry an error. A failed device fails the run, and not a row.
fn answer(parser: &Parser, rows: Vec<Row>, format: Format) -> anyhow::Result<(Vec<u8>, usize)> {
    let (mut answers, mut failed_rows) = (Vec::with_capacity(rows.len() << 10), 0);
    for (result, row) in parser.score(&rows).map_err(ParseError::Device)?.addresses(Tokens::Omit).zip(rows) {
        let result = row.fault.map_or_else(|| result.map_err(|error| error.to_string()), Err);
        failed_rows += usize::from(result.is_err());
        write_row(&mut answers, format, &row.text, &result)?;
    }
    Ok((answers, failed_rows))
}
