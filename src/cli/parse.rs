//! `facteur parse`: parses arguments, a file or standard input.

use std::process::ExitCode;

use super::job::{self, Counts, Job};
use super::progress::say;

#[derive(clap::Args)]
#[group(skip)]
#[command(after_help = "Examples:\n  facteur parse '12 bis r Victor Hugo 69002 Lyon'\n  \
                        facteur parse --input addresses.txt --format jsonl > parsed.jsonl\n  \
                        facteur parse --input clients.csv --column rue --column cp --column ville --output parsed.xlsx")]
pub struct Args {
    #[command(flatten)]
    job: job::Args,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let Counts { rows, failed_rows, is_batch } =
        Job::open(&args.job, false)?.write(|_, parsed| Ok(parsed))?;
    if is_batch {
        say(format_args!("rows: {rows}"));
    }
    Ok(super::finished(failed_rows))
}
