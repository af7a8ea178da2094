//! The invented places that the tests' addok holds, as an index.

use std::fmt::Write;

use serde_json::Value;

use crate::common::{Folder, fixture_rows};

const HEADER: &str = "id;numero;rep;nom_voie;code_postal;code_insee;nom_commune;code_insee_ancienne_commune;\
    nom_ancienne_commune;lon;lat\n";

/// Writes `places.index` in `folder`.
pub fn build_index(folder: &Folder) {
    let mut table = HEADER.to_owned();
    for street in fixture_rows::<Value>("places.jsonl").iter().filter(|place| place["type"] == "street") {
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let name = text(&street["name"]);
        let name = name.split(" (").next().unwrap();
        let town = street.get("district").unwrap_or(&street["city"][0]);
        let place =
            [&street["postcode"], &street["citycode"][0], town, &street["oldcitycode"], &street["oldcity"]];
        let place = place.map(text).join(";");
        for (number, house) in street["housenumbers"].as_object().unwrap() {
            let (digits, suffix) = number.split_at(number.find(char::is_alphabetic).unwrap_or(number.len()));
            let id = text(&house["id"]);
            writeln!(table, "{id};{digits};{suffix};{name};{place};{};{}", house["lon"], house["lat"])
                .unwrap();
        }
    }
    std::fs::write(folder.path("places.csv"), table).unwrap();
    let finished = folder.run("index places.csv --output places.index");
    assert_eq!(finished.status, 0, "{}", finished.stderr);
}

/// What `geocode` prints, with these flags.
pub fn geocode(folder: &Folder, geocoder: &str, flags: &str) -> String {
    let finished = folder.run(&format!("geocode --geocoder {geocoder} {flags}"));
    assert_eq!(finished.status, 0, "{}", finished.stderr);
    finished.stdout
}
