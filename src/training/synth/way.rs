//! Sorts the street cells of address files, which hold more than streets, by what they name.

use std::collections::HashSet;

use super::phrases;
use crate::tagging::plain_words;

#[derive(Debug, PartialEq)]
pub enum Way {
    /// `Rue` and `de la Paix`.
    Street { street_type: String, name: String },
    /// A zone, residence or hamlet that says so: `ZA du Moulin`.
    Area(String),
    /// A place name alone: `Les Granges`.
    Hamlet(String),
}

/// Recognises kinds of ways by their first word.
pub struct Keywords {
    street_types: HashSet<String>,
    areas: HashSet<String>,
    buildings: HashSet<String>,
}

/// Words that show the next one to be part of a name, as in `Rue du Chemin Vert`.
const LINKS: [&str; 14] =
    ["de", "du", "des", "d", "la", "le", "les", "l", "au", "grand", "grande", "petit", "petite", "vieux"];

const ADJECTIVES: [&str; 7] = ["grand", "grande", "gd", "gde", "petit", "petite", "vieux"];

impl Keywords {
    pub fn built_in() -> Self {
        let first_words = |lists: &[&str]| -> HashSet<String> {
            let entries = lists.iter().flat_map(|list| phrases::built_in(list));
            let mut words: HashSet<_> = entries.filter_map(|(_, entry)| first_word(entry)).collect();
            words.retain(|word| word.len() > 1 && !LINKS.contains(&word.as_str()));
            let short_forms: Vec<_> = phrases::built_in("abbreviation")
                .filter_map(|(_, pair)| pair.split_once('='))
                .filter(|(long, _)| first_word(long).is_some_and(|long| words.contains(&long)))
                .filter_map(|(_, short)| first_word(short))
                .collect();
            words.extend(short_forms);
            words
        };
        Self {
            street_types: first_words(&["street_type"]),
            areas: first_words(&["zone_type", "hamlet_type", "estate_type"]),
            buildings: first_words(&["institution", "building_type", "building_name_type", "door"]),
        }
    }

    pub fn holds_an_area(&self, text: &str) -> bool {
        plain_words(text).split(' ').any(|word| self.areas.contains(word))
    }

    /// Whether `text` holds a street or a box, and so cannot stand as unlabelled text.
    pub fn holds_an_address(&self, text: &str) -> bool {
        plain_words(text)
            .split(' ')
            .any(|word| self.street_types.contains(word) || ["bp", "cs", "cedex"].contains(&word))
    }

    /// `None` for a cell that would teach a wrong label: a building, or two things run together.
    pub fn sort(&self, cell: &str) -> Option<Way> {
        let cell = cell.split(['(', '/', ',']).next()?.split(" - ").next()?.trim();
        let plain = plain_words(cell);
        let words: Vec<_> = plain.split(' ').collect();
        let (&first, &last) = (words.first()?, words.last()?);
        let is_number = |word: &str| word.starts_with(|c: char| c.is_ascii_digit());
        let runs_on = words.windows(2).any(|pair| self.opens_a_way(pair[1]) && !LINKS.contains(&pair[0]));
        let ends_in_stray_number = is_number(last) && last.len() != 4;
        if plain.is_empty() || is_number(first) || ends_in_stray_number || runs_on {
            return None;
        }
        let is_described = words
            .get(1)
            .is_some_and(|second| ADJECTIVES.contains(&first) && self.street_types.contains(*second));
        if is_described || first == "gr" {
            // `Grande Rue` and `Vieux Chemin` are streets whose type cannot be swapped. `phrases.txt` writes those.
            None
        } else if self.street_types.contains(first) {
            let (street_type, name) = cell.split_once(' ')?;
            Some(Way::Street { street_type: street_type.into(), name: name.trim().into() })
        } else if self.areas.contains(first) {
            Some(Way::Area(cell.into()))
        } else {
            (!self.buildings.contains(first)).then(|| Way::Hamlet(cell.into()))
        }
    }

    fn opens_a_way(&self, word: &str) -> bool {
        // Rarer street types, and one-letter ones, are more often names or initials.
        let common_street_types =
            ["av", "avenue", "bd", "che", "chemin", "imp", "impasse", "rte", "route", "rue", "voie"];
        common_street_types.contains(&word)
            || self.areas.contains(word)
            || ["bp", "cs", "bat", "rn", "rd"].contains(&word)
    }
}

fn first_word(text: &str) -> Option<String> {
    plain_words(text).split(' ').next().map(str::to_owned)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cells_are_sorted_by_what_they_name() {
        let keywords = Keywords::built_in();
        let street = |street_type: &str, name: &str| {
            Some(Way::Street { street_type: street_type.into(), name: name.into() })
        };
        assert_eq!(keywords.sort("Rue du Chemin Vert"), street("Rue", "du Chemin Vert"));
        assert_eq!(keywords.sort("AV DU 8 MAI 1945 - LE HAUT"), street("AV", "DU 8 MAI 1945"));
        assert_eq!(keywords.sort("ZA DU MOULIN"), Some(Way::Area("ZA DU MOULIN".into())));
        assert_eq!(keywords.sort("Les Granges"), Some(Way::Hamlet("Les Granges".into())));
    }

    #[test]
    fn cells_that_would_teach_a_wrong_label_are_dropped() {
        let keywords = Keywords::built_in();
        for cell in [
            "MAIRIE",
            "CTRE COMMERCIAL SUD",
            "RUE HAUTE ZA NORD",
            "RUE HAUTE 12",
            "Grande Rue",
            "GR GRAND RUE",
            "12 RUE HAUTE",
            "()",
        ] {
            assert_eq!(keywords.sort(cell), None, "{cell}");
        }
    }
}
