//! Gathers the rows of address files by town and by street, in whatever order they come.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::{Path, PathBuf};

use uuid::Uuid;

use super::ban::{BaseRow, RowFault, read_rows};
use super::error::IndexError;
use super::format::{BanIdRecord, Point, SEPARATOR, write_regular_id};
use super::keys::ban_id_key;
use super::reader::begins_as_an_index;
use super::rows::{Base, HouseRow, StrayHouse, StreetRows};
use super::storage::Storage;
use super::writer::{IndexContents, write_index};
use crate::draft::Draft;
use crate::geocode::date::Date;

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
    base: Base,
    rows: u64,
    unplaced: u64,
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

impl IndexBuilder {
    /// Reads a CSV file of the BAN, or a Base Adresse Locale, plain or gzipped. `path` names it in messages.
    /// An empty file adds nothing: the BAN publishes some.
    pub fn add(&mut self, path: &Path, input: impl Read) -> Result<(), IndexError> {
        read_rows(path, input, |line, row| {
            self.rows += 1;
            match row {
                Ok(row) => match row.position {
                    Some(position) => self.add_row(&row, position),
                    None => self.unplaced += 1,
                },
                Err(fault) => {
                    let first =
                        || BadRows { reason: fault.to_string(), count: 0, path: path.to_owned(), line };
                    self.bad_rows.entry(fault).or_insert_with(first).count += 1;
                }
            }
        })
    }

    /// Records when the base was published.
    pub fn set_date(&mut self, date: Date) {
        self.base.date = Some(date);
    }

    /// The rows read so far, good and bad.
    pub fn rows(&self) -> u64 {
        self.rows
    }

    /// The rows left out so far for a fault.
    pub fn bad_rows(&self) -> impl Iterator<Item = &BadRows> {
        self.bad_rows.values()
    }

    /// The lieux-dits left out so far because they have no position. That is no fault: the BAN publishes many.
    pub fn unplaced_localities(&self) -> u64 {
        self.unplaced
    }

    /// Replaces `path` at once, and only when the whole index is on disk. It replaces nothing but an index.
    pub fn write(self, path: &Path) -> Result<IndexContents, IndexError> {
        if self.base.towns.is_empty() {
            return Err(IndexError::NoAddresses);
        }
        Self::check_output(path)?;
        write_index(self.base, path).map_err(|cause| IndexError::Write { path: path.to_owned(), cause })
    }

    /// Fails if [`write`](Self::write) would refuse `path`, so that a caller can know before it reads the base.
    pub fn check_output(path: &Path) -> Result<(), IndexError> {
        let has_contents = path.metadata().is_ok_and(|metadata| metadata.is_file() && metadata.len() > 0);
        if has_contents && !begins_as_an_index(&Storage::open(path)?)? {
            return Err(IndexError::WouldReplace { path: path.to_owned() });
        }
        Draft::create(path).map(drop).map_err(|cause| IndexError::Write { path: path.to_owned(), cause })
    }

    fn add_row(&mut self, row: &BaseRow, position: Point) {
        let true_name = name_without_house(row);
        let house = HouseRow {
            number: row.number.unwrap_or(HouseRow::WHOLE_STREET),
            variant: self.variant(row, true_name.is_some()),
            position,
        };
        if row.number.is_some() {
            self.add_ban_id(row.id, row.ban_ids.address);
        }
        let town = self.base.towns.entry(row.citycode).or_default();
        self.text.clear();
        row.street.write(&mut self.text);
        if let Some(true_name) = true_name {
            let listed_street = self.text.as_str().into();
            town.strays.push(StrayHouse { listed_street, true_name: true_name.into(), house });
        } else if let Some(street) = town.streets.get_mut(self.text.as_str()) {
            return street.push(house, row.is_entrance);
        } else {
            let mut street = StreetRows::default();
            street.push(house, row.is_entrance);
            town.streets.insert(self.text.as_str().into(), street);
        }
        if town.name.is_empty() {
            town.name = row.town.to_owned();
        }
        if !town.postal_names.contains(row.postal_town) {
            town.postal_names.insert(row.postal_town.into());
        }
        self.add_ban_id(row.street.id, row.ban_ids.street);
        self.add_ban_id(str::from_utf8(&row.citycode).unwrap_or_default(), row.ban_ids.town);
    }

    fn add_ban_id(&mut self, id: &str, ban_id: &str) {
        if !ban_id.is_empty()
            && let Ok(uuid) = Uuid::try_parse(ban_id)
        {
            self.base.ban_ids.push(BanIdRecord { key: ban_id_key(id), uuid: uuid.into_bytes() });
        }
    }

    /// A stray will join a street with another id, so it keeps its whole id.
    fn variant(&mut self, row: &BaseRow, is_stray: bool) -> u32 {
        let Some(number) = row.number else { return 0 };
        self.text.clear();
        write_regular_id(row.street.id, number, &mut self.text);
        let end = row
            .id
            .strip_prefix(&self.text)
            .filter(|end| !is_stray && (end.is_empty() || end.starts_with('_')));
        if end == Some("") && row.suffix.is_empty() {
            return 0;
        }
        let variant = match (row.id, row.suffix) {
            // With no id of its own, it gets the one that the BAN would give it.
            ("", "") => return 0,
            ("", suffix) => format!("{suffix}{SEPARATOR}_{}", suffix.to_lowercase()),
            (id, suffix) => format!("{suffix}{SEPARATOR}{}", end.unwrap_or(id)),
        };
        self.base.variants.0.insert_full(variant.into()).0 as u32
    }
}

/// `Rue Cugnot`, for the house `22p5` of a street named `22P5 Rue Cugnot`. Paris has a thousand such rows.
fn name_without_house<'a>(row: &BaseRow<'a>) -> Option<&'a str> {
    let number = row.number.filter(|_| !row.suffix.is_empty())?;
    let (suffix, name) = row.street.name.strip_prefix(itoa::Buffer::new().format(number))?.split_once(' ')?;
    (suffix.eq_ignore_ascii_case(row.suffix) && name.contains(char::is_alphanumeric)).then_some(name)
}
