use std::sync::LazyLock;

use facteur::geocode::{Coordinates, Filters, Geocoder, Kind, SuggestOptions};
use proptest::prelude::*;

use crate::common::seeded;
use crate::{BASE, geocoder};

static GEOCODER: LazyLock<Geocoder> = LazyLock::new(|| geocoder(BASE));

fn ids(geocoder: &Geocoder, text: &str, options: &SuggestOptions) -> Vec<String> {
    geocoder.suggest(text, options).unwrap().features.iter().map(|feature| feature.id()).collect()
}

fn with(filters: Filters) -> SuggestOptions {
    SuggestOptions { filters, ..Default::default() }
}

#[test]
fn the_place_being_typed_comes_first() {
    let cases = [
        ("2 rue des till", "14118_0010_00002"),
        ("2b r des tilleuls ca", "14118_0010_00002_bis"),
        ("4 rue des tilleuls", "14118_0010_00004_b"),
        ("99 rue des tilleuls", "14118_0010"),
        ("tille", "14118_0010"),
        ("rue des tileuls", "14118_0010"),
        ("5 av vitcor hu", "14118_0020_00005"),
        ("12 bd du mal lecl", "14118_0030_00012"),
        ("9 rue du 8 mai", "14118_0070_00009"),
        ("9 rue du huit mai", "14118_0070_00009"),
        ("7 place de la ga", "14118_0060_00007"),
        ("7 rue de la ga", "14118_0050_00007"),
        ("caen avenue hugo", "14118_0020"),
        ("Mme Martin, 41 rue des Tours 92400 Courbevoie France", "92026_0010_00041"),
        ("3 impasse des lilas 75011", "75111_0010_00003"),
        ("3 impasse des lilas paris 15e", "75115_0020_00003"),
        ("3 rue de l'eglise mara", "49331_0020_00003"),
        ("3 rue de l'eglise avi", "49331_0010_00003"),
        ("4 rue de la liberte st denis 974", "97411_0010_00004"),
        ("301 promenade des palm", "06088_0010_00301"),
        ("les quatre v", "35047_0030"),
        ("herouville st cl", "14327"),
        ("courbevio", "92026"),
        ("par", "75056"),
        ("3517", "35047"),
    ];
    let first = |text| ids(&GEOCODER, text, &Default::default()).into_iter().next().unwrap_or_default();
    let wrong: Vec<_> =
        cases.iter().filter(|(text, id)| first(text) != *id).map(|(text, _)| (text, first(text))).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
    for text in ["", " - ", "xqzwk", "12 rue xqzwk"] {
        assert_eq!(first(text), "", "{text}");
    }
}

#[test]
fn a_street_with_two_ids_is_suggested_once() {
    let geocoder =
        geocoder(&format!("{BASE}14118_0011_00009;9;;Rue des Tilleuls;14000;14118;Caen;;;-0.3;49.1;;\n"));
    assert_eq!(ids(&geocoder, "rue des till", &Default::default()), ["14118_0010"]);
    assert_eq!(ids(&geocoder, "9 rue des till", &Default::default())[0], "14118_0011_00009");
}

#[test]
fn only_a_last_word_with_no_space_after_it_is_completed() {
    assert!(ids(&GEOCODER, "till ", &Default::default()).is_empty());
    assert!(ids(&GEOCODER, "till", &SuggestOptions { autocomplete: false, ..Default::default() }).is_empty());
}

#[test]
fn filters_leave_out_other_places() {
    let list = |value: &str| vec![value.to_owned()];
    let none = Filters::default;
    for (text, filters, expected) in [
        ("impasse des lil", Filters { postcodes: list("75011"), ..none() }, &["75111_0010"][..]),
        ("impasse des lil", Filters { citycodes: list("75056"), ..none() }, &["75111_0010", "75115_0020"]),
        ("impasse des lil", Filters { citycodes: list("14118"), ..none() }, &[]),
        ("liberte", Filters { departments: list("974"), ..none() }, &["97411_0010"]),
        (
            "liberte",
            Filters { departments: list("93"), towns: list("SAINT DENIS"), ..none() },
            &["93066_0010"],
        ),
        ("1 promenade des palm", Filters { postcodes: list("06200"), ..none() }, &["06088_0010"]),
        ("2 rue des till", Filters { kinds: vec![Kind::Street], ..none() }, &["14118_0010"]),
        ("3 rue des till", Filters { kinds: vec![Kind::HouseNumber], ..none() }, &[]),
        ("caen", Filters { kinds: vec![Kind::Municipality], ..none() }, &["14118"]),
    ] {
        assert_eq!(ids(&GEOCODER, text, &with(filters.clone())), expected, "{text} {filters:?}");
    }
}

/// 900 towns in a row, each with a Rue de la Gare. The first three are the largest.
fn many_towns() -> Geocoder {
    let mut csv = "id;numero;nom_voie;code_postal;code_insee;nom_commune;lon;lat\n".to_owned();
    for town in 0..900 {
        let (code, lon) = (28_999 - town, f64::from(town) / 100.0);
        for number in 1..=(4 - town).max(1) {
            csv += &format!("{code}_0001_{number:05};{number};Rue de la Gare;{code};{code};Ville;{lon};48\n");
        }
    }
    geocoder(&csv)
}

#[test]
fn large_towns_and_near_places_come_first_even_when_steps_run_short() {
    let geocoder = many_towns();
    for (max_steps, is_complete) in [(400_000, true), (8_000, false)] {
        for text in ["rue de la gare", "rue", "g"] {
            let options = SuggestOptions { limit: 3, max_steps, ..Default::default() };
            assert_eq!(geocoder.suggest(text, &options).unwrap().is_complete, is_complete, "{text}");
            assert_eq!(ids(&geocoder, text, &options), ["28999_0001", "28998_0001", "28997_0001"]);
            let near = SuggestOptions { near: Coordinates::new(48.0, 8.5), ..options.clone() };
            assert_eq!(ids(&geocoder, text, &near)[0], "28149_0001");
            let filters = Filters { postcodes: vec!["28120".into()], ..Default::default() };
            assert_eq!(ids(&geocoder, text, &SuggestOptions { filters, ..options }), ["28120_0001"]);
        }
    }
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn any_text_stays_within_its_steps_and_its_limit(
        text in "(rue |de |la |12 |bis |[a-z]{1,8} ?|[0-9]{1,12} ?|\\PC){0,30}",
        limit in 0..200usize,
        max_steps in prop_oneof![0..3_000usize, 0..400_000usize, Just(usize::MAX)],
    ) {
        let found = GEOCODER.suggest(&text, &SuggestOptions { limit, max_steps, ..Default::default() }).unwrap();
        prop_assert!(found.steps <= max_steps && found.features.len() <= limit);
        prop_assert!(found.features.is_sorted_by(|a, b| a.score >= b.score));
        prop_assert!(found.features.iter().all(|feature| (0.0..=1.0).contains(&feature.score)));
    }
}
