//! Gathers the rows of address files by town and by street, in whatever order they come.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::{Path, PathBuf};

use foldhash::fast::RandomState;
use indexmap::{IndexMap, IndexSet};

use super::ban::{Row, RowFault, read_rows};
use super::error::IndexError;
use super::format::{Point, SEPARATOR, write_regular_id};
use super::writer::{IndexContents, write_index};

/// Builds an index from the BAN's CSV files.
///
/// ```no_run
/// let mut builder = facteur::geocode::IndexBuilder::default();
/// let path = std::path::Path::new("adresses-35.csv.gz");
/// builder.add(path, std::fs::File::open(path)?)?;
/// builder.write("rennes.index".as_ref())?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Default)]
pub struct IndexBuilder {
    towns: BTreeMap<[u8; 5], TownRows>,
    variants: Variants,
    bad_rows: BTreeMap<RowFault, BadRows>,
    /// Reused from row to row.
    text: String,
}

/// The rows that were left out for one reason.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct BadRows {
    /// What the rows have, such as "no street name".
    pub reason: String,
    pub count: u64,
    /// The file and the line of the first one.
    pub path: PathBuf,
    pub line: u64,
}

/// Each distinct suffix and end of id, as the file has them. The first is that of a regular house.
pub struct Variants(pub IndexSet<Box<str>, RandomState>);

#[derive(Default)]
pub struct TownRows {
    pub name: String,
    pub postal_names: IndexSet<Box<str>, RandomState>,
    /// By their `StreetFields`, as text.
    pub streets: IndexMap<Box<str>, Vec<HouseRow>, RandomState>,
}

#[derive(Clone, Copy)]
pub struct HouseRow {
    /// [`Self::WHOLE_STREET`] for the position of the street itself.
    pub number: u32,
    /// Its place in [`Variants`].
    pub variant: u32,
    pub position: Point,
}

impl HouseRow {
    pub const WHOLE_STREET: u32 = u32::MAX;
}

impl Default for Variants {
    fn default() -> Self {
        Self([SEPARATOR.to_string().into()].into_iter().collect())
    }
}

impl IndexBuilder {
    /// Reads a CSV file of the BAN, or a Base Adresse Locale, plain or gzipped. `path` names it in messages.
    pub fn add(&mut self, path: &Path, input: impl Read) -> Result<(), IndexError> {
        read_rows(path, input, |line, row| match row {
            Ok(row) => self.add_row(&row),
            Err(fault) => {
                let first = || BadRows { reason: fault.to_string(), count: 0, path: path.to_owned(), line };
                self.bad_rows.entry(fault).or_insert_with(first).count += 1;
            }
        })
    }

    /// The rows left out so far.
    pub fn bad_rows(&self) -> impl Iterator<Item = &BadRows> {
        self.bad_rows.values()
    }

    /// Replaces `path` at once, and only when the whole index is on disk.
    pub fn write(self, path: &Path) -> Result<IndexContents, IndexError> {
        if self.towns.is_empty() {
            return Err(IndexError::NoAddresses);
        }
        write_index(self.towns, &self.variants, path)
            .map_err(|cause| IndexError::Write { path: path.to_owned(), cause })
    }

    fn add_row(&mut self, row: &Row) {
        let house = HouseRow {
            number: row.number.unwrap_or(HouseRow::WHOLE_STREET),
            variant: self.variant(row),
            position: row.position,
        };
        let town = self.towns.entry(row.citycode).or_default();
        self.text.clear();
        row.street.write(&mut self.text);
        if let Some(houses) = town.streets.get_mut(self.text.as_str()) {
            return houses.push(house);
        }
        town.streets.insert(self.text.as_str().into(), vec![house]);
        if town.name.is_empty() {
            town.name = row.town.to_owned();
        }
        if !town.postal_names.contains(row.postal_town) {
            town.postal_names.insert(row.postal_town.into());
        }
    }

    fn variant(&mut self, row: &Row) -> u32 {
        let Some(number) = row.number else { return 0 };
        self.text.clear();
        write_regular_id(row.street.id, number, &mut self.text);
        let end = row.id.strip_prefix(&self.text).filter(|end| end.is_empty() || end.starts_with('_'));
        if end == Some("") && row.suffix.is_empty() {
            return 0;
        }
        let variant = format!("{}{SEPARATOR}{}", row.suffix, end.unwrap_or(row.id));
        self.variants.0.insert_full(variant.into()).0 as u32
    }
}
