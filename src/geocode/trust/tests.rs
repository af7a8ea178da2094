//! The rules on fields that are given, so that no model has a say. `tests/geocode` has whole texts.

use super::*;
use crate::country::france::normalize;
use crate::country::gazetteer::Gazetteer;
use crate::country::label::{CODE_POSTAL, NOM_COMMUNE, NOM_VOIE, NUMERO, REP};
use crate::geocode::Change;
use crate::parser::{Address, Parses};

/// `fields` has the number, suffix, street, postcode and town, parted by bars.
fn locate(fields: &str, confidence: f32, candidates: &[Candidate], real_words: &[&str]) -> Location {
    let labelled = [NUMERO, REP, NOM_VOIE, CODE_POSTAL, NOM_COMMUNE].into_iter().zip(fields.split('|'));
    let labelled = labelled.filter(|(_, text)| !text.is_empty());
    let address = Address {
        tokens: Vec::new(),
        spans: Vec::new(),
        fields: labelled.clone().map(|(label, text)| (label.into(), text.into())).collect(),
        normalized: labelled.map(|(label, text)| (label.into(), normalize(label, text))).collect(),
        query: String::new(),
        confidence,
        citycode: String::new(),
        country: String::new(),
        abroad: false,
    };
    let mut parses = Parses::default();
    parses.push(fields, &address);
    let wanted = Wanted::new(parses.get(0).unwrap(), Gazetteer::built_in());
    judge(&wanted, candidates, 0.7, |word| real_words.contains(&word))
}

fn reason(fields: &str, candidate: Candidate) -> Option<Reason> {
    locate(fields, 1.0, &[candidate], &[]).reason
}

fn house(number: u32, suffix: &'static str) -> Candidate<'static> {
    Candidate {
        id: format!("{number}{suffix}").into(),
        kind: Kind::HouseNumber,
        score: 0.9,
        number: Some(number),
        suffix,
        street: "Rue Haute",
        postcode: "21200",
        town: "Beaune",
        citycode: "21054",
        ..Candidate::default()
    }
}

#[test]
fn a_neighbour_with_a_like_name_is_another_town() {
    for (town, postcode) in
        [("Montagny-lès-Beaune", "21200"), ("Beaune-la-Ville", "21420"), ("Beaume", "21420")]
    {
        let neighbour = Candidate { town, postcode, citycode: "21423", ..house(3, "") };
        assert_eq!(reason("3||rue Haute|21200|Beaune", neighbour), Some(Reason::OtherTown), "{town}");
    }
}

#[test]
fn the_exact_number_wins_and_another_is_refused() {
    let found = locate("3||rue Haute|21200|Beaune", 1.0, &[house(3, "bis"), house(3, "")], &[]);
    assert_eq!(found.position.unwrap().id, "3");
    assert_eq!(reason("12|B|rue Haute||Beaune", house(12, "bis")), None);
    assert_eq!(reason("12|ter|rue Haute||Beaune", house(12, "bis")), Some(Reason::OtherNumber));
    assert_eq!(reason("12||rue Haute||Beaune", house(2, "")), Some(Reason::OtherNumber));
}

#[test]
fn the_suffix_of_a_ranges_last_number_is_not_the_firsts() {
    let found = locate("63-65|ter|rue Haute||Beaune", 1.0, &[house(63, "ter"), house(63, "")], &[]);
    assert_eq!((found.position.unwrap().id.as_str(), found.changes), ("63", vec![]));
}

#[test]
fn the_suffix_of_a_ranges_first_number_is_kept() {
    let found = locate("1bis-3||rue Haute||Beaune", 1.0, &[house(1, ""), house(1, "bis")], &[]);
    assert_eq!(found.position.unwrap().id, "1bis");
}

#[test]
fn a_number_or_a_postcode_that_cannot_be_one_is_a_change() {
    let changes = |fields, candidate| locate(fields, 1.0, &[candidate], &[]).changes;
    let street = Candidate { kind: Kind::Street, number: None, ..house(1, "") };
    assert_eq!(changes("99999999999||rue Haute||Beaune", street), [Change::Number]);
    assert_eq!(changes("1||rue Haute|33|Beaune", house(1, "")), [Change::Postcode]);
    assert_eq!(changes("1||rue Haute|21|Beaune", house(1, "")), []);
}

#[test]
fn a_high_score_does_not_excuse_a_missing_town_or_an_unsure_parse() {
    assert_eq!(reason("12||rue Haute||", house(12, "")), Some(Reason::NoTown));
    let with_confidence =
        |confidence| locate("12||rue Haute||Beaune", confidence, &[house(12, "")], &[]).reason;
    assert_eq!([0.45, 0.55].map(with_confidence), [Some(Reason::UnsureParse), None]);
}

#[test]
fn a_real_word_is_no_typo() {
    let with_words = |words| locate("12||rue Hauge||Beaune", 1.0, &[house(12, "")], words);
    assert_eq!((with_words(&[]).reason, with_words(&[]).changes), (None, vec![Change::Street]));
    assert_eq!(
        (with_words(&["hauge"]).reason, with_words(&["hauge"]).position),
        (Some(Reason::OtherStreet), None)
    );
}

#[test]
fn a_name_that_goes_on_is_another_street_unless_a_person_follows() {
    assert_eq!(reason("12||rue Haute Jean Dupont||Beaune", house(12, "")), None);
    for street in ["rue Haute Prolongée", "rue Haute Saint Jean", "rue Haute des Tanneurs"] {
        assert_eq!(
            reason(&format!("12||{street}||Beaune"), house(12, "")),
            Some(Reason::OtherStreet),
            "{street}"
        );
    }
}

#[test]
fn neighbouring_streets_tie_unless_they_are_two_spellings_of_one() {
    let named = |street: &'static str| Candidate { id: street.into(), street, ..house(1, "") };
    let reason = |asked, streets: [_; 2]| locate(asked, 1.0, &streets.map(named), &[]).reason;
    assert_eq!(reason("1||ch Haut||Beaune", ["Chemin Haut", "Chaussée Haut"]), Some(Reason::Tie));
    assert_eq!(reason("1||rue Saint-Jean||Beaune", ["Rue Saint-Jean", "Rue St Jean"]), None);
}

#[test]
fn a_remark_in_an_official_name_need_not_be_written() {
    assert_eq!(reason("1||rue Haute||Beaune", Candidate { street: "Rue Haute (RD2)", ..house(1, "") }), None);
}

#[test]
fn corsica_and_the_codes_in_977_and_978_are_in_their_departments() {
    let at = |postcode, town, citycode| Candidate { postcode, town, citycode, ..house(1, "") };
    assert_eq!(reason("1||rue Haute|20999|Bastia", at("", "Bastia", "2B033")), None);
    assert_eq!(reason("1||rue Haute|97899|Saint-Paul", at("97460", "Saint-Paul", "97415")), None);
    let island = at("97150", "Saint-Martin", "97801");
    assert_eq!(reason("1||rue Haute|97150|Saint-Martin", island.clone()), None);
    assert_eq!(reason("1||rue Haute|97899|Saint-Martin", island), Some(Reason::OtherDepartment));
}
