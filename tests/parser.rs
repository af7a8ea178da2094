//! The library with its built-in model.

mod common;

use std::sync::LazyLock;

use facteur::internal::encoder::cpu;
use facteur::internal::training::LabelledRow;
use facteur::{
    Address, Cell, CellKind, Citycode, Country, Input, Model, ParseError, Parser, Parses, Span, TextError,
};
use proptest::collection::vec;
use proptest::prelude::*;
use unicode_normalization::UnicodeNormalization;

static PARSER: LazyLock<Parser> = LazyLock::new(|| Parser::new(&Model::small().unwrap()).unwrap());

fn rows() -> Vec<LabelledRow> {
    common::fixture_rows("labelled.jsonl")
}

#[test]
fn text_with_no_french_address_gives_no_query() {
    for text in [
        "221 Baker Street, London NW1 6XE",
        "Rue Neuve 12, 1000 Bruxelles, Belgique",
        "merci de rappeler demain",
    ] {
        assert_eq!(PARSER.parse(text).unwrap().query, "", "{text}");
    }
}

#[test]
fn case_and_accents_change_nothing() {
    let essence = |text: &str| {
        let Address { tokens, normalized, confidence, .. } = PARSER.parse(text).unwrap();
        (tokens.into_iter().map(|token| token.tag).collect::<Vec<_>>(), normalized, confidence)
    };
    for LabelledRow { text, .. } in rows() {
        let unaccented = text.nfd().filter(|c| !('\u{300}'..='\u{36f}').contains(c)).collect();
        for variant in [text.to_uppercase(), text.to_lowercase(), text.nfd().collect(), unaccented] {
            assert_eq!(essence(&variant), essence(&text), "{variant:?}");
        }
    }
}

#[test]
fn offsets_count_code_points_and_bytes_of_the_text_as_sent() {
    let address = PARSER.parse("🏠\0 4 alle\u{301}e du Pre\u{301}\r\n94000 Créteil").unwrap();
    let offsets: Vec<_> =
        address.spans.iter().map(|span| [span.start, span.end, span.byte_start, span.byte_end]).collect();
    assert_eq!(offsets, [[3, 4, 6, 7], [5, 19, 8, 24], [21, 26, 26, 31], [27, 34, 32, 40]]);
}

#[test]
fn empty_text_gives_an_empty_address() {
    for text in ["", " \r\n\0"] {
        let address = PARSER.parse(text).unwrap();
        assert!(address.tokens.is_empty() && address.fields.is_empty() && address.query.is_empty());
    }
}

#[test]
fn an_address_is_found_at_the_end_of_a_long_text() {
    let text = "Merci de laisser le colis à l'accueil. ".repeat(24) + "4 rue des Lilas 29200 Brest";
    assert_eq!(PARSER.parse(&text).unwrap().query, "4 rue des lilas 29200 brest");
}

#[test]
fn texts_are_accepted_up_to_the_limits_and_refused_past_them() {
    assert!(PARSER.parse(&"été ".repeat(250)).is_ok());
    assert_eq!(PARSER.parse(&("été ".repeat(250) + "é")), Err(TextError::TooManyCharacters.into()));
    assert!(PARSER.parse(&",".repeat(510)).is_ok());
    assert_eq!(
        PARSER.parse(&",".repeat(511)),
        Err(TextError::TooManyTokens { tokens: 513, limit: 512 }.into())
    );
}

#[test]
fn a_batch_gives_each_text_the_answer_it_gets_alone() {
    let texts =
        rows().into_iter().map(|row| row.text).chain(["x".repeat(1001), ",".repeat(511), String::new()]);
    let texts: Vec<_> = texts.cycle().take(300).collect();
    assert_eq!(PARSER.parse_batch(&texts), texts.iter().map(|text| PARSER.parse(text)).collect::<Vec<_>>());
}

#[test]
fn a_model_that_overflows_gives_an_error_and_no_guess() {
    let model = Model::small().unwrap();
    let mut weights = model.weights().clone();
    weights.embedding_norm.gain.fill(f32::MAX);
    let parser = Parser::with_encoder(&model, cpu::fastest(&weights)).unwrap();
    assert_eq!(parser.parse("Brest"), Err(ParseError::Overflow));
}

#[test]
fn the_suffix_of_a_ranges_last_number_stays_out_of_the_query() {
    assert_eq!(PARSER.parse("63-65ter rue Lecourbe Paris").unwrap().query, "63 rue lecourbe paris");
    assert_eq!(PARSER.parse("65ter rue Lecourbe Paris").unwrap().query, "65ter rue lecourbe paris");
}

#[test]
fn a_country_that_the_caller_gives_is_kept() {
    let input = Input { country: Country::from_code("be"), ..Input::from("12 rue de Nimy, 7000 Mons") };
    let address = PARSER.parse_input(input).unwrap();
    assert_eq!((address.country, address.abroad, address.citycode), (input.country, true, None));
    assert_eq!([&address.normalized["code_postal"], &address.query], ["7000", ""]);
}

/// A row whose columns are lines, but for a last one, two or three: postcode, town and country.
fn parse_row(lines: &[&str], last: &[&str]) -> Address {
    let kinds = [CellKind::Postcode, CellKind::Town, CellKind::Country];
    let columns = lines.iter().map(|line| (line, CellKind::Line)).chain(last.iter().zip(kinds));
    let mut text = String::new();
    let mut cells = Vec::new();
    for (value, kind) in columns {
        cells.push(Cell { bytes: text.len()..text.len() + value.len(), kind });
        text += &format!("{value}\n");
    }
    PARSER.parse_input(Input { text: &text, cells: &cells, country: None }).unwrap()
}

#[test]
fn a_house_number_is_in_its_streets_cell_or_in_one_of_its_own() {
    for (lines, query) in [
        (["Century 21", "Rue Lecourbe"], "rue lecourbe 75015 paris"),
        (["Rue Lecourbe", "3 étage"], "rue lecourbe 75015 paris"),
        (["Appartement", "12 rue Lecourbe"], "12 rue lecourbe 75015 paris"),
        (["12 bis", "rue Lecourbe"], "12bis rue lecourbe 75015 paris"),
    ] {
        assert_eq!(parse_row(&lines, &["75015", "Paris"]).query, query);
    }
}

#[test]
fn a_placeholder_in_a_country_cell_is_no_country() {
    for country in ["N/C", "n.c.", "#REF!", "Non renseigné"] {
        let address = parse_row(&["12 rue Lecourbe"], &["75015", "Paris", country]);
        assert_eq!(address.query, "12 rue lecourbe 75015 paris", "{country}");
    }
}

#[test]
fn a_street_with_no_number_does_not_take_another_streets() {
    for first in ["rue Haute", "boulevard Voltaire", "place de la Gare", "avenue Victor Hugo"] {
        for link in ["/", "et", "-", "angle"] {
            let address = PARSER.parse(&format!("{first} {link} 12 avenue Foch 69006 Lyon")).unwrap();
            assert_eq!(address.query, "12 avenue foch 69006 lyon", "{first} {link}");
        }
    }
}

#[test]
fn a_number_after_its_street_does_not_go_to_the_next() {
    let address = PARSER.parse("avenue Foch n°12 / rue Haute 69006 Lyon").unwrap();
    assert_eq!(address.query, "12 avenue foch 69006 lyon");
}

#[test]
fn text_outside_the_listed_cells_is_read_as_a_line() {
    let cells = [Cell { bytes: 21..26, kind: CellKind::Postcode }];
    let address =
        PARSER.parse_input(Input { cells: &cells, ..Input::from("12 rue Saint-Jacques\n29200\nBrest") });
    assert_eq!(address.unwrap().query, "12 rue saint jacques 29200 brest");
}

#[test]
fn two_addresses_in_a_text_are_not_mixed_into_a_third() {
    let streets = ["2 rue victor hugo", "25bis avenue foch", "1 rue basse", "12 boulevard voltaire"];
    let mut with_both = 0;
    for first in streets {
        for second in streets.into_iter().filter(|&second| second != first) {
            let address = PARSER.parse(&format!("{first} / {second} 69002 Lyon")).unwrap();
            let count = |label| address.spans.iter().filter(|span| span.label == label).count();
            if count("numero") == 2 && count("nom_voie") == 2 {
                with_both += 1;
                let street = address.query.trim_end_matches(" 69002 lyon");
                assert!([first, second].contains(&street), "{first} / {second}: {street}");
            }
        }
    }
    assert!(with_both > 0);
}

#[test]
fn a_street_keeps_its_own_town_in_a_text_with_two_addresses() {
    let addresses = [
        "4 allee des lilas 29200 brest",
        "1 rue haute 14000 caen",
        "3 rue bayard 31000 toulouse",
        "12 rue lecourbe paris",
    ];
    for first in addresses {
        for second in addresses.into_iter().filter(|&second| second != first) {
            let query = PARSER.parse(&format!("{first} / {second}")).unwrap().query;
            let is_from = |address: &str| query.split(' ').all(|word| address.contains(word));
            assert!(
                query.contains(' ') && (is_from(first) || is_from(second)),
                "{first} / {second}: {query}"
            );
        }
    }
}

#[test]
fn libpostals_components_hold_the_chosen_number_and_every_repeatable_span() {
    let text = "12 1 A B";
    let mut address = Address::default();
    for (label, start, end) in [("numero", 0, 2), ("numero", 3, 4), ("batiment", 5, 6), ("batiment", 7, 8)] {
        address.spans.push(Span {
            label: label.into(),
            text: text[start..end].into(),
            start,
            end,
            byte_start: start,
            byte_end: end,
            confidence: 1.0,
        });
    }
    address.fields = [("numero".into(), "1".into()), ("batiment".into(), "A, B".into())].into();
    let mut parses = Parses::default();
    parses.push(text, &address);
    let components = facteur::postal::components(parses.get(0).unwrap());
    assert_eq!(components, [("1".into(), "house_number"), ("a b".into(), "house")]);
}

#[test]
fn a_postcode_or_town_cell_is_that_field() {
    let address = parse_row(&["4 rue Haute, 60500 Chantilly"], &["32000", "Rue"]);
    assert_eq!([&address.fields["code_postal"], &address.fields["nom_commune"]], ["32000", "Rue"]);
    assert_eq!(parse_row(&[], &["", "Xqzwk-les-Bains"]).fields["nom_commune"], "Xqzwk-les-Bains");
    for last in [["38860", "Les Deux Alpes"], ["14170", "ST PIERRE EN AUGE"], ["02130", "Fère en Tardenois"]]
    {
        assert_eq!(parse_row(&["Mairie"], &last).fields["nom_commune"], last[1]);
    }
    assert_eq!(parse_row(&[], &["75015", "PARIS 15"]).fields["nom_commune"], "PARIS");
    assert_eq!(parse_row(&[], &["F-14076", "Caen Cedex 5"]).citycode, Citycode::new("14118"));
}

#[test]
fn a_country_cell_says_whether_the_row_is_abroad() {
    for (cell, country, abroad) in [
        ("Suisse", "CH", true),
        ("Canada", "", true),
        ("FRANCE (métropole)", "FR", false),
        ("La Réunion", "FR", false),
        ("99100", "FR", false),
        ("fr_FR", "FR", false),
    ] {
        let address = parse_row(&["4 rue Haute"], &["3000", "Berne", cell]);
        assert_eq!(
            (address.country, address.abroad, address.query.is_empty()),
            (Country::from_code(country), abroad, abroad)
        );
    }
    assert!(!parse_row(&["4 rue Haute"], &["29200", "Brest", "N/A"]).abroad);
}

#[test]
fn an_address_in_an_unknown_country_gets_its_fields_and_no_french_forms() {
    for postcode in ["7300", "NW10 6XE"] {
        let address = parse_row(&["12 bd St-Michel"], &[postcode, "St-Albans", "Royaume-Uni"]);
        assert_eq!(
            (address.abroad, address.country, address.citycode, &*address.query),
            (true, None, None, "")
        );
        assert_eq!(address.fields["code_postal"], postcode);
        assert_eq!(address.normalized["code_postal"], postcode.to_lowercase());
        assert_eq!(address.normalized["nom_commune"], "st albans");
    }
}

#[test]
fn a_corsican_department_beside_its_town_is_no_number_suffix_or_arrondissement() {
    for (text, query) in [
        ("12 rue Fesch 20000 Ajaccio 2a", "12 rue fesch 20000 ajaccio"),
        ("4 rue Fesch, 2A - Sartène", "4 rue fesch sartene"),
        ("route de Calvi, 2B, Calenzana", "route de calvi calenzana"),
        ("2A rue Fesch Ajaccio", "2a rue fesch ajaccio"),
        ("Ajaccio, 2A rue Fesch", "2a rue fesch ajaccio"),
    ] {
        let address = PARSER.parse(text).unwrap();
        assert_eq!((&*address.query, address.fields.get("arrondissement")), (query, None), "{text}");
    }
}

fn awkward_text() -> impl Strategy<Value = String> {
    let part = prop_oneof![
        "12|rue |de la |Paix|75002|75 002| Paris|St-|bp |\"",
        "[ \r\n\t\0,'()½ßİœ℀\u{301}\u{ad}\u{200d}\u{fe0f}🏠-]|<s>|</s>",
        any::<char>().prop_map(String::from),
    ];
    vec(part, 0..30).prop_map(|parts| parts.concat())
}

/// A longer run is `PROPTEST_CASES=1000000 cargo test --release --test parser`.
fn cases() -> u32 {
    std::env::var("PROPTEST_CASES").map_or(1000, |cases| cases.parse().unwrap())
}

#[test]
fn a_stated_citycode_names_the_commune_and_is_no_part_of_the_text() {
    let text = "2 avenue de la Gare\n05006";
    let cells = [Cell { bytes: 20..25, kind: CellKind::Citycode }];
    let input = Input { cells: &cells, ..text.into() };
    let mut parses = Parses::default();
    PARSER.parse_into([input], &mut parses).unwrap();
    // As an answer from a server is added.
    parses.push(input, &PARSER.parse_input(input).unwrap());
    for parse in parses.iter().map(Result::unwrap) {
        assert_eq!(
            [parse.text(), parse.query(), parse.citycode().unwrap().as_str()],
            [&text[..19], "2 avenue de la gare", "05006"]
        );
    }
}

proptest! {
    #![proptest_config(common::seeded(cases()))]

    #[test]
    fn json_from_a_batch_is_that_of_the_address(text in awkward_text()) {
        let mut parses = Parses::default();
        PARSER.parse_into([&text], &mut parses).unwrap();
        let address = parses.get(0).unwrap().to_address();
        parses.push(&text, &address);
        for parse in parses.iter() {
            let mut json = b"{".to_vec();
            parse.unwrap().write_json_members(&mut json);
            prop_assert_eq!(String::from_utf8(json).unwrap() + "}", serde_json::to_string(&address).unwrap());
        }
        let mut read_back: Address = serde_json::from_str(&serde_json::to_string(&address).unwrap()).unwrap();
        read_back.tokens.clone_from(&address.tokens);
        prop_assert_eq!(read_back, address);
    }

    #[test]
    fn no_text_changes_the_answer_of_its_neighbours(texts in vec(awkward_text(), 0..4)) {
        prop_assert_eq!(PARSER.parse_batch(&texts), texts.iter().map(|text| PARSER.parse(text)).collect::<Vec<_>>());
    }

    #[test]
    fn cells_that_lie_anywhere_cause_no_panic(text in awkward_text(), bounds in vec((0..60_usize, 0..60_usize, 0..6_usize), 0..5)) {
        let kinds = [CellKind::Line, CellKind::Postcode, CellKind::Town, CellKind::Department, CellKind::Country, CellKind::Citycode];
        let cells: Vec<_> = bounds.into_iter().map(|(start, end, kind)| Cell { bytes: start..end, kind: kinds[kind] }).collect();
        let address = PARSER.parse_input(Input { text: &text, cells: &cells, country: None }).unwrap();
        prop_assert!((0.0..=1.0).contains(&address.confidence));
    }

    #[test]
    fn any_text_gives_valid_tags_and_spans_that_point_into_it(text in awkward_text()) {
        let address = PARSER.parse(&text).unwrap();
        let characters: Vec<char> = text.chars().collect();
        let mut previous_end = 0;
        let mut previous_tag = "O";
        let mut tagged_spans = Vec::new();
        for token in &address.tokens {
            prop_assert!(previous_end <= token.start && token.start < token.end && token.end <= characters.len());
            match token.tag.split_once('-') {
                Some(("B", label)) => tagged_spans.push((label, token.start, token.end)),
                Some(("I", label)) => {
                    prop_assert_eq!(previous_tag.get(2..), Some(label));
                    tagged_spans.last_mut().unwrap().2 = token.end;
                }
                _ => prop_assert_eq!(&token.tag, "O"),
            }
            (previous_end, previous_tag) = (token.end, &token.tag);
        }
        let spans: Vec<_> = address.spans.iter().map(|span| (span.label.as_str(), span.start, span.end)).collect();
        prop_assert_eq!(spans, tagged_spans);
        for span in &address.spans {
            prop_assert_eq!(&span.text, &String::from_iter(&characters[span.start..span.end]));
            prop_assert_eq!(&span.text, &text[span.byte_start..span.byte_end]);
            prop_assert!((0.0..=1.0).contains(&span.confidence));
        }
        prop_assert!((0.0..=1.0).contains(&address.confidence));
    }
}
