//! Reads address files into a bounded sample of their streets.

use std::path::PathBuf;

use rand::RngExt;
use serde::Deserialize;

use super::Dice;
use crate::training::files::{DataError, for_each_row};

/// Past this many streets, each new one takes the place of a random one.
const MAX_STREETS: usize = 500_000;

/// Takes the columns of the Base Adresse Nationale, of a Base Adresse Locale, or of another country's file.
#[derive(Default, Deserialize)]
pub struct AddressRow {
    #[serde(default)]
    pub id: Box<str>,
    #[serde(rename = "numero", alias = "number")]
    pub number: String,
    #[serde(default, alias = "rep", alias = "suffixe")]
    pub suffix: String,
    #[serde(rename = "nom_voie", alias = "voie_nom", alias = "street")]
    pub street: String,
    #[serde(default, alias = "code_postal")]
    pub postcode: String,
    #[serde(rename = "nom_commune", alias = "commune_nom", alias = "town")]
    pub town: String,
    #[serde(default)]
    pub region: String,
}

/// One random row for each street, so that long streets do not swamp the rest.
pub fn sample_streets(paths: &[PathBuf], dice: &mut Dice) -> Result<Vec<AddressRow>, DataError> {
    let mut sample = Sample::new(MAX_STREETS);
    for path in paths {
        for_each_row(path, |row: AddressRow| {
            if !row.street.is_empty() && !row.town.is_empty() {
                sample.offer(row, dice);
            }
        })?;
    }
    Ok(sample.finish(dice))
}

/// Reservoir sampling twice over: of rows within a street, whose rows follow each other, and of streets.
struct Sample {
    capacity: usize,
    streets: Vec<AddressRow>,
    streets_seen: usize,
    current: Option<AddressRow>,
    rows_in_current: usize,
}

impl Sample {
    fn new(capacity: usize) -> Self {
        Self { capacity, streets: Vec::new(), streets_seen: 0, current: None, rows_in_current: 0 }
    }

    fn offer(&mut self, row: AddressRow, dice: &mut Dice) {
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
        let mut sample = Sample::new(capacity);
        for street in streets {
            sample.offer(AddressRow { street: street.to_string(), ..AddressRow::default() }, &mut dice);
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
