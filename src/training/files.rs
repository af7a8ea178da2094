//! Streams the rows of training files, plain or gzipped.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::country::Country;

/// Why a training file cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum DataError {
    #[error("cannot read {path}")]
    Read { path: PathBuf, source: std::io::Error },
    #[error("cannot read {path} as UTF-8 CSV with semicolons")]
    Csv { path: PathBuf, source: csv::Error },
    #[error("cannot read {path}: line {line}")]
    Json { path: PathBuf, line: usize, source: serde_json::Error },
    #[error("{path} has no column {column:?}; expected a file of the Base Adresse Nationale")]
    MissingColumn { path: PathBuf, column: &'static str },
    #[error("cannot read {path}: line {line} is not UTF-8, or has more or fewer columns than the header")]
    Line { path: PathBuf, line: u64 },
    #[error("{0} has no rows")]
    NoRows(PathBuf),
    #[error("the address files hold no row with both a street and a town")]
    NoAddresses,
    #[error("the address files hold no row whose house number is a whole number from 1 to 4999")]
    NoHouseNumbers,
    #[error("{0} holds no word list; expected files such as communes.csv or surnames.txt")]
    NoLists(PathBuf),
    #[error("{0} holds no country; expected files such as be/addresses.csv or be/towns.csv")]
    NoCountries(PathBuf),
}

/// A row of a country's `towns.csv`.
#[derive(Deserialize)]
pub struct TownRow {
    pub postcode: String,
    pub town: String,
    #[serde(default)]
    pub region: String,
}

/// The folder of `country` in `countries`, such as `be`, if there is one.
pub fn country_folder(countries: &Path, country: Country) -> Option<PathBuf> {
    Some(countries.join(country.code().to_lowercase())).filter(|folder| folder.is_dir())
}

/// The file `name` in `folder`, plain or gzipped.
pub fn find(folder: &Path, name: &str) -> Option<PathBuf> {
    [folder.join(name), folder.join(format!("{name}.gz"))].into_iter().find(|path| path.is_file())
}

pub fn for_each_row<Row: DeserializeOwned>(path: &Path, mut visit: impl FnMut(Row)) -> Result<(), DataError> {
    let mut reader =
        csv::ReaderBuilder::new().delimiter(b';').trim(csv::Trim::All).from_reader(open_text(path)?);
    for row in reader.deserialize() {
        visit(row.map_err(|source| DataError::Csv { path: path.into(), source })?);
    }
    Ok(())
}

pub fn rows<Row: DeserializeOwned>(path: &Path) -> Result<Vec<Row>, DataError> {
    let mut rows = Vec::new();
    for_each_row(path, |row| rows.push(row))?;
    Ok(rows)
}

/// The lines that are not blank, trimmed, each with its number.
pub fn lines(path: &Path) -> Result<Vec<(usize, String)>, DataError> {
    let mut lines = Vec::new();
    for (number, line) in (1..).zip(BufReader::new(open_text(path)?).lines()) {
        let line = line.map_err(|source| DataError::Read { path: path.into(), source })?;
        if !line.trim().is_empty() {
            lines.push((number, line.trim().to_owned()));
        }
    }
    Ok(lines)
}

/// `-` is standard input.
pub fn open(path: &Path) -> Result<Box<dyn Read>, DataError> {
    if path == "-" {
        return Ok(Box::new(std::io::stdin()));
    }
    Ok(Box::new(File::open(path).map_err(|source| DataError::Read { path: path.into(), source })?))
}

fn open_text(path: &Path) -> Result<impl Read + use<>, DataError> {
    let file = open(path)?;
    let gzipped = path.extension().is_some_and(|extension| extension == "gz");
    let bytes: Box<dyn Read> = if gzipped { Box::new(MultiGzDecoder::new(file)) } else { file };
    Ok(DecodeReaderBytesBuilder::new().strip_bom(true).build(bytes))
}
