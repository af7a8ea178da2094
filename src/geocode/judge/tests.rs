//! The verdict on parses and candidates that are given, so that no model or index has a say. `tests/index` and
//! `tests/geocode` have whole texts.

use std::convert::Infallible;

use super::*;
use crate::country::france::normalize;
use crate::country::gazetteer::Gazetteer;
use crate::country::label::CODE_POSTAL;
use crate::geocode::candidate::Candidate;
use crate::geocode::location::Change;
use crate::geocode::official::{Kind, OfficialPlace};
use crate::parser::{Address, Parses, Span};

/// `parts` has the number, suffix, street, postcode and town, parted by bars.
fn parses(parts: &str, confidence: f32) -> Parses {
    let mut address = Address { confidence, ..Address::default() };
    let mut start = 0;
    for (label, part) in [NUMERO, REP, NOM_VOIE, CODE_POSTAL, NOM_COMMUNE].into_iter().zip(parts.split('|')) {
        let end = start + part.len();
        if !part.is_empty() {
            let (byte_start, byte_end) = (start, end);
            address.spans.push(Span {
                label: label.into(),
                text: part.into(),
                start,
                end,
                byte_start,
                byte_end,
                confidence,
            });
            address.fields.insert(label.into(), part.into());
            address.normalized.insert(label.into(), normalize(label, part));
        }
        start = end + 1;
    }
    let mut parses = Parses::default();
    parses.push(&parts.replace('|', " "), &address);
    parses
}

fn locate_parse(parses: &Parses, candidates: &[Candidate<'static>]) -> Location {
    let wanted = Wanted::new(parses.get(0).unwrap(), Gazetteer::built_in());
    let compare = |candidate: &Candidate<'static>| {
        Comparison::of_street(&wanted, &wanted.lines[0], candidate.clone(), |street, _| street)
    };
    let ranking = Ranking::new(candidates.iter().map(compare).collect());
    judge(&wanted, &[ranking], 0.7, || Ok::<_, Infallible>(Vec::new())).unwrap()
}

fn locate(parts: &str, candidates: &[Candidate<'static>]) -> Location {
    locate_parse(&parses(parts, 1.0), candidates)
}

fn reason(parts: &str, candidate: Candidate<'static>) -> Option<Reason> {
    locate(parts, &[candidate]).reason
}

fn rue_haute() -> OfficialPlace<'static> {
    OfficialPlace {
        kind: Kind::HouseNumber,
        street: "Rue Haute",
        postcode: "21200",
        town: "Beaune",
        citycode: "21054",
        ..OfficialPlace::default()
    }
}

fn house(number: u32, suffix: &'static str) -> Candidate<'static> {
    let id = format!("{number}{suffix}").into();
    Candidate { official: rue_haute(), id, number: Some(number), suffix, ..Candidate::default() }
}

fn first_house(official: OfficialPlace<'static>) -> Candidate<'static> {
    Candidate { official, ..house(1, "") }
}

#[test]
fn a_neighbour_with_a_like_name_is_another_town() {
    for (town, postcode) in
        [("Montagny-lès-Beaune", "21200"), ("Beaune-la-Ville", "21420"), ("Beaume", "21420")]
    {
        let neighbour = first_house(OfficialPlace { town, postcode, citycode: "21423", ..rue_haute() });
        assert_eq!(reason("1||rue Haute|21200|Beaune", neighbour), Some(Reason::OtherTown), "{town}");
    }
}

#[test]
fn the_exact_number_wins_and_another_is_refused() {
    let id = |parts, candidates| locate(parts, candidates).position.unwrap().id;
    let houses = [house(3, "bis"), house(3, ""), house(3, "b")];
    assert_eq!(id("3||rue Haute|21200|Beaune", &houses), "3");
    assert_eq!(id("3|B|rue Haute|21200|Beaune", &houses), "3b");
    assert_eq!(id("3|B|rue Haute|21200|Beaune", &houses[..2]), "3bis");
    assert_eq!(reason("12|ter|rue Haute||Beaune", house(12, "bis")), Some(Reason::OtherNumber));
    assert_eq!(reason("12||rue Haute||Beaune", house(2, "")), Some(Reason::OtherNumber));
}

#[test]
fn a_range_has_the_suffix_of_its_first_number() {
    let found = locate("63-65|ter|rue Haute||Beaune", &[house(63, "ter"), house(63, "")]);
    assert_eq!((found.position.unwrap().id.as_str(), found.changes), ("63", vec![]));
    let found = locate("1bis-3||rue Haute||Beaune", &[house(1, ""), house(1, "bis")]);
    assert_eq!(found.position.unwrap().id, "1bis");
}

#[test]
fn a_number_or_a_postcode_that_cannot_be_one_is_a_change() {
    let changes = |parts, candidate| locate(parts, &[candidate]).changes;
    let street =
        Candidate { number: None, ..first_house(OfficialPlace { kind: Kind::Street, ..rue_haute() }) };
    assert_eq!(changes("99999999999||rue Haute||Beaune", street), [Change::Number]);
    assert_eq!(changes("1||rue Haute|33|Beaune", house(1, "")), [Change::Postcode]);
    assert_eq!(changes("1||rue Haute|21|Beaune", house(1, "")), []);
}

#[test]
fn a_base_with_no_postcodes_changes_only_a_wrong_one() {
    let changes =
        |parts| locate(parts, &[first_house(OfficialPlace { postcode: "", ..rue_haute() })]).changes;
    assert_eq!(changes("1||rue Haute|21200|Beaune"), []);
    assert_eq!(changes("1||rue Haute|21000|Beaune"), [Change::Postcode]);
}

#[test]
fn a_street_with_no_town_is_not_trusted() {
    assert_eq!(reason("12||rue Haute||", house(12, "")), Some(Reason::NoTown));
}

#[test]
fn each_doubt_lowers_the_confidence() {
    let confidence = |parts, parse_confidence| {
        let location = locate_parse(&parses(parts, parse_confidence), &[house(12, "")]);
        location.candidates.first().or(location.position.as_ref()).unwrap().confidence
    };
    let exact = confidence("12||rue Haute|21200|Beaune", 1.0);
    assert!(exact > 0.98);
    assert!(confidence("12||rue Haute|21200|Beaune", 0.4) < exact);
    for parts in ["12||rue Huate|21200|Beaune", "12||place Haute|21200|Beaune", "12||rue Haute|21000|Beaune"]
    {
        assert!(confidence(parts, 1.0) < exact, "{parts}");
    }
}

#[test]
fn a_name_that_goes_on_is_another_street_unless_a_person_follows() {
    assert_eq!(reason("12||rue Haute Jean Dupont|21200|Beaune", house(12, "")), None);
    for street in ["rue Haute Prolongée", "rue Haute Saint Jean", "rue Haute des Tanneurs"] {
        let reason = reason(&format!("12||{street}||Beaune"), house(12, ""));
        assert_eq!(reason, Some(Reason::OtherStreet), "{street}");
    }
}

#[test]
fn the_parse_is_corrected_to_agree_with_the_place() {
    let parses = parses("12||rue Haute B|21200|Beaune", 1.0);
    let location = locate_parse(&parses, &[house(12, ""), house(12, "b")]);
    let address = location.parse(parses.get(0).unwrap()).to_address();
    assert_eq!([&address.fields[NOM_VOIE], &address.fields[REP]], ["rue Haute", "B"]);
    assert_eq!(address.query, "12b rue haute 21200 beaune");
    let spans: Vec<_> = address.spans.iter().map(|span| &*span.text).collect();
    assert_eq!(spans, ["12", "rue Haute", "B", "21200", "Beaune"]);
}

#[test]
fn neighbouring_streets_tie_unless_they_are_two_spellings_of_one() {
    let named = |street: &'static str| Candidate {
        id: street.into(),
        ..first_house(OfficialPlace { street, ..rue_haute() })
    };
    let reason = |asked, streets: [_; 2]| locate(asked, &streets.map(named)).reason;
    assert_eq!(reason("1||ch Haut||Beaune", ["Chemin Haut", "Chaussée Haut"]), Some(Reason::Tie));
    assert_eq!(reason("1||rue Saint-Jean||Beaune", ["Rue Saint-Jean", "Rue St Jean"]), None);
}

#[test]
fn a_remark_in_an_official_name_need_not_be_written() {
    assert_eq!(
        reason(
            "1||rue Haute|21200|Beaune",
            first_house(OfficialPlace { street: "Rue Haute (RD2)", ..rue_haute() })
        ),
        None
    );
}

#[test]
fn corsica_and_the_codes_in_977_and_978_are_in_their_departments() {
    let at =
        |postcode, town, citycode| first_house(OfficialPlace { postcode, town, citycode, ..rue_haute() });
    assert_eq!(reason("1||rue Haute|20999|Bastia", at("", "Bastia", "2B033")), None);
    assert_eq!(reason("1||rue Haute|97899|Saint-Paul", at("97460", "Saint-Paul", "97415")), None);
    let island = at("97150", "Saint-Martin", "97801");
    assert_eq!(reason("1||rue Haute|97150|Saint-Martin", island.clone()), None);
    assert_eq!(reason("1||rue Haute|97899|Saint-Martin", island), Some(Reason::OtherDepartment));
}
