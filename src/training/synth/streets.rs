//! Reads address files into a bounded sample of their streets.

use std::path::{Path, PathBuf};

use rand::RngExt;
use serde::Deserialize;

use super::dice::Dice;
use crate::ban::{self, BanFile, MissingColumn, cell, with_leading_zero, without_decimal};
use crate::training::files::{self, DataError};

/// Past this many streets, each new one takes the place of a random one.
const MAX_STREETS: usize = 500_000;

/// A row of the Base Adresse Nationale, or of another country's `addresses.csv`, whose columns have these names.
#[derive(Default, Deserialize)]
pub struct AddressRow {
    #[serde(default)]
    pub id: Box<str>,
    pub number: String,
    #[serde(default)]
    pub suffix: String,
    pub street: String,
    #[serde(default)]
    pub postcode: String,
    pub town: String,
    #[serde(default)]
    pub region: String,
}

/// One random row for each street, so that long streets do not swamp the rest.
pub fn sample_french_streets(paths: &[PathBuf], dice: &mut Dice) -> Result<Vec<AddressRow>, DataError> {
    let mut sample = StreetSample::new(MAX_STREETS);
    for path in paths {
        for_each_french_row(path, |row| sample.offer(row, dice))?;
    }
    Ok(sample.finish(dice))
}

/// The same, from another country's file if it has one.
pub fn sample_streets_abroad(path: Option<&Path>, dice: &mut Dice) -> Result<Vec<AddressRow>, DataError> {
    let mut sample = StreetSample::new(MAX_STREETS);
    if let Some(path) = path {
        files::for_each_row(path, |row| sample.offer(row, dice))?;
    }
    Ok(sample.finish(dice))
}

fn for_each_french_row(path: &Path, mut visit: impl FnMut(AddressRow)) -> Result<(), DataError> {
    let unreadable = |source| DataError::Read { path: path.into(), source };
    let missing = |MissingColumn(column)| DataError::MissingColumn { path: path.into(), column };
    let Some(file) = BanFile::open(files::open(path)?).map_err(unreadable)? else { return Ok(()) };
    let (number, street) = file.number_and_street().map_err(missing)?;
    let town = file.required(ban::TOWN).map_err(missing)?;
    let (id, suffix, postcode) =
        (file.optional(ban::ID), file.optional(ban::SUFFIX), file.column(ban::POSTCODE));
    let mut first_bad_line = None;
    file.read(|line, record| match record {
        Ok(record) => visit(AddressRow {
            id: cell(record, id).into(),
            number: without_decimal(cell(record, number)).into(),
            suffix: cell(record, suffix).into(),
            street: cell(record, Some(street)).into(),
            postcode: with_leading_zero(cell(record, postcode)).into(),
            town: cell(record, Some(town)).into(),
            region: String::new(),
        }),
        Err(_) => first_bad_line = first_bad_line.or(Some(line)),
    })
    .map_err(unreadable)?;
    first_bad_line.map_or(Ok(()), |line| Err(DataError::Line { path: path.into(), line }))
}

/// Reservoir sampling twice over: of rows within a street, whose rows follow each other, and of streets.
struct StreetSample {
    capacity: usize,
    streets: Vec<AddressRow>,
    streets_seen: usize,
    current: Option<AddressRow>,
    rows_in_current: usize,
}

impl StreetSample {
    fn new(capacity: usize) -> Self {
        Self { capacity, streets: Vec::new(), streets_seen: 0, current: None, rows_in_current: 0 }
    }

    fn offer(&mut self, row: AddressRow, dice: &mut Dice) {
        if row.street.is_empty() || row.town.is_empty() {
            return;
        }
        let same_street = |kept: &AddressRow| kept.street == row.street && kept.town == row.town;
        if !self.current.as_ref().is_some_and(same_street) {
            self.end_street(dice);
        }
        self.rows_in_current += 1;
        if dice.random_range(0..self.rows_in_current) == 0 {
            self.current = Some(row);
        }
    }

    fn end_street(&mut self, dice: &mut Dice) {
        let Some(street) = self.current.take() else { return };
        self.rows_in_current = 0;
        self.streets_seen += 1;
        if self.streets.len() < self.capacity {
            self.streets.push(street);
        } else if let Some(slot) = self.streets.get_mut(dice.random_range(0..self.streets_seen)) {
            *slot = street;
        }
    }

    fn finish(mut self, dice: &mut Dice) -> Vec<AddressRow> {
        self.end_street(dice);
        self.streets
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;

    fn sample(capacity: usize, streets: impl Iterator<Item = usize>) -> Vec<usize> {
        let mut dice = Dice::seed_from_u64(0);
        let mut sample = StreetSample::new(capacity);
        for street in streets {
            sample.offer(
                AddressRow { street: street.to_string(), town: "Brest".into(), ..AddressRow::default() },
                &mut dice,
            );
        }
        sample.finish(&mut dice).iter().map(|row| row.street.parse().unwrap()).collect()
    }

    #[test]
    fn a_long_street_counts_once() {
        assert_eq!(sample(10, [1, 1, 1, 1, 2, 3, 3].into_iter()), [1, 2, 3]);
    }

    #[test]
    fn a_full_sample_stays_bounded_and_covers_the_whole_input() {
        let kept = sample(100, 0..10_000);
        assert_eq!(kept.len(), 100);
        assert!((30..70).contains(&kept.iter().filter(|&&street| street >= 5_000).count()));
    }
}
