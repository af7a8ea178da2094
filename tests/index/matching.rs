use std::sync::LazyLock;

use facteur::geocode::{Geocoder, Kind};
use proptest::prelude::*;
use serde_json::Value;

use crate::common::{Folder, json_lines, seeded};
use crate::{BASE, PARSER, assert_verdicts, geocoder, index_bytes, locate};

static GEOCODER: LazyLock<Geocoder> = LazyLock::new(|| geocoder(BASE));

#[test]
fn every_address_of_the_base_is_found_at_its_position() {
    for line in BASE.lines().skip(1).filter(|line| !line.contains("99999")) {
        let [id, number, suffix, street, postcode, _, town, _, former, lon, lat, ..] =
            line.split(';').collect::<Vec<_>>()[..]
        else {
            panic!("{line}");
        };
        let town = if former.is_empty() { town } else { former };
        let location = locate(&GEOCODER, &format!("{number}{suffix} {street}, {postcode} {town}"));
        assert!(location.is_trusted(), "{line}: {location:?}");
        let position = location.position.unwrap();
        assert_eq!([position.id, position.street, position.postcode], [id, street, postcode]);
        assert_eq!(
            [position.lon, position.lat, position.score],
            [lon.parse().unwrap(), lat.parse().unwrap(), 1.0]
        );
    }
}

#[test]
fn a_street_is_found_however_it_is_written() {
    assert_verdicts(
        &GEOCODER,
        &[
            ("1 rue des Tileuls 14000 Caen", "14118_0010_00001"),
            ("1 rue des Tillueuls 14000 Caen", "14118_0010_00001"),
            ("1 rue des Tilluels 14000 Caen", "14118_0010_00001"),
            ("7 rue de la Grae 14000 Caen", "14118_0050_00007"),
            ("1 rue Tilleuls 14000 Caen", "14118_0010_00001"),
            ("3 rue Philippe Rousso 14000 Caen", "14118_0040_00003"),
            ("12 bd du Mal Leclerc 14000 Caen", "14118_0030_00012"),
            ("12 boulevard Leclerc 14000 Caen", "14118_0030_00012"),
            ("5 avenue Hugo 14000 Caen", "14118_0020_00005"),
            ("5 av V. Hugo 14000 Caen", "14118_0020_00005"),
            ("5 Victor Hugo 14000 Caen", "14118_0020_00005"),
            ("5 aveue Victor Hugo 14000 Caen", "14118_0020_00005"),
            ("7 place de la Gare 14000 Caen", "14118_0060_00007"),
        ],
    );
}

#[test]
fn a_town_is_found_however_it_is_written() {
    assert_verdicts(
        &GEOCODER,
        &[
            ("6 rue des Potiers 14200", "14327_0010_00006"),
            ("6 rue des Potiers Herouville St Clair", "14327_0010_00006"),
            ("6 rue des Potiers 14000 Hérouville-Saint-Clair", "14327_0010_00006"),
            ("6 rue des Potiers 14200 Hérouville", "14327_0010_00006"),
            ("41 rue des Tours 92400 Courbevoi", "92026_0010_00041"),
            ("41 rue des Tours, Courbevoiie", "92026_0010_00041"),
            ("20 cours des Fontaines, Aix-Provence", "13001_0010_00020"),
            ("20 cours des Fontaines 13100 Aix", "13001_0010_00020"),
            ("1 rue des Tilleuls 14076 Caen Cedex 5", "14118_0010_00001"),
            ("41 rue des Tours 92925 Paris La Défense Cedex", "92026_0010_00041"),
            ("12 rue des Amandiers Bleus Paris", "75115_0010_00012"),
            ("12 rue des Amandiers Bleus 75011 Paris", "75115_0010_00012"),
        ],
    );
}

#[test]
fn twins_tie_unless_the_text_tells_them_apart() {
    assert_verdicts(
        &GEOCODER,
        &[
            ("4 rue de la Liberté Saint-Denis", "tie"),
            ("4 rue de la Liberté 97400 Saint-Denis", "97411_0010_00004"),
            ("8 rue des Tanneurs Saint-Denis", "93066_0020_00008"),
            ("7 avenue de la Gare 14000 Caen", "other_street"),
            ("3 impasse des Lilas Paris", "tie"),
            ("3 impasse des Lilas Paris 11e", "75111_0010_00003"),
            ("3 rue de l'Église 49500 Segré-en-Anjou Bleu", "tie"),
            ("3 rue de l'Église 49500 Marans", "49331_0020_00003"),
        ],
    );
}

#[test]
fn a_number_is_the_exact_one_or_the_bare_one_or_the_street() {
    assert_verdicts(
        &GEOCODER,
        &[
            ("2 rue des Tilleuls Caen", "14118_0010_00002"),
            ("2 B rue des Tilleuls Caen", "14118_0010_00002_bis"),
            ("2 ter rue des Tilleuls Caen", "14118_0010_00002_ter"),
            ("2 quater rue des Tilleuls Caen", "14118_0010_00002"),
            ("4 bis rue des Tilleuls Caen", "14118_0010_00004_b"),
            ("4 ter rue des Tilleuls Caen", "14118_0010"),
            ("3 rue des Tilleuls Caen", "14118_0010"),
            ("2 rue des Tilleuls, bis, 14000 Caen", "14118_0010_00002_bis"),
            ("2 rue des Tilleuls, ter.dupont@example.org, 14000 Caen", "14118_0010_00002"),
        ],
    );
}

#[test]
fn a_street_with_two_postcodes_is_one_street() {
    assert_verdicts(
        &GEOCODER,
        &[
            ("promenade des Palmiers Nice", "06088_0010"),
            ("301 promenade des Palmiers 06000 Nice", "06088_0010_00301"),
        ],
    );
    assert_eq!(locate(&GEOCODER, "promenade des Palmiers 06200 Nice").position.unwrap().postcode, "06200");
}

#[test]
fn hamlets_and_towns_have_positions() {
    for (text, kind, id, lat) in [
        ("2 le Haut Verger 35170 Bruz", Kind::HouseNumber, "35047_0020_00002", 48.02002),
        ("lieu-dit les Quatre Vents 35170 Bruz", Kind::Locality, "35047_0030", 48.02999),
        ("lieu-dit la Bobinière 35170 Bruz", Kind::Locality, "35047_0010", 48.02071),
        ("75011 Paris", Kind::Municipality, "75111", 48.86003),
        ("Ajaccio", Kind::Municipality, "2A004", 41.93002),
        ("Paris", Kind::Municipality, "75056", 48.86003),
    ] {
        let location = locate(&GEOCODER, text);
        assert!(location.is_trusted(), "{text}: {location:?}");
        let position = location.position.unwrap();
        assert_eq!((position.kind, position.id.as_str(), position.lat), (kind, id, lat));
    }
}

#[test]
fn another_street_is_not_trusted_and_scores_under_the_cutoff() {
    for text in [
        "7 rue de la Mare 14000 Caen",
        "9 rue du 1 Mai 1945 14000 Caen",
        "5 avenue Victor Schoelcher 14000 Caen",
    ] {
        let location = locate(&GEOCODER, text);
        assert!(!location.is_trusted(), "{text}");
        assert_eq!(location.position.unwrap().id, "14118");
        assert!(location.candidates[0].score < 0.7, "{text}");
    }
}

#[test]
fn a_department_or_a_commune_that_the_index_lacks_is_said_to_be_missing() {
    assert_verdicts(
        &GEOCODER,
        &[
            ("3 rue de Siam 29200 Brest", "not_indexed"),
            ("3 rue de Siam Brest", "not_indexed"),
            ("4 rue de la Liberté 11310 Saint-Denis", "not_indexed"),
            ("3 rue Haute 14400 Bayeux", "not_indexed"),
            ("3 rue Haute 29200 Xqzwk", "not_indexed"),
            ("1 rue des Tilleuls", "no_town"),
        ],
    );
}

/// The base, with a `1 Rue Haute` in each of these communes.
fn base_with(communes: &[[&str; 3]]) -> String {
    let row = |[citycode, postcode, name]: &[&str; 3]| {
        format!("{citycode}_0010_00001;1;;Rue Haute;{postcode};{citycode};{name};;;1.0;45.0;;\n")
    };
    BASE.to_owned() + &communes.iter().map(row).collect::<String>()
}

#[test]
fn a_village_does_not_stand_in_for_a_city_of_its_name_that_the_index_lacks() {
    assert_verdicts(
        &geocoder(&base_with(&[["16392", "16460", "Valence"]])),
        &[
            ("1 rue Haute Valence", "not_indexed"),
            ("1 rue Haute 16460 Valence", "16392_0010_00001"),
            ("1 rue Haute Valence (Charente)", "16392_0010_00001"),
        ],
    );
    let with_the_city = geocoder(&base_with(&[["26362", "26000", "Valence"]]));
    assert_verdicts(&with_the_city, &[("1 rue Haute Valence", "26362_0010_00001")]);
}

#[test]
fn a_word_from_a_form_is_a_commune_only_with_more_to_show_it() {
    assert_verdicts(
        &geocoder(&base_with(&[["65045", "65400", "Aucun"], ["76255", "76260", "Eu"]])),
        &[
            ("Aucun", "unsure_parse"),
            ("Eu", "76255"),
            ("65400 Aucun", "65045"),
            ("1 rue Haute Aucun", "65045_0010_00001"),
        ],
    );
}

#[test]
fn a_second_postcode_that_is_elsewhere_is_not_passed_over() {
    let geocoder = geocoder(&base_with(&[["28085", "28000", "Chartres"], ["70282", "70700", "Gy"]]));
    assert_verdicts(
        &geocoder,
        &[("1 rue Haute BP 70700 28000", "28085_0010_00001"), ("1 rue Haute 28000 70700", "unsure_parse")],
    );
}

/// The id of each row of `table` that is trusted, and the reason of each that is not.
fn table_verdicts(table: &str) -> Vec<String> {
    let folder = Folder::with("base.index", index_bytes(BASE));
    std::fs::write(folder.path("a.csv"), table).unwrap();
    let rows: Vec<Value> =
        json_lines(&folder.run("geocode --geocoder base.index --input a.csv --format jsonl").stdout);
    rows.iter()
        .map(|row| row["geocode"]["reason"].as_str().or(row["geocode"]["id"].as_str()).unwrap().to_owned())
        .collect()
}

#[test]
fn a_column_of_departments_tells_namesakes_apart() {
    let table = "Adresse;Ville;Département\n4 rue de la Liberté;Saint-Denis;Seine-Saint-Denis\n\
                 4 rue de la Liberté;Saint-Denis;974\n8 rue des Tanneurs;Saint-Denis;11\n;Caen;14\n";
    assert_eq!(table_verdicts(table), ["93066_0010_00004", "97411_0010_00004", "not_indexed", "14118"]);
    let table = "Adresse;Ville;Dept;Pays\n4 rue de la Liberté;Saint-Denis (93);93;\n4 rue de la Liberté;Saint-Denis;93;FR\n\
                 ;Caen;14;FR\n;Caen;10;\n";
    assert_eq!(table_verdicts(table), ["93066_0010_00004", "93066_0010_00004", "14118", "14118"]);
}

#[test]
fn a_failed_formula_in_place_of_the_street_does_not_leave_a_town_alone() {
    let table = "Adresse;CP;Ville\n#N/A;14000;Caen\n#REF!;14000;Caen\n;14000;Caen\n";
    assert_eq!(table_verdicts(table), ["town_only", "town_only", "14118"]);
}

#[test]
fn a_higher_cutoff_refuses_what_was_corrected() {
    let strict = geocoder(BASE).with_cutoff(0.99);
    assert_verdicts(
        &strict,
        &[("1 rue des Tilleuls 14000 Caen", "14118_0010_00001"), ("5 avenue Hugo 14000 Caen", "low_score")],
    );
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn any_text_gets_a_score_from_0_to_1(
        text in "([0-9]{1,12} )?(rue |lieu-dit )?(\\PC{0,12}|des Tilleuls|de la) (14000|[0-9]{2,6})? (Caen|Paris|\\PC{0,9})",
    ) {
        if let Ok((_, location)) = GEOCODER.geocode(&PARSER, &text) {
            for position in location.position.iter().chain(&location.candidates) {
                prop_assert!((0.0..=1.0).contains(&position.score));
            }
        }
    }
}

#[test]
fn a_digit_in_a_column_of_suffixes_finds_its_house_or_shows_as_a_change() {
    let base = format!(
        "{BASE}14118_0010_00001_2;1;2;Rue des Tilleuls;14000;14118;Caen;;;-0.369100;49.180110;;CAEN\n"
    );
    let folder = Folder::with("base.index", index_bytes(&base));
    let table =
        "No voie;B/T/Q;Type de voie;Voie;Ville\n1;2;RUE;DES TILLEULS;Caen\n1;3;RUE;DES TILLEULS;Caen\n";
    std::fs::write(folder.path("a.csv"), table).unwrap();
    let rows: Vec<Value> =
        json_lines(&folder.run("geocode --geocoder base.index --input a.csv --format jsonl").stdout);
    let found =
        |row: usize| ["id", "number", "changes"].map(|key| rows[row]["geocode"][key].to_string()).join(" ");
    assert_eq!(found(0), r#""14118_0010_00001_2" "1 2" []"#);
    assert_eq!(found(1), r#""14118_0010_00001" "1" ["suffix"]"#);
}
