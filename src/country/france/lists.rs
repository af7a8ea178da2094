//! The formats of the French lists that examples and gazetteers are made from.

use serde::Deserialize;

pub const COMMUNES_FILE: &str = "communes.csv";
pub const COMMUNE_NAMES_FILE: &str = "communes.txt";
pub const FORMER_COMMUNES_FILE: &str = "communes_anciennes.csv";
pub const ROUTING_FILE: &str = "laposte.csv";
pub const CEDEX_FILE: &str = "cedex.csv";
pub const DEPARTMENTS_FILE: &str = "departements.csv";
pub const SURNAMES_FILE: &str = "surnames.txt";
pub const FIRST_NAMES_FILE: &str = "first_names.csv";
pub const SECOND_LINES_FILE: &str = "complements_sirene.txt";

#[derive(Deserialize)]
pub struct Commune {
    #[serde(default, rename = "code_insee")]
    pub citycode: String,
    #[serde(rename = "nom_commune")]
    pub name: String,
    /// Separated by `|`.
    #[serde(rename = "codes_postaux")]
    pub postcodes: String,
    pub population: Option<f64>,
}

#[derive(Deserialize)]
pub struct FormerCommune {
    #[serde(rename = "nom_ancien")]
    pub name: String,
    /// That of the present commune.
    #[serde(default, rename = "code_insee")]
    pub citycode: String,
}

/// A postcode or a cedex code, with the town as La Poste writes it.
#[derive(Deserialize)]
pub struct Routing {
    #[serde(rename = "code_postal", alias = "code_cedex")]
    pub postcode: String,
    #[serde(rename = "libelle", alias = "libelle_acheminement")]
    pub name: String,
    #[serde(default, rename = "ligne_5")]
    pub locality: String,
    /// Separated by `|`.
    #[serde(default, rename = "code_insee", alias = "codes_insee")]
    pub citycodes: String,
}

impl Routing {
    pub fn town_before_cedex(&self) -> Option<&str> {
        self.name.split_once(" CEDEX").map(|(town, _)| town)
    }
}

/// A department, a region or a first name.
#[derive(Deserialize)]
pub struct NameRow {
    #[serde(default)]
    pub code: String,
    #[serde(rename = "nom", alias = "prenom")]
    pub name: String,
    pub count: Option<f64>,
}

#[derive(Deserialize)]
pub struct Abbreviation {
    pub long: String,
    pub short: String,
}
