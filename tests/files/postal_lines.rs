//! `--postal-lines`.

use serde_json::{Value, json};

use super::common::{Folder, json_lines, run};
use super::{cell, table};

fn envelope(text: &str) -> [Value; 2] {
    let rows = json_lines::<Value>(&run(&["parse", "--postal-lines", "--format", "jsonl", text], b"").stdout);
    ["postal_lines", "postal_warnings"].map(|key| rows[0][key].clone())
}

#[test]
fn an_envelope_keeps_the_box_and_the_cedex_and_shortens_only_what_is_too_long() {
    let text = "Mme Durand, appartement 12, Résidence Les Tilleuls, 15/17 avenue du Maréchal Jean de Lattre de Tassigny, \
                BP 40, 42003 Saint-Étienne Cedex 01";
    let lines = json!([
        "Mme Durand",
        "appartement 12",
        "Résidence Les Tilleuls",
        "15 AV MAL J DE LATTRE DE TASSIGNY",
        "BP 40",
        "42003 ST ETIENNE CEDEX 01",
    ]);
    assert_eq!(envelope(text), [lines, json!([])]);
    assert_eq!(
        envelope("12 bis bd St-Michel 75005 Paris")[0],
        json!(["12 BIS BOULEVARD SAINT MICHEL", "75005 PARIS"])
    );
    assert_eq!(envelope("5 Kirchweg, 10827 Berlin")[0], json!(["KIRCHWEG 5", "10827 BERLIN", "ALLEMAGNE"]));
    assert_eq!(
        envelope("10 Baker Street, London NW1 6XE, UK")[0],
        json!(["10 BAKER STREET", "LONDON NW1 6XE", "UK"])
    );
}

#[test]
fn numbers_are_kept_whole_or_a_warning_says_so() {
    assert_eq!(envelope("1 200 route de Grasse 06000 Nice")[0][0], "1200 ROUTE DE GRASSE");
    assert_eq!(envelope("BP K3 98849 Nouméa Cedex")[0][0], "BP K3");
    assert_eq!(envelope("PK 12,5 RN 1 97300 Cayenne")[0][0], "RN 1");
    assert_eq!(envelope("4/58 rue Pasteur 44000 Nantes")[1], json!(["words_left_out"]));
}

#[test]
fn the_number_stays_with_its_street_and_a_building_keeps_its_letter() {
    let lines = json!(["rue Curie", "12 RUE PASTEUR", "44000 NANTES"]);
    assert_eq!(envelope("rue Curie, 12 rue Pasteur 44000 Nantes")[0], lines);
    let text = "Bâtiment A entrée D Résidence Les Jardins Fleuris du Parc, 12 rue Pasteur 44000 Nantes";
    let lines = envelope(text)[0].to_string();
    assert!(lines.contains(" A ") && lines.contains(" D "), "{lines}");
}

#[test]
fn what_cannot_be_written_is_flagged() {
    assert_eq!(envelope("Mme Durand 29200 Brest")[1], json!(["incomplete"]));
    assert_eq!(envelope("12 rue Pasteur 75000 Paris 15e")[1], json!(["words_left_out"]));
    assert_eq!(envelope("12 rue Pasteur 75015 Paris 15e")[1], json!([]));
    assert_eq!(envelope("4 rue Haute Brest")[1], json!(["incomplete"]));
    assert_eq!(envelope("4 rue Haute 29200 Brest tél 02 98 00 00 00")[1], json!(["words_left_out"]));
    let name = "Société Coopérative Agricole des Producteurs Laitiers du Finistère";
    let [lines, warnings] = envelope(&format!("{name}, 4 rue Haute, 29200 Brest"));
    assert_eq!([&lines[0], &warnings], [&json!(name), &json!(["too_long"])]);
}

#[test]
fn a_trusted_row_gets_the_official_spelling_and_a_second_run_replaces_its_columns() {
    let folder = Folder::with("base.csv", include_str!("../../examples/data/adresses.csv"));
    std::fs::write(folder.path("in.csv"), "Nom;Adresse\nZoé;4 all Lillas Brest\n").unwrap();
    assert_eq!(folder.run("index base.csv --output base.index").status, 0);
    folder.run("geocode --geocoder base.index --postal-lines --input in.csv --output out.csv");
    let rows = table(&folder.read("out.csv"));
    let lines = ["postal_line_4", "postal_line_6", "postal_warnings"].map(|name| cell(&rows, 1, name));
    assert_eq!(lines, ["4 ALLEE DES LILAS", "29200 BREST", ""]);
    assert_eq!(
        table(&folder.run("geocode --geocoder base.index --postal-lines --input out.csv").stdout),
        rows
    );
}
