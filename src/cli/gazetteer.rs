//! `facteur gazetteer`: writes a model's table of towns and postcodes.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;

use crate::training::gazetteer;

#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  facteur gazetteer --lists lists --countries countries --output my-model/gazetteer.safetensors"
)]
pub struct GazetteerArgs {
    /// A folder with France's communes.csv, communes_anciennes.csv, laposte.csv, cedex.csv and first_names.csv
    #[arg(long, value_name = "DIR")]
    lists: PathBuf,
    /// A folder with a folder for each other country, such as be, which holds its towns.csv
    #[arg(long, value_name = "DIR")]
    countries: Option<PathBuf>,
    /// The file to write
    #[arg(long, value_name = "FILE")]
    output: PathBuf,
}

pub fn run(args: GazetteerArgs) -> anyhow::Result<ExitCode> {
    let file = gazetteer::build(&args.lists, args.countries.as_deref())?;
    std::fs::write(&args.output, file).with_context(|| format!("cannot write {}", args.output.display()))?;
    Ok(ExitCode::SUCCESS)
}
