//! Both geocoders give the same verdicts. `tests/geocode/with-addok` starts a real addok on the invented places.

use serde::Deserialize;
use serde_json::{Value, json};

use crate::common::{Folder, fixture_rows, json_lines};
use crate::places::{build_index, geocode};

#[derive(Deserialize)]
struct Case {
    text: String,
    trusted: bool,
    id: Option<String>,
    changes: Option<Value>,
    reason: Option<String>,
    /// A row that is not trusted may be placed only at the centre of a town whose code begins so.
    citycode: Option<String>,
}

impl Case {
    fn is_met_by(&self, found: &Value) -> bool {
        if self.trusted {
            let has_changes = self.changes.as_ref().is_none_or(|changes| found["changes"] == *changes);
            return found["trusted"] == true && found["id"].as_str() == self.id.as_deref() && has_changes;
        }
        let is_in_town = self
            .citycode
            .as_ref()
            .zip(found["citycode"].as_str())
            .is_some_and(|(start, code)| code.starts_with(start));
        found["trusted"] != true
            && self.reason.as_ref().is_none_or(|reason| found["reason"] == *reason)
            && (found["lat"].is_null() || (is_in_town && found["type"] == "municipality"))
    }
}

fn check_cases(folder: &Folder, geocoder: &str) {
    let cases: Vec<Case> = fixture_rows("trust.jsonl");
    let texts: Vec<_> = cases.iter().map(|case| format!("{}\n", json!({"text": case.text}))).collect();
    std::fs::write(folder.path("cases.jsonl"), texts.concat()).unwrap();
    let rows: Vec<Value> = json_lines(&geocode(folder, geocoder, "--input cases.jsonl --format jsonl"));
    assert_eq!(rows.len(), cases.len());
    let wrong = cases.iter().zip(&rows).filter(|(case, row)| !case.is_met_by(&row["geocode"]));
    let wrong: Vec<_> =
        wrong.map(|(case, row)| format!("{}: {} {}", case.text, row["fields"], row["geocode"])).collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

fn check_table(folder: &Folder, geocoder: &str) {
    let table = geocode(folder, geocoder, "--input in.csv");
    let rows: Vec<Vec<_>> = table.lines().map(|line| line.split(';').collect()).collect();
    let cells = |row: usize, names: &str| {
        let column = |name| rows[0].iter().position(|title| *title == format!("geocode_{name}")).unwrap();
        names.split(' ').map(|name| rows[row][column(name)]).collect::<Vec<_>>().join("|")
    };
    let official = "trusted changes type number street postcode town citycode";
    assert_eq!(cells(1, official), "true|street postcode|housenumber|12|Rue Lecourbe|75015|Paris|75115");
    // The rejected street is shown apart, and the position is the town's.
    assert_eq!(cells(2, "trusted reason type citycode score"), "false|other_street|municipality|55291|0");
    assert!(cells(2, "candidates").starts_with("1 Rue Bayard 55500 Ligny-en-Barrois"), "{table}");
    assert!(["Aviré", "Marans"].iter().all(|former| cells(3, "candidates").contains(former)), "{table}");

    let strict: Vec<Value> =
        json_lines(&geocode(folder, geocoder, "--input in.csv --format jsonl --cutoff 0.99"));
    assert_eq!(strict[0]["geocode"]["reason"], "low_score");
}

fn clients() -> Folder {
    let table = "nom;adresse;cp;ville\nA;12 rue de Lecourbe;75020;Paris\nB;1 rue Balard;55500;Ligny-en-Barrois\n\
        C;3 rue de l'Eglise;49500;Segré-en-Anjou Bleu\n";
    Folder::with("in.csv", table)
}

fn indexed_clients() -> Folder {
    let folder = clients();
    build_index(&folder);
    folder
}

#[test]
fn an_index_is_trusted_only_for_the_address_that_was_asked_for() {
    check_cases(&indexed_clients(), "places.index");
}

#[test]
#[ignore = "needs addok; .ci/run runs it"]
fn external_addok_is_trusted_only_for_the_address_that_was_asked_for() {
    check_cases(&clients(), &std::env::var("ADDOK_URL").unwrap());
}

#[test]
fn an_index_fills_a_table_with_the_official_address_and_the_candidates() {
    check_table(&indexed_clients(), "places.index");
}

#[test]
#[ignore = "needs addok; .ci/run runs it"]
fn external_addok_fills_a_table_with_the_official_address_and_the_candidates() {
    check_table(&clients(), &std::env::var("ADDOK_URL").unwrap());
}

#[test]
fn a_row_is_not_trusted_if_its_columns_disagree_or_its_street_is_unknown() {
    let cases = [
        ("10 boulevard des Pins 13008 Marseille;13015;Marseille;", false),
        ("4 rue de la Gare 97400 Saint-Denis;93200;Saint-Denis;", false),
        ("12 rue Lecourbe 75015 Paris;75009;Paris;", true),
        ("12 rue Lecourbe 75015 Paris;75725;Paris cedex 15;", true),
        ("12 rue Lecourbe;75015;Paris;Canada", false),
        ("12 rue Lecourbe;75015;Paris;Île-de-France", true),
        ("inconnue;24100;Bergerac;", false),
        ("???;24100;Bergerac;", false),
        (";24100;Bergerac;", true),
    ];
    let folder =
        Folder::with("in.csv", format!("adresse;cp;ville;pays\n{}", cases.map(|(row, _)| row).join("\n")));
    build_index(&folder);
    let rows: Vec<Value> = json_lines(&geocode(&folder, "places.index", "--input in.csv --format jsonl"));
    for (at, (cells, is_trusted)) in cases.into_iter().enumerate() {
        assert_eq!(rows[at]["geocode"]["trusted"], is_trusted, "{cells}: {}", rows[at]);
    }
}

#[test]
fn an_index_needs_no_journal_and_says_which_rows_it_cannot_hold() {
    let folder = Folder::with("in.txt", "3 rue Haute 14000 Caen\n");
    build_index(&folder);
    // A run that used the journal would refuse this file.
    std::fs::write(folder.path("out.jsonl.journal"), "notes\n").unwrap();
    geocode(&folder, "places.index", "--input in.txt --output out.jsonl");
    assert_eq!(json_lines::<Value>(&folder.read("out.jsonl"))[0]["geocode"]["reason"], "not_indexed");
    assert_eq!(folder.read("out.jsonl.journal"), "notes\n");
}

#[test]
fn flags_for_a_service_and_writing_over_the_index_are_refused() {
    let folder = indexed_clients();
    for flags in ["--rate 5", "--retries 1", "--report places.index", "--output places.index --format csv"] {
        let finished = folder.run(&format!("geocode --geocoder places.index --input in.csv {flags}"));
        assert!(finished.status == 2 && finished.stderr.contains("index"), "{flags}: {}", finished.stderr);
    }
}
