//! Floors under the built-in models' accuracy, so that no change lowers it unnoticed.

mod common;

use std::path::{Path, PathBuf};

use facteur::internal::training::{LabelledRow, Score};
use facteur::{Address, Model, Parser};

fn parsers() -> [Parser; 2] {
    [Model::small(), Model::base()].map(|model| Parser::new(&model.unwrap()).unwrap())
}

fn parsed(parser: &Parser, path: &Path) -> Vec<(LabelledRow, Address)> {
    let rows = LabelledRow::read_all(path).unwrap();
    rows.into_iter().map(|row| (row.clone(), parser.parse(&row.text).unwrap())).collect()
}

fn score(parser: &Parser, paths: impl IntoIterator<Item = PathBuf>) -> Score {
    let mut score = Score::default();
    for (row, address) in paths.into_iter().flat_map(|path| parsed(parser, &path)) {
        score.add(&row, &address);
    }
    score
}

fn percent(part: usize, whole: usize) -> f64 {
    100.0 * part as f64 / whole as f64
}

#[test]
fn typical_addresses_and_the_traps_of_other_parsers_parse() {
    for parser in parsers() {
        for file in ["labelled.jsonl", "traps.jsonl"] {
            for (row, mut address) in parsed(&parser, &common::fixture(file)) {
                address.fields.retain(|label, _| !parser.info().secondary_labels.contains(label));
                assert_eq!(address.fields, row.fields, "{}", parser.info().name);
            }
        }
    }
}

#[test]
fn damaged_or_unusual_spellings_give_a_clean_query() {
    for parser in parsers() {
        for (text, query) in [
            ("Vc N°17 Plouguerneau", "voie communale 17 plouguerneau"),
            ("vingt-quatre rue des Tanneurs 21200 Beaune", "24 rue des tanneurs 21200 beaune"),
            ("2 place de l'Ã‰glise 29100 Douarnenez", "2 place de l eglise 29100 douarnenez"),
            ("8 rue des LilasBP 40 35400 Saint-Malo", "8 rue des lilas 35400 saint malo"),
        ] {
            assert_eq!(parser.parse(text).unwrap().query, query, "{}", parser.info().name);
        }
    }
}

#[test]
fn the_number_of_a_room_or_a_name_and_a_former_town_stay_out_of_the_street_line() {
    for parser in parsers() {
        for (text, number, street) in [
            ("Salle 112 boulevard Gabriel 21000 Dijon", None, "boulevard Gabriel"),
            ("Université Paris 8 rue de la Liberté Saint-Denis", None, "rue de la Liberté"),
            ("Salle des fêtes 4 rue Haute Caen", Some("4"), "rue Haute"),
            ("2 rue Pasteur Lomme", Some("2"), "rue Pasteur"),
        ] {
            let fields = parser.parse(text).unwrap().fields;
            let found = ["numero", "nom_voie"].map(|label| fields.get(label).map(String::as_str));
            assert_eq!(found, [number, Some(street)], "{}: {text}", parser.info().name);
        }
    }
}

/// There a postcode does not open with the number of its department.
#[test]
fn addresses_in_corsica_and_the_codes_in_977_and_978_get_their_commune() {
    for parser in parsers() {
        for (text, citycode) in [
            ("3 cours Napoléon 20000 Ajaccio", "2A004"),
            ("8 boulevard Paoli 20200 Bastia", "2B033"),
            ("2 rue de la Paix 97133 Saint-Barthélemy", "97701"),
            ("5 rue de la Liberté 97150 Saint-Martin", "97801"),
            ("BP 40 97743 Saint-Denis Cedex 9", "97411"),
            ("BP 40 97801 Saint-Denis Cedex 9", "97411"),
        ] {
            let found = parser.parse(text).unwrap().citycode;
            assert_eq!(found, facteur::Citycode::new(citycode), "{}: {text}", parser.info().name);
        }
    }
}

#[test]
fn hard_rows_that_were_held_out_mostly_parse() {
    for parser in parsers() {
        let score = score(&parser, [common::fixture("held_out.jsonl")]);
        assert!(percent(score.full, score.rows) >= 90.0, "{}: {score:?}", parser.info().name);
    }
}

#[test]
fn the_rest_of_the_envelope_is_labelled() {
    let text =
        "Mme Durand\nAppt 12, 3e étage\nRésidence Les Pins\n4 rue des Lilas\nLe Bourg\n29190 Pleyben\nFrance";
    for parser in parsers() {
        let fields = parser.parse(text).unwrap().fields;
        let found =
            ["destinataire", "appartement", "batiment", "lieu_dit", "pays"].map(|label| &fields[label]);
        assert_eq!(found, ["Mme Durand", "Appt 12, 3e étage", "Résidence Les Pins", "Le Bourg", "France"]);
    }
}

/// No word list or address file that the models learnt from has these surnames, or one in five of the first names.
#[test]
fn names_stay_out_of_the_query() {
    let names = std::fs::read_to_string(common::fixture("unseen_names.txt")).unwrap();
    let streets = ["12 rue Lecourbe", "3 avenue de la Gare", "48 bd Victor Hugo", "7 chemin des Vignes"];
    let towns =
        ["75015 Paris", "24100 Bergerac", "29190 Pleyben", "42000 Saint-Étienne", "17000 La Rochelle"];
    for parser in parsers() {
        let mut leaks = Vec::new();
        let mut texts = 0;
        for (name, street) in names.lines().flat_map(|name| streets.map(|street| (name, street))) {
            let town = towns[texts / 4 % towns.len()];
            for (text, without_name) in [
                (format!("{street} {name} {town}"), format!("{street} {town}")),
                (format!("{name} {town}"), town.to_owned()),
                (format!("{name} BP 40 {town}"), town.to_owned()),
                (format!("{street} {town} {name}"), format!("{street} {town}")),
            ] {
                texts += 1;
                if parser.parse(&text).unwrap().query != parser.parse(&without_name).unwrap().query {
                    leaks.push(text);
                }
            }
        }
        println!("{}: {} of {texts} texts leak", parser.info().name, leaks.len());
        assert!(percent(leaks.len(), texts) < 3.0, "{}: {leaks:?}", parser.info().name);
    }
}

#[test]
fn streets_named_after_people_and_bare_hamlets_stay_in_the_query() {
    let names = std::fs::read_to_string(common::fixture("unseen_names.txt")).unwrap();
    let named = names.lines().filter(|name| name.chars().nth(1).is_some_and(char::is_lowercase));
    let hamlets =
        ["Kerguelen", "Les Granges", "La Croix Blanche", "Le Grand Pré", "La Ville Martin", "Bel Air"];
    let ways: Vec<_> = named.map(|name| format!("rue {name}")).chain(hamlets.map(String::from)).collect();
    for parser in parsers() {
        for way in &ways {
            let address = parser.parse(&format!("{way} 24100 Bergerac")).unwrap();
            assert_eq!(address.fields.get("nom_voie"), Some(way), "{}", parser.info().name);
        }
    }
}

#[test]
fn two_streets_or_two_postcodes_lower_the_confidence() {
    for parser in parsers() {
        for text in [
            "12 rue Haute 4 avenue Foch 75016 Paris",
            "angle rue de la Gare et boulevard Pasteur 35000 Rennes",
            "rue des Lilas / chemin du Moulin, 29200 Brest",
            "8 place du Marché, 3 impasse des Merles, 14000 Caen",
            "5 rue Carnot 21000 Dijon 69003 Lyon",
            "2 quai Vauban, 25000 Besançon, 90000 Belfort",
        ] {
            assert!(parser.parse(text).unwrap().confidence < 0.9, "{}: {text}", parser.info().name);
        }
    }
}

#[test]
fn base_parses_each_country_and_small_gives_no_query_abroad() {
    let [small, base] = parsers();
    for (row, address) in parsed(&base, &common::fixture("abroad.jsonl")) {
        assert_eq!(Score::default().add(&row, &address), [""; 0], "{}", row.text);
        assert_eq!(address.country.unwrap().code(), row.country, "{}", row.text);
        assert!(!address.query.is_empty());
        let address = small.parse(&row.text).unwrap();
        assert!(address.abroad && address.query.is_empty(), "{}", row.text);
    }
    for parser in [small, base] {
        let address = parser.parse("221B Baker Street, London NW1 6XE").unwrap();
        assert!(address.abroad && address.query.is_empty(), "{}", parser.info().name);
    }
}

fn evaluation_sets() -> PathBuf {
    std::env::var_os("FACTEUR_EVALUATION_SETS").unwrap().into()
}

#[test]
#[ignore = "needs FACTEUR_EVALUATION_SETS, the folder of sets that are not in the repository"]
fn real_addresses_parse_and_confident_ones_are_right() {
    let floors = [("directory", 99.6), ("queries", 98.3), ("typed", 95.0), ("wild", 95.0)];
    let path = |set: &str| evaluation_sets().join(format!("{set}.jsonl"));
    for parser in parsers() {
        let name = &parser.info().name;
        for (set, floor) in floors {
            let score = score(&parser, [path(set)]);
            assert!(percent(score.full, score.rows) >= floor, "{name} on {set}: {score:?}");
        }
        let together = score(&parser, floors.map(|(set, _)| path(set)));
        assert!(percent(together.confident, together.rows) >= 90.0, "{name}: {together:?}");
        assert!(percent(together.confident_and_right, together.confident) >= 99.5, "{name}: {together:?}");
        assert!(together.secondary_f1().unwrap() >= 0.8, "{name}: {together:?}");
    }
}

#[test]
#[ignore = "needs FACTEUR_EVALUATION_SETS, and the folder `countries` beside it"]
fn real_addresses_abroad_parse_with_base_and_get_no_query_with_small() {
    let [small, base] = parsers();
    let paths = ["be", "ch", "lu", "de", "nl", "es", "it"]
        .map(|country| evaluation_sets().join(format!("../countries/{country}/eval.jsonl")));
    for path in &paths {
        let score = score(&base, [path.clone()]);
        assert!(percent(score.core, score.rows) >= 95.0, "{}: {score:?}", path.display());
        assert!(percent(score.country_right, score.rows) >= 98.0, "{}: {score:?}", path.display());
        let addresses = parsed(&small, path);
        let without_query =
            addresses.iter().filter(|(_, address)| address.abroad && address.query.is_empty());
        assert!(percent(without_query.count(), addresses.len()) >= 97.0, "{}", path.display());
    }
}

#[test]
fn a_common_name_after_the_street_stays_out_of_the_query() {
    for parser in parsers() {
        let address = parser.parse("12 rue Lecourbe Jean Dupont 75015 Paris").unwrap();
        assert_eq!(address.query, "12 rue lecourbe 75015 paris");
    }
}

#[test]
fn a_mistyped_city_stays_out_of_the_street_and_a_like_word_stays_in() {
    for parser in parsers() {
        for town in ["versaille", "toulouze", "montpelier", "clermont ferand", "stasbourg", "saint etiene"] {
            let fields = parser.parse(&format!("rue des ecoles {town}")).unwrap().fields;
            assert_eq!(fields.get("nom_commune").map(String::as_str), Some(town), "{}", parser.info().name);
        }
        for street in ["rue jean moulin", "rue de la grande vanne", "rue de la petite colombe"] {
            assert_eq!(parser.parse(street).unwrap().fields["nom_voie"], street, "{}", parser.info().name);
        }
    }
}

#[test]
fn an_address_in_an_unknown_country_gets_its_fields() {
    for parser in parsers() {
        let address = parser.parse("221B Baker Street, London").unwrap();
        let found = ["numero", "nom_voie", "nom_commune"].map(|label| &address.fields[label]);
        assert_eq!(found, ["221", "Baker Street", "London"], "{}", parser.info().name);
    }
}

/// The rows are invented, and each has a `kind` that models have got wrong.
#[test]
fn numbers_and_names_mostly_stay_with_what_they_belong_to() {
    for parser in parsers() {
        let score = score(&parser, [common::fixture("error_kinds.jsonl")]);
        assert!(percent(score.full, score.rows) >= 93.0, "{}: {score:?}", parser.info().name);
    }
}
