//! The choice among readings and names, on parses that are given, so that no model has a say. `tests/index` has
//! whole texts.

use std::collections::BTreeMap;

use super::{Geocoder, IndexBuilder};
use crate::country::france::normalize;
use crate::country::gazetteer::Gazetteer;
use crate::country::label::{BATIMENT, CODE_POSTAL, NOM_COMMUNE, NOM_VOIE, NUMERO};
use crate::parser::{Address, Parses, Span};

const BASE: &str = "id;numero;nom_voie;code_postal;code_insee;nom_commune;lon;lat
14118_0001_00002;2;Rue du Marché;14000;14118;Caen;-0.31;49.1
14118_0001_00004;4;Rue du Marché;14000;14118;Caen;-0.31;49.1
14118_0002_00002;2;Rue du Marché Voie 3;14000;14118;Caen;-0.32;49.1
14118_0003_00002;2;Rue Haute;14000;14118;Caen;-0.33;49.1
14118_0004_00002;2;Résidence des Pins;14000;14118;Caen;-0.34;49.1
";

fn geocoder() -> Geocoder {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("base.index");
    let mut builder = IndexBuilder::default();
    builder.add("base.csv".as_ref(), BASE.as_bytes()).unwrap();
    builder.write(&path).unwrap();
    Geocoder::load(path).unwrap()
}

/// Each reading has a number, a street and a building, parted by bars, and a confidence. The town is Caen.
fn parses(text: &str, readings: &[(&str, f32)]) -> Parses {
    let mut parses = Parses::default();
    for &(parts, confidence) in readings {
        let mut address = Address { confidence, ..Address::default() };
        let labelled = [NUMERO, NOM_VOIE, BATIMENT].into_iter().zip(parts.split('|'));
        for (label, part) in labelled.chain([(NOM_COMMUNE, "Caen")]).filter(|(_, part)| !part.is_empty()) {
            let start = text.find(part).unwrap();
            let end = start + part.len();
            let text = part.into();
            address.spans.push(Span {
                label: label.into(),
                text,
                start,
                end,
                byte_start: start,
                byte_end: end,
                confidence,
            });
            address.fields.insert(label.into(), part.into());
            address.normalized.insert(label.into(), normalize(label, part));
        }
        parses.push(text, &address);
    }
    parses
}

#[test]
fn the_base_chooses_among_readings() {
    let geocoder = geocoder();
    for (text, readings, expected) in [
        (
            "2 chez Luc rue Haute Caen",
            [("2|Luc rue Haute", 0.8), ("2|rue Haute", 0.1)],
            Some("14118_0003_00002"),
        ),
        (
            "lot 99 4 rue du Marche Caen",
            [("99|rue du Marche", 0.8), ("4|rue du Marche", 0.1)],
            Some("14118_0001_00004"),
        ),
        (
            "2 rue Haute Zola Caen",
            [("2|rue Haute Zola", 0.6), ("2|rue Haute", 0.4)],
            Some("14118_0003_00002"),
        ),
        // An unlikely cut, a hopeless reading, and one that needs a correction as well.
        ("2 rue Haute Zola Caen", [("2|rue Haute Zola", 0.8), ("2|rue Haute", 0.1)], None),
        ("2 chez Luc rue Haute Caen", [("2|Luc rue Haute", 0.8), ("2|rue Haute", 0.01)], None),
        ("2 chez Luc rue Marche Caen", [("2|Luc rue Marche", 0.6), ("2|rue Marche", 0.4)], None),
        // Two houses that are both there.
        ("2 4 rue du Marche Caen", [("2|rue du Marche", 0.45), ("4|rue du Marche", 0.4)], None),
    ] {
        let parses = parses(text, &readings);
        let settled = geocoder.settle(Gazetteer::built_in(), parses.get(0).unwrap(), &parses).unwrap();
        let id = settled.map(|location| location.position.unwrap().id);
        assert_eq!(id.as_deref(), expected, "{text} {readings:?}");
    }
}

#[test]
fn a_reading_may_not_drop_the_town_or_move_to_another() {
    let geocoder = geocoder();
    let text = "2 rue Haute 14000 Caen";
    let address = |fields: &[(&str, &str)], citycode: &str| {
        let fields = [(NUMERO, "2"), (NOM_VOIE, "rue haute"), (CODE_POSTAL, "14000")].iter().chain(fields);
        let fields: BTreeMap<_, _> =
            fields.map(|&(label, text)| (label.to_owned(), text.to_owned())).collect();
        Address {
            normalized: fields.clone(),
            fields,
            citycode: citycode.into(),
            confidence: 0.5,
            ..Address::default()
        }
    };
    let in_caen = address(&[(NOM_COMMUNE, "caen")], "14118");
    for (first, other, is_taken) in [
        (address(&[(NOM_COMMUNE, "xqzwk")], ""), &in_caen, true),
        (address(&[(NOM_COMMUNE, "bayeux")], "14047"), &in_caen, false),
        (address(&[(NOM_COMMUNE, "xqzwk")], ""), &address(&[], "14118"), false),
    ] {
        let mut parses = Parses::default();
        parses.push(text, &first);
        parses.push(text, other);
        let settled = geocoder.settle(Gazetteer::built_in(), parses.get(0).unwrap(), &parses).unwrap();
        assert_eq!(settled.is_some(), is_taken, "{:?}", first.fields);
    }
}

#[test]
fn the_base_says_where_a_name_ends_and_which_building_is_a_street() {
    let geocoder = geocoder();
    for (text, parts, expected) in [
        ("2 rue du Marche, Voie 3, porte B, Caen", "2|rue du Marche", Some("14118_0002_00002")),
        ("2 rue du Marche, Voie 5, Caen", "2|rue du Marche", Some("14118_0001_00002")),
        ("Residence des Pins, Caen", "||Residence des Pins", Some("14118_0004")),
        ("Residence du Pin, Caen", "||Residence du Pin", None),
        ("2 rue Basse, Residence des Pins, Caen", "2|rue Basse|Residence des Pins", None),
    ] {
        let parses = parses(text, &[(parts, 1.0)]);
        let location = geocoder.locate_parse(Gazetteer::built_in(), parses.get(0).unwrap()).unwrap();
        let id = location.position.as_ref().filter(|_| location.is_trusted()).map(|position| &*position.id);
        assert_eq!(id, expected, "{text}");
    }
}
