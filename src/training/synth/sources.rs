//! All that one country's examples are drawn from: streets and towns, and the phrases around them.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use rand::seq::IndexedRandom;

use super::dice::Dice;
use super::phrases::{Phrases, Weighted};
use super::split::Split;
use super::streets::{AddressRow, sample_french_streets, sample_streets_abroad};
use super::way::{Keywords, Way};
use crate::country::Country;
use crate::country::france::synth::{corsican_department, split_arrondissement};
use crate::tagging::plain_words;
use crate::training::files::{DataError, TownRow, find, for_each_row};

#[derive(Clone)]
pub struct SourceTown {
    pub name: String,
    /// Empty if unknown, as `region` is.
    pub postcode: String,
    /// What people write after the town: its department, province or canton.
    pub region: String,
    pub arrondissement: Option<u8>,
}

impl SourceTown {
    pub fn new(name: &str, postcode: &str, region: &str) -> Self {
        let (name, arrondissement) = split_arrondissement(name);
        Self { name: name.into(), postcode: postcode.into(), region: region.into(), arrondissement }
    }
}

/// A street of an address file, with one of its numbers.
pub struct StreetEntry {
    pub id: Box<str>,
    pub number: String,
    pub suffix: String,
    pub way: Way,
    pub town: SourceTown,
}

impl StreetEntry {
    /// A place with no number has 0 in the BAN, or a number from 5000 up.
    pub fn has_real_number(&self) -> bool {
        self.number.parse().is_ok_and(|number: u32| (1..5000).contains(&number))
    }
}

pub struct CountrySources {
    pub country: Country,
    /// Never empty.
    pub entries: Vec<StreetEntry>,
    pub listed_towns: Weighted<SourceTown>,
    pub cedex_towns: Weighted<SourceTown>,
    pub corsican_towns: Weighted<SourceTown>,
    /// The main cities, under each of their names.
    pub cities: Weighted<SourceTown>,
    /// The names of the places that each postcode serves.
    pub places: HashMap<String, Vec<String>>,
    pub phrases: Phrases,
    pub keywords: Keywords,
    /// Short forms, by the plain spelling of their word.
    pub abbreviations: HashMap<String, Weighted<String>>,
}

impl CountrySources {
    pub fn france(addresses: &[PathBuf], split: Split, dice: &mut Dice) -> Result<Self, DataError> {
        let mut sources = Self::new(Country::FRANCE);
        sources.add_streets(sample_french_streets(addresses, dice)?, split)?;
        Ok(sources)
    }

    /// Reads `addresses.csv` and `towns.csv` if `folder` has them. The phrases hold a few streets and cities.
    pub fn abroad(
        country: Country,
        folder: Option<&Path>,
        split: Split,
        dice: &mut Dice,
    ) -> Result<Self, DataError> {
        let mut sources = Self::new(country);
        let file = |name| find(folder?, name);
        let mut namesakes = HashMap::<String, Vec<SourceTown>>::new();
        if let Some(path) = file("towns.csv") {
            for_each_row(&path, |row: TownRow| {
                // Brackets and commas hold a parish or an article, which nobody writes that way.
                let name = row.town.split(['(', ',']).next().unwrap_or_default().trim();
                let town = SourceTown::new(name, &row.postcode, &row.region);
                namesakes.entry(plain_words(name)).or_default().push(town.clone());
                sources.add_town(1.0, town);
            })?;
        }
        let cities = sources.add_cities(&namesakes);

        let mut streets = sample_streets_abroad(file("addresses.csv").as_deref(), dice)?;
        for ((_, street), city) in sources.phrases.written("sample_street").zip(cities.iter().cycle()) {
            let SourceTown { name: town, postcode, .. } = city.clone();
            streets.push(AddressRow { street: street.into(), town, postcode, ..AddressRow::default() });
        }
        for row in streets.iter_mut().filter(|row| row.postcode.is_empty()) {
            if let Some(town) = namesakes.get(&plain_words(&row.town)).and_then(|towns| towns.choose(dice)) {
                row.postcode.clone_from(&town.postcode);
            }
        }
        sources.add_streets(streets, split)?;
        Ok(sources)
    }

    fn new(country: Country) -> Self {
        let phrases = Phrases::new(country.rules().phrases);
        let pairs: Vec<_> = phrases.written("abbreviation").collect();
        let mut sources = Self {
            country,
            entries: Vec::new(),
            listed_towns: Weighted::default(),
            cedex_towns: Weighted::default(),
            corsican_towns: Weighted::default(),
            cities: Weighted::default(),
            places: HashMap::new(),
            keywords: Keywords::new(&phrases),
            phrases,
            abbreviations: HashMap::new(),
        };
        for (weight, pair) in pairs {
            if let Some((long, short)) = pair.split_once('=') {
                sources.add_abbreviation(weight, long, short);
            }
        }
        sources
    }

    pub fn is_france(&self) -> bool {
        self.country == Country::FRANCE
    }

    /// Reads the list `city`, whose entries are `postcode=name=other name`. Returns each city under its own name.
    fn add_cities(&mut self, namesakes: &HashMap<String, Vec<SourceTown>>) -> Vec<SourceTown> {
        let mut cities = Vec::new();
        for (weight, entry) in self.phrases.written("city") {
            let [postcode, ref names @ ..] = entry.split('=').collect::<Vec<_>>()[..] else { continue };
            let Some(own_name) = names.first() else { continue };
            let city = SourceTown::new(own_name, postcode, "");
            let listed =
                namesakes.get(&plain_words(own_name)).map_or(std::slice::from_ref(&city), Vec::as_slice);
            for name in names {
                for town in listed {
                    self.cities.push(
                        weight / listed.len() as f64,
                        SourceTown { name: (*name).into(), ..town.clone() },
                    );
                }
            }
            cities.push(city);
        }
        cities
    }

    fn add_streets(&mut self, rows: Vec<AddressRow>, split: Split) -> Result<(), DataError> {
        let streets =
            rows.into_iter().filter_map(|row| Some((self.keywords.sort(&row.street)?, row))).collect();
        let streets = split.streets(streets, |(way, row)| {
            // Without its type, which files abbreviate in different ways.
            let (Way::Street { name, .. } | Way::Area(name) | Way::Name(name)) = way;
            format!("{name} {}", row.town)
        });
        let endings: Vec<_> = self.phrases.written("street_ending").map(|(_, ending)| ending).collect();
        for (way, row) in streets {
            let town = SourceTown::new(&row.town, &row.postcode, &row.region);
            self.phrases.add("town", 0.2, &town.name);
            self.add_words_of(&way, &endings);
            self.entries.push(StreetEntry { id: row.id, number: row.number, suffix: row.suffix, way, town });
        }
        if self.entries.is_empty() { Err(DataError::NoAddresses) } else { Ok(()) }
    }

    /// Fills the lists that new streets and names are made of.
    fn add_words_of(&mut self, way: &Way, street_endings: &[&str]) {
        let last_word = |name: &str| name.rsplit([' ', '-']).next().unwrap_or_default().to_owned();
        match way {
            Way::Street { name, .. } => {
                self.phrases.add("street_name", 1.0, name);
                self.phrases.add("street_word", 1.0, &last_word(name));
            }
            Way::Area(area) => {
                self.phrases.add("listed_area", 1.0, area);
                if let Some(list @ ("listed_zone" | "listed_hamlet")) = self.keywords.list_for(area) {
                    self.phrases.add(list, 1.0, area);
                }
            }
            Way::Name(name) => match street_endings.iter().find_map(|ending| name.strip_suffix(ending)) {
                Some(stem) if last_word(stem).len() > 2 => {
                    self.phrases.add("street_stem", 1.0, &last_word(stem))
                }
                _ if self.is_france() => {
                    self.phrases.add("hamlet", 1.0, name);
                    self.phrases.add_halves(["hamlet_start", "hamlet_end"], &last_word(name));
                }
                _ => {}
            },
        }
    }

    pub fn add_town(&mut self, weight: f64, town: SourceTown) {
        self.phrases.add("town", weight, &town.name);
        self.add_place(&town.postcode, &town.name);
        if self.is_france() && corsican_department(&town.postcode).is_some() {
            self.corsican_towns.push(weight, town.clone());
        }
        self.listed_towns.push(weight, town);
    }

    pub fn add_place(&mut self, postcode: &str, name: &str) {
        if !postcode.is_empty() {
            self.places.entry(postcode.into()).or_default().push(name.into());
        }
    }

    pub fn add_abbreviation(&mut self, weight: f64, long: &str, short: &str) {
        self.abbreviations.entry(plain_words(long)).or_default().push(weight, short.into());
    }
}
