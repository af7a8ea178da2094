//! Streams the rows of the generator's input files, plain or gzipped.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use flate2::read::MultiGzDecoder;
use serde::de::DeserializeOwned;

/// Why the generator could not be built.
#[derive(Debug, thiserror::Error)]
pub enum SynthError {
    #[error("cannot read {path}")]
    Read { path: PathBuf, source: std::io::Error },
    #[error("cannot read {path} as UTF-8 CSV with semicolons")]
    Format { path: PathBuf, source: csv::Error },
    #[error("the address files hold no row with both a street and a town")]
    NoAddresses,
    #[error("{0} holds no word list; expected files such as communes.csv or surnames.txt")]
    NoLists(PathBuf),
    #[error("row {number}: {fault}")]
    Row { number: usize, fault: String },
}

pub fn for_each_row<Row: DeserializeOwned>(
    path: &Path,
    mut visit: impl FnMut(Row),
) -> Result<(), SynthError> {
    let mut reader = csv::ReaderBuilder::new().delimiter(b';').trim(csv::Trim::All).from_reader(open(path)?);
    for row in reader.deserialize() {
        visit(row.map_err(|source| SynthError::Format { path: path.into(), source })?);
    }
    Ok(())
}

pub fn for_each_line(path: &Path, mut visit: impl FnMut(&str)) -> Result<(), SynthError> {
    for line in BufReader::new(open(path)?).lines() {
        let line = line.map_err(|source| SynthError::Read { path: path.into(), source })?;
        let line = line.trim_start_matches('\u{feff}').trim();
        if !line.is_empty() {
            visit(line);
        }
    }
    Ok(())
}

fn open(path: &Path) -> Result<Box<dyn Read>, SynthError> {
    let file = File::open(path).map_err(|source| SynthError::Read { path: path.into(), source })?;
    let gzipped = path.extension().is_some_and(|extension| extension == "gz");
    Ok(if gzipped { Box::new(MultiGzDecoder::new(file)) } else { Box::new(file) })
}
