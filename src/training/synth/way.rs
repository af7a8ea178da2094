//! Sorts the street cells of address files, which hold more than streets, by what they name.

use std::collections::HashSet;

use super::phrases::Phrases;
use crate::tagging::plain_words;

#[derive(Debug, PartialEq)]
pub enum Way {
    /// `Rue` and `de la Paix`.
    Street { street_type: String, name: String },
    /// A zone, residence or hamlet that says so: `ZA du Moulin`.
    Area(String),
    /// A name that opens with no known word: the hamlet `Les Granges`, or the street `Kerkstraat`.
    Name(String),
}

/// Recognises kinds of ways by their words. It takes them from a country's phrases.
pub struct Keywords {
    street_types: HashSet<String>,
    zones: HashSet<String>,
    hamlets: HashSet<String>,
    buildings: HashSet<String>,
    units: HashSet<String>,
    links: HashSet<String>,
    adjectives: HashSet<String>,
    openers: HashSet<String>,
    postal_words: HashSet<String>,
}

impl Keywords {
    pub fn new(phrases: &Phrases) -> Self {
        let words = |list| phrases.written(list).map(|(_, word)| word.to_owned()).collect::<HashSet<_>>();
        let links = words("linking_word");
        let first_words = |lists: &[&str]| -> HashSet<String> {
            let entries = lists.iter().flat_map(|list| phrases.written(list));
            let entries = entries.filter(|(_, entry)| !entry.starts_with('{'));
            let mut words: HashSet<_> = entries.map(|(_, entry)| first_word(entry)).collect();
            words.retain(|word| word.len() > 1 && !links.contains(word));
            let short_forms: Vec<_> = phrases
                .written("abbreviation")
                .filter_map(|(_, pair)| pair.split_once('='))
                .filter(|(long, _)| words.contains(&first_word(long)))
                .map(|(_, short)| first_word(short))
                .collect();
            words.extend(short_forms);
            words
        };
        Self {
            street_types: first_words(&["street_type"]),
            zones: first_words(&["zone_type", "estate_type"]),
            hamlets: first_words(&["hamlet_type"]),
            buildings: first_words(&["institution", "building_type", "building_name_type", "door"]),
            units: words("unit_word"),
            adjectives: words("street_adjective"),
            openers: words("opening_word"),
            postal_words: words("postal_word"),
            links,
        }
    }

    /// Whether `text` holds a street or a box, and so cannot stand beside an address.
    pub fn holds_an_address(&self, text: &str) -> bool {
        plain_words(text)
            .split(' ')
            .any(|word| self.street_types.contains(word) || self.postal_words.contains(word))
    }

    /// The list for a second address line, or `None` if its parts need different labels.
    pub fn list_for(&self, line: &str) -> Option<&'static str> {
        let plain = plain_words(line);
        let holds = |kind: &HashSet<String>| plain.split(' ').any(|word| kind.contains(word));
        let holds_a_building =
            plain.split(' ').any(|word| self.buildings.contains(word) && !self.units.contains(word));
        match (holds(&self.units), holds(&self.hamlets), holds(&self.zones), holds_a_building) {
            _ if self.holds_an_address(line) => None,
            (true, false, false, false) => Some("listed_unit"),
            (false, true, false, false) => Some("listed_hamlet"),
            (false, false, true, _) => Some("listed_zone"),
            (false, false, false, true) => Some("listed_building"),
            _ => None,
        }
    }

    /// `None` for a cell that would teach a wrong label: a building, or two things run together.
    pub fn sort(&self, cell: &str) -> Option<Way> {
        let cell = cell.split(['(', '/', ',']).next()?.split(" - ").next()?.trim();
        let plain = plain_words(cell);
        let words: Vec<_> = plain.split(' ').collect();
        let first = *words.first()?;
        let last = *words.last()?;
        let is_number = |word: &str| word.starts_with(|c: char| c.is_ascii_digit());
        let runs_on = words.windows(2).any(|pair| self.opens_a_way(pair[1]) && !self.links.contains(pair[0]));
        let ends_in_stray_number = is_number(last) && last.len() != 4;
        // `Grande Rue` and `Vieux Chemin` are streets whose type cannot be swapped. The phrases write those.
        let is_described = self.adjectives.contains(first)
            && words.iter().skip(1).take(2).any(|&word| self.street_types.contains(word));
        if plain.len() < 2 || is_number(first) || ends_in_stray_number || runs_on || is_described {
            None
        } else if self.street_types.contains(first) {
            let (street_type, name) = cell.split_once(' ')?;
            Some(Way::Street { street_type: street_type.into(), name: name.trim().into() })
        } else if self.is_area(first) {
            Some(Way::Area(cell.into()))
        } else {
            (!self.buildings.contains(first)).then(|| Way::Name(cell.into()))
        }
    }

    fn is_area(&self, word: &str) -> bool {
        self.zones.contains(word) || self.hamlets.contains(word)
    }

    fn opens_a_way(&self, word: &str) -> bool {
        self.openers.contains(word) || self.postal_words.contains(word) || self.is_area(word)
    }
}

fn first_word(text: &str) -> String {
    plain_words(text).split(' ').next().unwrap_or_default().to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::country::Country;

    fn keywords() -> Keywords {
        Keywords::new(&Phrases::new(Country::FRANCE.rules().phrases))
    }

    #[test]
    fn cells_are_sorted_by_what_they_name() {
        let keywords = keywords();
        let street = |street_type: &str, name: &str| {
            Some(Way::Street { street_type: street_type.into(), name: name.into() })
        };
        assert_eq!(keywords.sort("Rue du Chemin Vert"), street("Rue", "du Chemin Vert"));
        assert_eq!(keywords.sort("AV DU 8 MAI 1945 - LE HAUT"), street("AV", "DU 8 MAI 1945"));
        assert_eq!(keywords.sort("ZA DU MOULIN"), Some(Way::Area("ZA DU MOULIN".into())));
        assert_eq!(keywords.sort("Les Granges"), Some(Way::Name("Les Granges".into())));
    }

    #[test]
    fn cells_that_would_teach_a_wrong_label_are_dropped() {
        let keywords = keywords();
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

    #[test]
    fn a_second_line_is_listed_only_if_one_label_fits_it() {
        let lines =
            ["APT B14", "QUARTIER BAQUET", "BATIMENT A RESIDENCE VOLTAIRE", "RES LES ROMARINS APPT 15"];
        assert_eq!(
            lines.map(|line| keywords().list_for(line)),
            [Some("listed_unit"), Some("listed_hamlet"), Some("listed_zone"), None]
        );
    }
}
