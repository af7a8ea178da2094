//! Verdicts and the report, from a real addok. `tests/geocode/with-addok` starts one on invented addresses.

use serde_json::Value;

use crate::common::{EXAMPLE, Folder, json_lines};

fn geocode(folder: &Folder, flags: &str) -> String {
    let finished = folder.run(&format!("geocode --geocoder {} {flags}", std::env::var("ADDOK_URL").unwrap()));
    assert_eq!(finished.status, 0, "{}", finished.stderr);
    finished.stdout
}

#[test]
#[ignore = "needs addok; .ci/run runs it"]
fn external_addok_is_trusted_only_for_the_address_that_was_asked_for() {
    let cases = [
        (EXAMPLE, "victoire_1"),
        ("12B R de la Victoire Paris IXe", "victoire_12b"),
        ("99 rue de la Victoire 75009 Paris", "victoire"),
        ("Pleyben", "29162"),
        ("4 rue de la Gare 97400 Saint-Denis", "gare974_4"),
        ("4 rue de la Gare 93526 St Denis cedex", "gare93_4"),
        ("1 avenue victoire paris", "other_street"),
        ("4 rue de la Gare Saint-Denis", "tie"),
        ("Saint-Denis", "tie"),
        ("1 rue de la Victoire", "no_town"),
        ("1 rue de la Victoire 13567 Paris cedex 2", "other_department"),
        ("2 rue du Moulin 29190 Brasparts", "other_town"),
        ("Le Cosquer 29190 Pleyben", "town_only"),
    ];
    let folder = Folder::with("in.txt", cases.map(|(text, _)| text).join("\n"));
    let rows: Vec<Value> = json_lines(&geocode(&folder, "--input in.txt --format jsonl"));
    assert_eq!(rows.len(), cases.len());
    for ((text, expected), row) in cases.iter().zip(&rows) {
        let found = &row["geocode"];
        assert_eq!(
            found[if found["trusted"] == true { "id" } else { "reason" }],
            *expected,
            "{text}: {found}"
        );
    }
    let (first, street) = (&rows[0]["geocode"], &rows[2]["geocode"]);
    assert!(
        first["lat"] == 48.87
            && first["lon"] == 2.34
            && first["citycode"] == "75109"
            && street["type"] == "street"
    );
    let strict: Vec<Value> = json_lines(&geocode(&folder, "--input in.txt --format jsonl --cutoff 0.99"));
    assert_eq!(strict[0]["geocode"]["reason"], "low_score");
}

#[test]
#[ignore = "needs addok; .ci/run runs it"]
fn external_addok_fills_a_table_and_a_report_in_which_text_stays_text() {
    let folder = Folder::with(
        "in.csv",
        format!("nom;adresse\nToto;{EXAMPLE}\nTiti;<script>alert(1)</script> Saint-Denis\n"),
    );
    let table = geocode(&folder, "--input in.csv --report report.html --compare-raw");
    let lines: Vec<_> = table.lines().collect();
    assert!(lines[0].ends_with(";geocode_lat;geocode_lon;geocode_citycode;geocode_trusted;geocode_reason"));
    assert!(lines[1].ends_with(";48.87;2.34;75109;true;") && lines[2].contains(";false;"), "{table}");
    let page = folder.read("report.html");
    assert!(
        page.contains("<b>50.0%</b> 1 trusted") && page.contains("Raw text") && page.contains("alert(1)")
    );
    assert!(!page.contains("<script"));
}
