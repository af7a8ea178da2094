//! `facteur parse`: parses arguments, a file or standard input.

use std::process::ExitCode;

use super::job;
use super::progress::say;
use crate::files::{Counts, NoAnswer};

#[derive(clap::Args)]
#[group(skip)]
#[command(after_help = "Examples:\n  facteur parse '12 bis r Victor Hugo 69002 Lyon'\n  \
                        facteur parse --input addresses.txt --format jsonl > parsed.jsonl\n  \
                        facteur parse --input clients.csv --output parsed.xlsx")]
pub struct Args {
    #[command(flatten)]
    job: job::Args,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let job = args.job.open(false)?;
    let Counts { rows, failed_rows, remarks } = job.write(|_, _| Ok(NoAnswer {}), |_, _| Ok(()))?;
    remarks.iter().for_each(say);
    if job.is_batch() {
        say(format_args!("rows: {rows}"));
    }
    Ok(super::finished(failed_rows))
}
