//! `facteur synth`: writes training examples.

use std::io::{BufWriter, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use facteur::synth::Generator;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  facteur synth adresses-35.csv.gz --count 5")]
pub struct Args {
    /// Address files in the format of the Base Adresse Nationale, plain or .gz
    #[arg(required = true, value_name = "FILE")]
    addresses: Vec<PathBuf>,
    /// A folder of longer word lists: towns, names, companies
    #[arg(long, value_name = "DIR")]
    lists: Option<PathBuf>,
    /// The same seed and files give the same examples
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Stop after this many examples [default: never]
    #[arg(long, value_name = "N")]
    count: Option<usize>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let examples = Generator::new(&args.addresses, args.lists.as_deref(), args.seed)?;
    let mut output = BufWriter::new(std::io::stdout().lock());
    for example in examples.take(args.count.unwrap_or(usize::MAX)) {
        writeln!(output, "{}", serde_json::to_string(&example)?)?;
    }
    output.flush()?;
    Ok(ExitCode::SUCCESS)
}
