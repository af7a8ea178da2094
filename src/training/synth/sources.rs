//! All that examples are drawn from: streets and towns, and the phrases around them.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::ban::sample_streets;
use super::files::{SynthError, for_each_line, for_each_row};
use super::phrases::{self, Phrases, Weighted};
use super::way::{Keywords, Way};
use super::{Dice, Split};
use crate::tagging::plain_words;

#[derive(Clone)]
pub struct Town {
    pub name: String,
    pub postcode: String,
    pub arrondissement: Option<u8>,
}

impl Town {
    /// Takes the arrondissement out of `Paris 12e Arrondissement` or `PARIS 12`.
    fn new(name: &str, postcode: &str) -> Self {
        let mut words = name.split(' ');
        let city = words
            .next()
            .filter(|city| ["paris", "lyon", "marseille"].contains(&city.to_lowercase().as_str()));
        let number = words.next().and_then(|word| word.trim_end_matches(char::is_alphabetic).parse().ok());
        let (name, arrondissement) =
            city.zip(number).map_or((name, None), |(city, number)| (city, Some(number)));
        Self { name: name.into(), postcode: postcode.into(), arrondissement }
    }
}

pub struct Entry {
    pub id: Box<str>,
    pub number: String,
    pub suffix: String,
    pub way: Way,
    pub town: Town,
}

impl Entry {
    /// The BAN numbers places that have no number 0, or from 5000 up.
    pub fn has_real_number(&self) -> bool {
        self.number.parse().is_ok_and(|number: u32| (1..5000).contains(&number))
    }
}

pub struct Sources {
    /// Never empty.
    pub entries: Vec<Entry>,
    pub listed_towns: Weighted<Town>,
    pub cedex_towns: Weighted<Town>,
    pub phrases: Phrases,
    /// Short forms, by the plain spelling of their word.
    pub abbreviations: HashMap<String, Weighted<String>>,
}

impl Sources {
    pub fn load(
        addresses: &[PathBuf],
        lists: Option<&Path>,
        split: Split,
        dice: &mut Dice,
    ) -> Result<Self, SynthError> {
        let keywords = Keywords::built_in();
        let streets = sample_streets(addresses, dice)?.into_iter();
        let streets = streets.filter_map(|row| Some((keywords.sort(&row.nom_voie)?, row))).collect();
        let entries: Vec<_> = split
            .streets(streets, |(way, row)| {
                // Without its type, which files abbreviate in different ways.
                let (Way::Street { name, .. } | Way::Area(name) | Way::Hamlet(name)) = way;
                format!("{name} {}", row.nom_commune)
            })
            .into_iter()
            .map(|(way, row)| {
                let town = Town::new(&row.nom_commune, &row.code_postal);
                Entry { id: row.id, number: row.numero, suffix: row.rep, way, town }
            })
            .collect();
        if entries.is_empty() {
            return Err(SynthError::NoAddresses);
        }

        let mut phrases = Phrases::built_in();
        for entry in &entries {
            phrases.add("town", 0.2, &entry.town.name);
            match &entry.way {
                Way::Street { name, .. } => {
                    phrases.add("street_name", 1.0, name);
                    phrases.add("street_word", 1.0, name.rsplit(' ').next().unwrap_or(name));
                }
                Way::Area(area) => phrases.add("listed_area", 1.0, area),
                Way::Hamlet(hamlet) => phrases.add("hamlet", 1.0, hamlet),
            }
        }
        let (listed_towns, cedex_towns, abbreviations) = Default::default();
        let mut sources = Self { entries, listed_towns, cedex_towns, phrases, abbreviations };
        for (weight, pair) in phrases::built_in("abbreviation") {
            if let Some((long, short)) = pair.split_once('=') {
                sources.add_abbreviation(weight, long, short);
            }
        }
        if let Some(folder) = lists {
            sources.add_lists(folder, &keywords)?;
        }
        Ok(sources)
    }

    fn add_town(&mut self, weight: f64, town: Town) {
        self.phrases.add("town", weight, &town.name);
        self.listed_towns.push(weight, town);
    }

    fn add_abbreviation(&mut self, weight: f64, long: &str, short: &str) {
        self.abbreviations.entry(plain_words(long)).or_default().push(weight, short.into());
    }

    /// Reads whichever of the known lists `folder` holds. docs/training.md describes them.
    fn add_lists(&mut self, folder: &Path, keywords: &Keywords) -> Result<(), SynthError> {
        let mut found_any = false;
        let mut find = |name: &str| {
            let path = [folder.join(name), folder.join(format!("{name}.gz"))]
                .into_iter()
                .find(|path| path.is_file());
            found_any |= path.is_some();
            path
        };

        if let Some(path) = find("communes.csv") {
            for_each_row(&path, |row: Commune| {
                // Villages are seen often enough to be learnt, and cities as often as people write them.
                let weight = 1.0 + (row.population.unwrap_or(0.0).max(0.0) / 1000.0).powf(0.9);
                let postcode = row.codes_postaux.split('|').next().unwrap_or_default();
                self.add_town(weight, Town::new(&row.nom_commune, postcode));
            })?;
        } else if let Some(path) = find("communes.txt") {
            for_each_line(&path, |name| self.add_town(1.0, Town::new(name, "")))?;
        }
        if let Some(path) = find("communes_anciennes.csv") {
            for_each_row(&path, |row: Name| self.add_town(0.7, Town::new(&row.nom, "")))?;
        }
        if let Some(path) = find("laposte.csv") {
            for_each_row(&path, |row: Routing| {
                self.listed_towns.push(0.3, Town::new(&row.libelle, &row.code_postal))
            })?;
        }
        if let Some(path) = find("cedex.csv") {
            for_each_row(&path, |row: Routing| {
                if let Some((town, _)) = row.libelle.split_once(" CEDEX") {
                    self.cedex_towns.push(1.0, Town::new(town, &row.code_postal));
                }
            })?;
        }
        if let Some(path) = find("abbreviations.csv") {
            for_each_row(&path, |row: Abbreviation| self.add_abbreviation(0.5, &row.long, &row.short))?;
        }
        for (file, list) in
            [("departements.csv", "department"), ("regions.csv", "region"), ("first_names.csv", "first_name")]
        {
            if let Some(path) = find(file) {
                for_each_row(&path, |row: Name| {
                    self.phrases.add(list, row.count.unwrap_or(1.0).max(1.0).powf(0.7), &row.nom)
                })?;
            }
        }
        for (file, list) in [("surnames.txt", "surname"), ("po_boxes.txt", "listed_bp")] {
            if let Some(path) = find(file) {
                for_each_line(&path, |line| self.phrases.add(list, 1.0, line))?;
            }
        }
        if let Some(path) = find("companies.txt") {
            for_each_line(&path, |line| {
                if !keywords.holds_an_address(line) {
                    self.phrases.add("company", 1.0, line);
                }
            })?;
        }
        if let Some(path) = find("complements_sirene.txt") {
            for_each_line(&path, |line| {
                if !keywords.holds_an_address(line) {
                    let list =
                        if keywords.holds_an_area(line) { "listed_complement" } else { "listed_building" };
                    self.phrases.add(list, 1.0, line);
                }
            })?;
        }
        if found_any { Ok(()) } else { Err(SynthError::NoLists(folder.into())) }
    }
}

#[derive(Deserialize)]
struct Commune {
    nom_commune: String,
    codes_postaux: String,
    population: Option<f64>,
}

#[derive(Deserialize)]
struct Routing {
    #[serde(alias = "code_cedex")]
    code_postal: String,
    #[serde(alias = "libelle_acheminement")]
    libelle: String,
}

#[derive(Deserialize)]
struct Name {
    #[serde(alias = "nom_ancien", alias = "prenom")]
    nom: String,
    count: Option<f64>,
}

#[derive(Deserialize)]
struct Abbreviation {
    long: String,
    short: String,
}
