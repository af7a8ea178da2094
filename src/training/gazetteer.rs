//! Reads the lists of places that a gazetteer is made of. docs/training.md describes them.

use std::collections::HashMap;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::Context;
use flate2::read::MultiGzDecoder;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::country::Country;
use crate::country::france::Citycode;
use crate::country::gazetteer::{GazetteerBuilder, Place, PlaceKind};

/// Rarer first names are as often surnames or places.
const LEAST_BEARERS: u32 = 1000;
/// Lists abroad have no populations, so each postcode counts for this many people.
const PEOPLE_PER_POSTCODE: u32 = 700;

#[derive(Deserialize)]
struct Commune {
    code_insee: String,
    nom_commune: String,
    codes_postaux: String,
    population: Option<u32>,
}

#[derive(Deserialize)]
struct FormerCommune {
    nom_ancien: String,
    code_insee: String,
}

#[derive(Deserialize)]
struct Routing {
    code_insee: String,
    code_postal: String,
    libelle_acheminement: String,
    ligne_5: String,
}

#[derive(Deserialize)]
struct Cedex {
    code_cedex: String,
    libelle: String,
    codes_insee: String,
}

#[derive(Deserialize)]
struct FirstName {
    prenom: String,
    count: u32,
}

#[derive(Deserialize)]
struct Town {
    postcode: String,
    town: String,
}

/// The bytes of `gazetteer.safetensors`, from the French `lists` and a folder with a folder for each other country.
pub fn build(lists: &Path, countries: Option<&Path>) -> anyhow::Result<Vec<u8>> {
    let mut builder = GazetteerBuilder::default();
    add_france(&mut builder, lists)?;
    for country in Country::all().filter(|&country| country != Country::FRANCE) {
        let folder = countries.map(|folder| folder.join(country.code().to_lowercase()));
        if let Some(folder) = folder.filter(|folder| folder.is_dir()) {
            add_towns(&mut builder, country, rows(&folder, "towns.csv")?);
        }
    }
    Ok(builder.finish()?)
}

fn add_france(builder: &mut GazetteerBuilder, lists: &Path) -> anyhow::Result<()> {
    let place = |code: &str, kind| Place { country: Country::FRANCE, citycode: Citycode::new(code), kind };
    let communes: Vec<Commune> = rows(lists, "communes.csv")?;
    let by_code: HashMap<_, _> =
        communes.iter().map(|commune| (commune.code_insee.as_str(), commune)).collect();
    // An arrondissement goes by its city's name.
    let name_of = |code: &str| Some(by_code.get(Citycode::new(code)?.city().as_str())?.nom_commune.as_str());
    let postcodes_of = |code: &str| {
        let is_divided = Citycode::new(code).and_then(|code| code.arrondissement(1)).is_some();
        let commune = by_code.get(code).filter(|_| !is_divided);
        commune.into_iter().flat_map(|commune| commune.codes_postaux.split('|')).map(|code| (code, false))
    };

    for Commune { code_insee: code, population, .. } in &communes {
        let is_arrondissement = Citycode::new(code).is_some_and(|code| code != code.city());
        let kind = if is_arrondissement { PlaceKind::Postal } else { PlaceKind::Current };
        builder.add(
            name_of(code).unwrap_or_default(),
            place(code, kind),
            population.unwrap_or(0),
            postcodes_of(code),
        );
    }
    for FormerCommune { nom_ancien, code_insee } in rows(lists, "communes_anciennes.csv")? {
        builder.add(&nom_ancien, place(&code_insee, PlaceKind::Former), 0, postcodes_of(&code_insee));
    }
    for row in rows::<Routing>(lists, "laposte.csv")? {
        // The list also has Monaco and the Pacific territories, which have no row among the communes.
        for name in [name_of(&row.code_insee).unwrap_or_default(), &row.libelle_acheminement, &row.ligne_5] {
            builder.add(name, place(&row.code_insee, PlaceKind::Postal), 0, [(&*row.code_postal, false)]);
        }
    }
    for Cedex { code_cedex, libelle, codes_insee } in rows(lists, "cedex.csv")? {
        let line = libelle.split(" CEDEX").next().unwrap_or_default();
        // `PARIS LA DEFENSE` is also written without its city.
        let district = line.strip_prefix("PARIS ").unwrap_or_default();
        for code in codes_insee.split('|') {
            for name in [line, district, name_of(code).unwrap_or_default()] {
                builder.add(name, place(code, PlaceKind::Postal), 0, [(&*code_cedex, true)]);
            }
        }
    }
    for row in rows::<FirstName>(lists, "first_names.csv")?.iter().filter(|row| row.count >= LEAST_BEARERS) {
        builder.add_first_name(&row.prenom);
    }
    Ok(())
}

fn add_towns(builder: &mut GazetteerBuilder, country: Country, towns: Vec<Town>) {
    let mut postcodes = HashMap::<&str, Vec<&str>>::new();
    for Town { postcode, town } in &towns {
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

/// Of the file `name` in `folder`, or of the same with `.gz`.
fn rows<Row: DeserializeOwned>(folder: &Path, name: &str) -> anyhow::Result<Vec<Row>> {
    let path = folder.join(name);
    let read = || {
        let file: Box<dyn Read> = match File::open(path.with_added_extension("gz")) {
            Ok(gzipped) => Box::new(MultiGzDecoder::new(gzipped)),
            Err(_) => Box::new(File::open(&path)?),
        };
        let mut reader = csv::ReaderBuilder::new().delimiter(b';').from_reader(file);
        anyhow::Ok(reader.deserialize().collect::<Result<_, _>>()?)
    };
    read().with_context(|| format!("cannot read {}", path.display()))
}
