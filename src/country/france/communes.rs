//! A model's `communes.txt`. A model that gets no hints cannot know the communes, so the decoder uses
//! this list to settle where a street ends when that model hesitates.

use std::collections::HashSet;

use super::normalize::normalize;
use crate::country::label::{NOM_COMMUNE, NOM_VOIE};

// In nats. Towns are also mistyped, shortened and renamed, so the list only tips the balance.
const LISTED: f32 = 1.0;
const UNLISTED: f32 = -2.0;
const TAKEN_FOR_A_STREET: f32 = -2.0;

pub struct Communes {
    names: HashSet<String>,
}

impl Communes {
    /// `list` has a name on each line. An empty one has no opinion.
    pub fn new(list: &str) -> Self {
        Self { names: list.lines().map(key).filter(|name| !name.is_empty()).collect() }
    }

    pub fn has(&self, name: &str) -> bool {
        self.names.contains(&key(name))
    }

    /// How much likelier a reading is, in nats, for giving `text` this `label`.
    pub fn plausibility(&self, label: &str, text: &str) -> f32 {
        let is_listed = || self.has(text);
        match label {
            NOM_COMMUNE if is_listed() => LISTED,
            NOM_COMMUNE if !self.names.is_empty() => UNLISTED,
            NOM_VOIE if is_listed() => TAKEN_FOR_A_STREET,
            _ => 0.0,
        }
    }
}

fn key(name: &str) -> String {
    let mut key = normalize(NOM_COMMUNE, name);
    key.retain(|character| character != ' ');
    key
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_commune_is_known_however_it_is_spelt() {
        let communes = Communes::new("\u{feff}Saint-Étienne\r\nL'Haÿ-les-Roses\r\n");
        for town in ["ST ETIENNE", "saint-étienne", "Lhay les Roses"] {
            assert_eq!(communes.plausibility(NOM_COMMUNE, town), LISTED);
        }
        assert_eq!(communes.plausibility(NOM_COMMUNE, "Étienne"), UNLISTED);
        assert_eq!(communes.plausibility(NOM_VOIE, "Étienne"), 0.0);
        assert_eq!(communes.plausibility(NOM_VOIE, "St Étienne"), TAKEN_FOR_A_STREET);
        assert_eq!(Communes::new("\n").plausibility(NOM_COMMUNE, "Étienne"), 0.0);
    }
}
