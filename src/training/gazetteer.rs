//! Reads the lists of places that a gazetteer is made of. docs/training.md describes them.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::files::{self, DataError, TownRow};
use crate::country::Country;
use crate::country::france::Citycode;
use crate::country::france::lists::{self as france, Commune, FormerCommune, NameRow, Routing};
use crate::country::france::places::without_arrondissement;
use crate::country::france::rarity::Rarity;
use crate::country::gazetteer::{GazetteerBuilder, Place, PlaceKind};
use crate::tagging::plain_words;

/// Rarer first names are as often surnames or places.
const LEAST_BEARERS: f64 = 1000.0;
/// Lists abroad have no populations, so each postcode counts for this many people.
const PEOPLE_PER_POSTCODE: u32 = 700;

/// The bytes of `gazetteer.safetensors`, from the French `lists` and a folder with a folder for each other country.
pub fn build(lists: &Path, countries: Option<&Path>) -> anyhow::Result<Vec<u8>> {
    let mut builder = GazetteerBuilder::default();
    let communes: Vec<Commune> = rows(lists, france::COMMUNES_FILE)?;
    add_france(&mut builder, lists, &communes)?;
    let mut words = surnames(lists)?;
    for country in Country::all().filter(|&country| country != Country::FRANCE) {
        if let Some(folder) = countries.and_then(|countries| files::country_folder(countries, country)) {
            add_towns(&mut builder, country, rows(&folder, "towns.csv")?);
            words.extend(street_words(&folder)?);
        }
    }
    // `la gare` is no slip for La Garde, nor the German `gasse` for Grasse.
    let is_word = |word: &str| words.contains(word) || Rarity::of(word) != Rarity::Unlisted;
    for Commune { name, population, .. } in &communes {
        builder.add_misspellings(without_arrondissement(name), population.unwrap_or(0.0) as u32, is_word);
    }
    Ok(builder.finish()?)
}

fn add_france(builder: &mut GazetteerBuilder, lists: &Path, communes: &[Commune]) -> Result<(), DataError> {
    let place = |code: &str, kind| Place { country: Country::FRANCE, citycode: Citycode::new(code), kind };
    let by_code: HashMap<_, _> =
        communes.iter().map(|commune| (commune.citycode.as_str(), commune)).collect();
    // An arrondissement goes by its city's name.
    let name_of = |code: &str| Some(by_code.get(Citycode::new(code)?.city().as_str())?.name.as_str());
    let postcodes_of = |code: &str| {
        let is_divided = Citycode::new(code).and_then(|code| code.arrondissement(1)).is_some();
        let commune = by_code.get(code).filter(|_| !is_divided);
        commune.into_iter().flat_map(|commune| commune.postcodes.split('|')).map(|code| (code, false))
    };

    for Commune { citycode: code, population, .. } in communes {
        let is_arrondissement = Citycode::new(code).is_some_and(|code| code != code.city());
        let kind = if is_arrondissement { PlaceKind::Postal } else { PlaceKind::Current };
        builder.add(
            name_of(code).unwrap_or_default(),
            place(code, kind),
            population.unwrap_or(0.0) as u32,
            postcodes_of(code),
        );
    }
    for FormerCommune { name, citycode } in rows(lists, france::FORMER_COMMUNES_FILE)? {
        builder.add(&name, place(&citycode, PlaceKind::Former), 0, postcodes_of(&citycode));
    }
    for row in rows::<Routing>(lists, france::ROUTING_FILE)? {
        // The list also has Monaco and the Pacific territories, which have no row among the communes.
        for name in [name_of(&row.citycodes).unwrap_or_default(), &row.name, &row.locality] {
            builder.add(name, place(&row.citycodes, PlaceKind::Postal), 0, [(&*row.postcode, false)]);
        }
    }
    for row in rows::<Routing>(lists, france::CEDEX_FILE)? {
        let line = row.town_before_cedex().unwrap_or(&row.name);
        // `PARIS LA DEFENSE` is also written without its city.
        let district = line.strip_prefix("PARIS ").unwrap_or_default();
        for code in row.citycodes.split('|') {
            for name in [line, district, name_of(code).unwrap_or_default()] {
                builder.add(name, place(code, PlaceKind::Postal), 0, [(&*row.postcode, true)]);
            }
        }
    }
    let first_names: Vec<NameRow> = rows(lists, france::FIRST_NAMES_FILE)?;
    for row in first_names.iter().filter(|row| row.count.is_none_or(|count| count >= LEAST_BEARERS)) {
        builder.add_first_name(&row.name);
    }
    Ok(())
}

fn add_towns(builder: &mut GazetteerBuilder, country: Country, towns: Vec<TownRow>) {
    let mut postcodes = HashMap::<&str, Vec<&str>>::new();
    for TownRow { postcode, town, .. } in &towns {
        postcodes.entry(town).or_default().push(postcode);
    }
    for (town, postcodes) in postcodes {
        // `Halle (Saale)` and `Biel/Bienne` also go by their parts, and `Köln` by `Koeln`.
        let unbracketed = town.split('(').next().unwrap_or(town);
        let transcribed = unbracketed.replace('ä', "ae").replace('ö', "oe").replace('ü', "ue");
        for name in [town, &transcribed].into_iter().chain(unbracketed.split('/')) {
            let place = Place { country, citycode: None, kind: PlaceKind::Current };
            let population = PEOPLE_PER_POSTCODE * postcodes.len() as u32;
            builder.add(name, place, population, postcodes.iter().map(|&code| (code, false)));
        }
    }
}

/// In plain words. Empty if `lists` lacks the file.
fn surnames(lists: &Path) -> Result<HashSet<String>, DataError> {
    let lines = files::find(lists, france::SURNAMES_FILE).map(|path| files::lines(&path)).transpose()?;
    Ok(lines.iter().flatten().map(|(_, name)| plain_words(name)).collect())
}

/// The plain words of a country's streets. Empty if its `folder` has no addresses.
fn street_words(folder: &Path) -> Result<HashSet<String>, DataError> {
    #[derive(Deserialize)]
    struct StreetRow {
        street: String,
    }
    let mut words = HashSet::new();
    if let Some(path) = files::find(folder, "addresses.csv") {
        files::for_each_row(&path, |StreetRow { street }| {
            words.extend(plain_words(&street).split(' ').map(String::from));
        })?;
    }
    Ok(words)
}

/// Of the file `name` in `folder`, plain or gzipped.
fn rows<Row: DeserializeOwned>(folder: &Path, name: &str) -> Result<Vec<Row>, DataError> {
    files::rows(&files::find(folder, name).unwrap_or_else(|| folder.join(name)))
}
