//! Reads files of the Base Adresse Nationale into a bounded sample of their streets.

use std::path::PathBuf;

use rand::RngExt;
use serde::Deserialize;

use super::Dice;
use super::files::{SynthError, for_each_row};

/// Past this many streets, each new one takes the place of a random one.
const MAX_STREETS: usize = 500_000;

/// The aliases are the columns of a Base Adresse Locale, which has no postcode.
#[derive(Deserialize)]
pub struct BanRow {
    #[serde(default)]
    pub id: Box<str>,
    pub numero: String,
    #[serde(default, alias = "suffixe")]
    pub rep: String,
    #[serde(alias = "voie_nom")]
    pub nom_voie: String,
    #[serde(default)]
    pub code_postal: String,
    #[serde(alias = "commune_nom")]
    pub nom_commune: String,
}

/// One random row for each street, so that long streets do not swamp the rest.
pub fn sample_streets(paths: &[PathBuf], dice: &mut Dice) -> Result<Vec<BanRow>, SynthError> {
    let mut sample = Sample::new(MAX_STREETS);
    for path in paths {
        for_each_row(path, |row: BanRow| {
            if !row.nom_voie.is_empty() && !row.nom_commune.is_empty() {
                sample.offer(row, dice);
            }
        })?;
    }
    Ok(sample.finish(dice))
}

/// Reservoir sampling twice over: of rows within a street, whose rows follow each other, and of streets.
struct Sample {
    capacity: usize,
    streets: Vec<BanRow>,
    streets_seen: usize,
    current: Option<BanRow>,
    rows_in_current: usize,
}

impl Sample {
    fn new(capacity: usize) -> Self {
        Self { capacity, streets: Vec::new(), streets_seen: 0, current: None, rows_in_current: 0 }
    }

    fn offer(&mut self, row: BanRow, dice: &mut Dice) {
        let same_street =
            |kept: &BanRow| kept.nom_voie == row.nom_voie && kept.nom_commune == row.nom_commune;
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

    fn finish(mut self, dice: &mut Dice) -> Vec<BanRow> {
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
            let [numero, rep, code_postal, nom_commune] = Default::default();
            sample.offer(
                BanRow { id: "".into(), numero, rep, nom_voie: street.to_string(), code_postal, nom_commune },
                &mut dice,
            );
        }
        sample.finish(&mut dice).iter().map(|row| row.nom_voie.parse().unwrap()).collect()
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
