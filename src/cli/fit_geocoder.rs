//! `facteur fit-geocoder`: fits the weights of the geocoder's comparison. It is for those who work on facteur.

use std::fs::File;
use std::io::{self, BufReader, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;

use crate::geocode::Geocoder;
use crate::geocode::fit::{PlacedRow, fit};
use crate::{Model, Parser};

#[derive(clap::Args)]
pub struct FitGeocoderArgs {
    /// JSON Lines, each with `text` and its true `lat` and `lon`
    rows: PathBuf,
    /// An index of the whole base, then any with streets taken out
    #[arg(required = true)]
    indexes: Vec<PathBuf>,
}

pub fn run(args: FitGeocoderArgs) -> anyhow::Result<ExitCode> {
    let cannot_read = || format!("cannot read {}", args.rows.display());
    let lines = serde_json::Deserializer::from_reader(BufReader::new(
        File::open(&args.rows).with_context(cannot_read)?,
    ));
    let rows: Vec<PlacedRow> = lines.into_iter().collect::<Result<_, _>>().with_context(cannot_read)?;
    let bases: Vec<_> = args.indexes.iter().map(Geocoder::open).collect::<Result<_, _>>()?;
    for weight in fit(&Parser::new(&Model::small()?)?, &bases, &rows)? {
        writeln!(io::stdout(), "{}", serde_json::to_string(&weight)?)?;
    }
    Ok(ExitCode::SUCCESS)
}
