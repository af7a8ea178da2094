//! `facteur eval`: scores a model, or a running server, on labelled rows.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use super::credentials::Credentials;
use super::engine::Engine;
use crate::files::printable;
use crate::parser::{Address, Backend};
use crate::training::labelled::LabelledRow;
use crate::training::score::{CONFIDENT, Score, is_country_right, parse_rows};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  facteur eval checked.jsonl --errors")]
pub struct EvalArgs {
    /// JSON Lines, each row with a "text" and its "fields"
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Also show each wrong row
    #[arg(long)]
    errors: bool,
    /// Score this running server
    #[arg(long, value_name = "HOST:PORT")]
    server: Option<String>,
    #[command(flatten)]
    engine: Engine,
    #[command(flatten)]
    credentials: Credentials,
}

pub fn run(args: EvalArgs) -> anyhow::Result<ExitCode> {
    let files = args.files.iter().map(|path| LabelledRow::read_all(path)).collect::<Result<Vec<_>, _>>()?;
    let backend: Box<dyn Backend> = match &args.server {
        Some(server) => Box::new(args.credentials.connect(server)?),
        None => Box::new(args.engine.load(Some(files.iter().map(Vec::len).sum()))?),
    };
    let mut output = io::stdout().lock();
    let mut failed_rows = 0;
    for (path, rows) in args.files.iter().zip(&files) {
        let mut score = Score::default();
        for (row, parsed) in rows.iter().zip(parse_rows(&*backend, rows, args.engine.threads())?) {
            match parsed {
                Ok(address) => {
                    let wrong_labels = score.add(row, &address);
                    if args.errors {
                        write_mistakes(&mut output, row, &address, &wrong_labels)?;
                    }
                }
                Err(error) => {
                    score.add(row, &Address::default());
                    failed_rows += 1;
                    if args.errors {
                        writeln!(output, "{}\n  error: {error}", printable(&row.text))?;
                    }
                }
            }
        }
        write_score(&mut output, path, &score)?;
    }
    Ok(super::status::finished(failed_rows))
}

fn write_mistakes(
    output: &mut impl Write,
    row: &LabelledRow,
    address: &Address,
    wrong_labels: &[String],
) -> io::Result<()> {
    let country = address.country.map(|country| country.to_string());
    let mut mistakes: Vec<_> = wrong_labels
        .iter()
        .map(|label| (label.as_str(), row.fields.get(label), address.fields.get(label)))
        .collect();
    if !is_country_right(row, address) {
        mistakes.push(("country", Some(&row.country), country.as_ref()));
    }
    if !mistakes.is_empty() {
        writeln!(output, "{}", printable(&row.text))?;
    }
    let quoted = |value: Option<&String>| value.map_or("nothing".into(), |value| format!("{value:?}"));
    for (label, expected, found) in mistakes {
        writeln!(output, "  {}: expected {}, found {}", printable(label), quoted(expected), quoted(found))?;
    }
    Ok(())
}

fn write_score(output: &mut impl Write, path: &Path, score: &Score) -> io::Result<()> {
    let percent = |part: usize, whole| percent(part as f64, whole);
    writeln!(output, "{}: {} rows", path.display(), score.rows)?;
    writeln!(output, "  full parse      {:>9}", percent(score.full, score.rows))?;
    writeln!(output, "  core parse      {:>9}", percent(score.core, score.rows))?;
    if score.with_country > 0 {
        writeln!(output, "  country         {:>9}", percent(score.country_right, score.with_country))?;
    }
    if let Some(f1) = score.secondary_f1() {
        writeln!(output, "  secondary F1    {:>8.2}%", 100.0 * f1)?;
    }
    writeln!(output, "  {}", confidence_summary(score.rows, score.confident, score.confident_and_right))?;
    writeln!(output, "  field           precision     recall   expected")?;
    for (label, counts) in score.labels.iter().chain(&score.secondary_labels) {
        let precision = percent(counts.right, counts.found);
        let recall = percent(counts.right, counts.expected);
        writeln!(output, "  {:16}{precision:>9}  {recall:>9}  {:>9}", printable(label), counts.expected)?;
    }
    writeln!(output)
}

/// Of `rows`, the share with a confidence of `CONFIDENT` or more, and the share of those that are right.
pub fn confidence_summary(rows: usize, confident: usize, confident_and_right: usize) -> String {
    let kept = percent(confident as f64, rows);
    let right = percent(confident_and_right as f64, confident);
    format!("confidence {CONFIDENT}+ {kept:>9} of rows, {right} of them right")
}

pub fn percent(part: f64, whole: usize) -> String {
    if whole == 0 { "-".to_owned() } else { format!("{:.2}%", 100.0 * part / whole as f64) }
}
