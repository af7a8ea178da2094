//! Reads a file's addresses into memory, for the load generator.

use std::path::Path;

use super::answer::NoAnswer;
use super::columns::OwnNames;
use super::error::FileError;
use super::read::{ReadOptions, Reader, Source};

/// Fails at the first faulty row.
pub fn read_addresses(path: &Path) -> anyhow::Result<Vec<String>> {
    let reader = Reader::open(Source::open(path)?, &ReadOptions::default(), OwnNames::of::<NoAnswer>())?;
    let mut addresses = Vec::new();
    reader.for_each_row(|row| {
        addresses.push(row.text().to_owned());
        row.fault().map_or(Ok(()), |fault| Err(FileError::Content(fault.message.clone())))
    })?;
    Ok(addresses)
}
