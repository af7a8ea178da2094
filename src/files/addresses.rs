//! Reads a file's addresses into memory, for the load generator.

use std::path::Path;

use super::answer::NoAnswer;
use super::error::FileError;
use super::own_names::OwnNames;
use super::read::{InputSource, ReadOptions, Reader};
use super::rows::Row;

/// Fails at the first faulty row.
pub fn read_addresses(path: &Path) -> anyhow::Result<Vec<String>> {
    let reader =
        Reader::open(InputSource::open(path)?, &ReadOptions::default(), &OwnNames::of::<NoAnswer>(""))?;
    let mut addresses = Vec::new();
    let address_of = |row: Row| match row.fault() {
        Some(fault) => Err(FileError::Content(fault.message.clone())),
        None => Ok(row.text().to_owned()),
    };
    reader.map_chunks(
        1,
        |rows, _| rows.iter().map(address_of).collect(),
        |chunk: Vec<_>| {
            addresses.extend(chunk);
            Ok(())
        },
    )?;
    Ok(addresses)
}
