//! `facteur eval`: scores a model, or a running server, on labelled rows.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, ensure};

use super::credentials::{Credentials, cannot_use};
use super::engine::Engine;
use crate::client::proto::ParseStreamRequest;
use crate::client::proto::parse_stream_response::Outcome;
use crate::client::{Remote, explain};
use crate::files::{printable, records};
use crate::parser::map_in_order;
use crate::tagging::Tokens;
use crate::training::labelled::LabelledRow;
use crate::training::score::{Fields, Score, confidence_summary};
use crate::{ParseError, Parser};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  facteur eval checked.jsonl --errors")]
pub struct Args {
    /// JSON Lines, each row with a "text" and its "fields"
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Also show each wrong row
    #[arg(long)]
    errors: bool,
    /// Score this running server, through ParseStream
    #[arg(long, value_name = "HOST:PORT")]
    server: Option<String>,
    #[command(flatten)]
    engine: Engine,
    #[command(flatten)]
    credentials: Credentials,
}

enum Scored<'a> {
    Server(&'a str),
    Model(Box<Parser>),
}

/// A row's fields and confidence, or why it has none.
type Parsed = Result<(Fields, f32), String>;

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let mut output = io::stdout().lock();
    let scored = match &args.server {
        Some(server) => Scored::Server(server),
        None => Scored::Model(Box::new(args.engine.load(None)?)),
    };
    let mut failed_rows = 0;
    for path in &args.files {
        let rows: Vec<LabelledRow> = records(path)?;
        ensure!(!rows.is_empty(), "{} has no rows", path.display());
        let texts: Vec<_> = rows.iter().map(|row| row.text.clone()).collect();
        let parses = match &scored {
            Scored::Server(server) => parse_remotely(&args.credentials.remote(server)?, texts)
                .with_context(|| cannot_use(server))?,
            Scored::Model(parser) => parse_locally(&args.engine, parser, &texts)?,
        };

        let mut score = Score::default();
        for (row, parsed) in rows.iter().zip(&parses) {
            let (found, confidence) = parsed.clone().unwrap_or_default();
            let wrong_labels = score.add(&row.fields, &found, confidence);
            failed_rows += usize::from(parsed.is_err());
            if args.errors && (parsed.is_err() || !wrong_labels.is_empty()) {
                write_mistake(&mut output, row, parsed, &wrong_labels)?;
            }
        }
        write_score(&mut output, path, &score)?;
    }
    Ok(super::finished(failed_rows))
}

fn parse_locally(engine: &Engine, parser: &Parser, texts: &[String]) -> anyhow::Result<Vec<Parsed>> {
    const CHUNK_TEXTS: usize = 256;
    let parse = |texts: &[String]| {
        let mut scored = parser.score(texts).map_err(ParseError::Device)?;
        let parses = scored.addresses(Tokens::Omit).map(|result| {
            result.map(|address| (address.fields, address.confidence)).map_err(|error| error.to_string())
        });
        Ok(parses.collect())
    };
    let mut parses = Vec::new();
    map_in_order(engine.threads(), texts.chunks(CHUNK_TEXTS).map(Ok), parse, |chunk: Vec<_>| {
        parses.extend(chunk);
        anyhow::Ok(())
    })?;
    Ok(parses)
}

#[tokio::main(flavor = "current_thread")]
async fn parse_remotely(server: &Remote, texts: Vec<String>) -> anyhow::Result<Vec<Parsed>> {
    let count = texts.len();
    let requests =
        texts.into_iter().map(|text| ParseStreamRequest { text, omit_tokens: true, ..Default::default() });
    let (mut client, _) = server.connect().await?;
    let mut answers = client.parse_stream(tokio_stream::iter(requests)).await.map_err(explain)?.into_inner();
    let mut parses = Vec::with_capacity(count);
    while let Some(answer) = answers.message().await.map_err(explain)? {
        parses.push(match answer.outcome.context("an answer is empty")? {
            Outcome::Address(address) => Ok((address.fields, address.confidence)),
            Outcome::Error(error) => Err(error.message),
        });
    }
    ensure!(parses.len() == count, "it answered {} of {count} rows", parses.len());
    Ok(parses)
}

fn write_mistake(
    output: &mut impl Write,
    row: &LabelledRow,
    parsed: &Parsed,
    wrong_labels: &[String],
) -> io::Result<()> {
    writeln!(output, "{}", printable(&row.text))?;
    let found = match parsed {
        Ok((found, _)) => found,
        Err(message) => return writeln!(output, "  error: {message}"),
    };
    for label in wrong_labels {
        let [expected, found] = [&row.fields, found]
            .map(|fields| fields.get(label).map_or("nothing".into(), |value| format!("{value:?}")));
        writeln!(output, "  {}: expected {expected}, found {found}", printable(label))?;
    }
    Ok(())
}

fn write_score(output: &mut impl Write, path: &Path, score: &Score) -> io::Result<()> {
    let percent = |part: usize, whole| crate::training::score::percent(part as f64, whole);
    writeln!(output, "{}: {} rows", path.display(), score.rows)?;
    writeln!(output, "  full parse      {:>9}", percent(score.full, score.rows))?;
    writeln!(output, "  core parse      {:>9}", percent(score.core, score.rows))?;
    writeln!(output, "  {}", confidence_summary(score.rows, score.confident, score.confident_and_right))?;
    writeln!(output, "  field           precision     recall   expected")?;
    for (label, counts) in &score.labels {
        let (precision, recall) =
            (percent(counts.right, counts.found), percent(counts.right, counts.expected));
        writeln!(output, "  {:16}{precision:>9}  {recall:>9}  {:>9}", printable(label), counts.expected)?;
    }
    writeln!(output)
}
