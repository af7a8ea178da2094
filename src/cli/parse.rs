//! `facteur parse`: parses arguments, a file or standard input.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use facteur::Parser;
use facteur::table::{Format, Input, Row, write_row};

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
    let mut output = BufWriter::with_capacity(64 << 10, io::stdout().lock());
    let failed_rows = if args.addresses.is_empty() {
        answer_file(&args, &parser, &args.input, &mut output)?
    } else {
        let rows = args.addresses.iter().map(|text| Row { text: text.clone(), fault: None });
        answer(&args, &parser, rows.collect(), &mut output)?
    };
    Ok(super::finished(failed_rows))
}

fn answer_file(args: &Args, parser: &Parser, path: &Path, output: &mut impl Write) -> anyhow::Result<usize> {
    let mut input = Input::open(path)?;
    let mut failed_rows = 0;
    while let Some(rows) = input.next_rows()? {
        failed_rows += answer(args, parser, rows, output)?;
    }
    Ok(failed_rows)
}

/// Returns how many of the rows carry an error.
fn answer(args: &Args, parser: &Parser, rows: Vec<Row>, output: &mut impl Write) -> anyhow::Result<usize> {
    let mut failed_rows = 0;
    for (result, row) in args.engine.parse_batch(parser, &rows)?.into_iter().zip(rows) {
        let result = row.fault.map_or_else(|| result.map_err(|error| error.to_string()), Err);
        failed_rows += usize::from(result.is_err());
        write_row(output, args.format, &row.text, &result)?;
    }
    output.flush()?;
    Ok(failed_rows)
}
