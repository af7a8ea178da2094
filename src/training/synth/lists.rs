//! Reads a folder of word lists, which docs/training.md describes, into the French sources.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;

use super::sources::{CountrySources, SourceTown};
use super::split::Split;
use crate::country::france::lists::{self as france, Abbreviation, Commune, FormerCommune, NameRow, Routing};
use crate::country::france::synth::department_of;
use crate::tagging::plain_words;
use crate::training::files::{self, DataError};

// How often other names stand for a town. The smallest commune has a weight of 1.
const FORMER_COMMUNE_WEIGHT: f64 = 1.2;
/// One that still has cedex codes in its own name, as Lomme has, is a town that people go on writing.
const FORMER_TOWN_WEIGHT: f64 = 20.0;
const ROUTING_NAME_WEIGHT: f64 = 0.3;
const LOCALITY_WEIGHT: f64 = 0.6;

/// Any of its files may be missing.
struct Folder<'a> {
    path: &'a Path,
    has_a_list: bool,
}

impl Folder<'_> {
    fn find(&mut self, name: &str) -> Option<PathBuf> {
        files::find(self.path, name).inspect(|_| self.has_a_list = true)
    }

    fn rows<Row: DeserializeOwned>(&mut self, name: &str) -> Result<Vec<Row>, DataError> {
        self.find(name).map_or(Ok(Vec::new()), |path| files::rows(&path))
    }

    fn lines(&mut self, name: &str) -> Result<Vec<String>, DataError> {
        let lines = self.find(name).map(|path| files::lines(&path)).transpose()?;
        Ok(lines.into_iter().flatten().map(|(_, line)| line).collect())
    }
}

pub fn add_lists(sources: &mut CountrySources, path: &Path, split: Split) -> Result<(), DataError> {
    let mut folder = Folder { path, has_a_list: false };
    add_towns(sources, &mut folder)?;
    add_words(sources, &mut folder, split)?;
    if folder.has_a_list { Ok(()) } else { Err(DataError::NoLists(path.into())) }
}

fn add_towns(sources: &mut CountrySources, folder: &mut Folder) -> Result<(), DataError> {
    let mut departments = HashMap::new();
    for department in folder.rows::<NameRow>(france::DEPARTMENTS_FILE)? {
        sources.phrases.add("department", 1.0, &department.name);
        departments.insert(department.code, department.name);
    }
    let town = |name: &str, postcode: &str| {
        SourceTown::new(name, postcode, departments.get(department_of(postcode)).map_or("", String::as_str))
    };

    let mut first_postcodes = HashMap::new();
    for commune in folder.rows::<Commune>(france::COMMUNES_FILE)? {
        // Villages are seen often enough to be learnt, and cities as often as people write them.
        let weight = 1.0 + (commune.population.unwrap_or(0.0).max(0.0) / 1000.0).powf(0.9);
        let postcodes: Vec<_> = commune.postcodes.split('|').collect();
        for postcode in &postcodes {
            sources.add_town(weight / postcodes.len() as f64, town(&commune.name, postcode));
        }
        first_postcodes.insert(commune.citycode, postcodes[0].to_owned());
    }
    if first_postcodes.is_empty() {
        for name in folder.lines(france::COMMUNE_NAMES_FILE)? {
            sources.add_town(1.0, town(&name, ""));
        }
    }
    let cedex_rows: Vec<Routing> = folder.rows(france::CEDEX_FILE)?;
    let cedex_names: HashSet<_> =
        cedex_rows.iter().filter_map(Routing::town_before_cedex).map(plain_words).collect();
    for former in folder.rows::<FormerCommune>(france::FORMER_COMMUNES_FILE)? {
        let has_cedex = cedex_names.contains(&plain_words(&former.name));
        sources.add_town(
            if has_cedex { FORMER_TOWN_WEIGHT } else { FORMER_COMMUNE_WEIGHT },
            town(&former.name, first_postcodes.get(&former.citycode).map_or("", String::as_str)),
        );
    }
    for routing in folder.rows::<Routing>(france::ROUTING_FILE)?.into_iter().filter(is_in_france) {
        sources.listed_towns.push(ROUTING_NAME_WEIGHT, town(&routing.name, &routing.postcode));
        if !routing.locality.is_empty() {
            sources.listed_towns.push(LOCALITY_WEIGHT, town(&routing.locality, &routing.postcode));
            sources.add_place(&routing.postcode, &routing.locality);
        }
    }
    for cedex in cedex_rows.into_iter().filter(is_in_france) {
        if let Some(name) = cedex.town_before_cedex() {
            sources.cedex_towns.push(1.0, town(name, &cedex.postcode));
        }
    }
    Ok(())
}

/// La Poste's lists also hold Monaco, whose postcodes open with 980.
fn is_in_france(routing: &Routing) -> bool {
    !routing.postcode.starts_with("980")
}

fn add_words(sources: &mut CountrySources, folder: &mut Folder, split: Split) -> Result<(), DataError> {
    for Abbreviation { long, short } in folder.rows("abbreviations.csv")? {
        sources.add_abbreviation(0.5, &long, &short);
    }
    for region in folder.rows::<NameRow>("regions.csv")? {
        sources.phrases.add("region", 1.0, &region.name);
    }
    // First names are not split: one held out would still be seen in streets, and so be learnt as a street's alone.
    for first_name in folder.rows::<NameRow>(france::FIRST_NAMES_FILE)? {
        sources.phrases.add(
            "first_name",
            first_name.count.unwrap_or(1.0).max(1.0).powf(0.6),
            &first_name.name,
        );
    }
    for surname in split.surnames(folder.lines(france::SURNAMES_FILE)?) {
        sources.phrases.add("surname", 1.0, &surname);
    }
    for po_box in folder.lines("po_boxes.txt")? {
        sources.phrases.add("listed_bp", 1.0, &po_box);
    }
    for company in folder.lines("companies.txt")? {
        if !sources.keywords.holds_an_address(&company) {
            sources.phrases.add("company", 1.0, &company);
            for word in company.split(' ') {
                sources.phrases.add_halves(["brand_start", "brand_end"], word);
            }
        }
    }
    for line in folder.lines(france::SECOND_LINES_FILE)? {
        if let Some(list) = sources.keywords.list_for(&line) {
            sources.phrases.add(list, 1.0, &line);
        }
    }
    Ok(())
}
