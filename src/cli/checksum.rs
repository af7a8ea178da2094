//! `facteur checksum`: records that a model directory's files are as they should be.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;

use crate::Model;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  facteur checksum my-model")]
pub struct ChecksumArgs {
    /// The model directory, whose SHA256SUMS is replaced
    #[arg(value_name = "DIR")]
    model: PathBuf,
}

pub fn run(ChecksumArgs { model }: ChecksumArgs) -> anyhow::Result<ExitCode> {
    Model::write_checksums(&model).with_context(|| format!("cannot use the model {}", model.display()))?;
    Ok(ExitCode::SUCCESS)
}
