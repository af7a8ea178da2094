//! `facteur parse`: parses arguments, a file or standard input.

use std::process::ExitCode;

use super::file_args::finish;
use super::job::JobArgs;
use crate::files::NoAnswer;

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  facteur parse '12 bis r Victor Hugo 69002 Lyon'\n  \
                        facteur parse --input addresses.txt --format jsonl > parsed.jsonl\n  \
                        facteur parse --input clients.csv --output parsed.xlsx")]
pub struct ParseArgs {
    #[command(flatten)]
    job: JobArgs,
}

pub fn run(args: ParseArgs) -> anyhow::Result<ExitCode> {
    let job = args.job.open(false)?;
    let counts = job.write(|_, _| Ok(NoAnswer {}), |_, _| Ok(()))?;
    Ok(finish(&job, &counts, ""))
}
