//! What release 0.1 documented of `geocode` still holds.

use serde_json::{Value, json};

use crate::common::{EXAMPLE, Folder, json_lines, run};
use crate::mock::Mock;
use crate::places::geocode;

const HOUSE: &str = r#"{"features": [{"geometry": {"coordinates": [2.34, 48.87]}, "properties": {
    "id": "75109_9753_00001", "label": "1 Rue de la Victoire 75009 Paris", "type": "housenumber", "score": 0.95,
    "housenumber": "1", "street": "Rue de la Victoire", "postcode": "75009", "city": "Paris", "citycode": "75109"}}]}"#;

fn service() -> Mock {
    Mock::start(|_, _| Some(("200 OK", HOUSE)))
}

#[test]
fn an_argument_gets_the_same_members() {
    let finished = run(&["geocode", "--geocoder", &service().url, "--format", "jsonl", EXAMPLE], b"");
    let row = &json_lines::<Value>(&finished.stdout)[0];
    let released = json!({
        "id": "75109_9753_00001", "label": "1 Rue de la Victoire 75009 Paris", "type": "housenumber", "score": 1.0,
        "lat": 48.87, "lon": 2.34, "citycode": "75109", "trusted": true, "reason": null,
    });
    for (key, value) in released.as_object().unwrap() {
        assert_eq!(row["geocode"].get(key), Some(value), "{key}");
    }
}

#[test]
fn a_workbook_is_geocoded_with_all_of_its_flags() {
    let folder = Folder::with("clients.csv", format!("nom;adresse\nA;{EXAMPLE}\n"));
    assert_eq!(folder.run("parse --input clients.csv --output clients.xlsx").status, 0);
    let flags = "--input clients.xlsx --column adresse --output located.xlsx --report report.html \
        --compare-raw --cutoff 0.9 --rate 100 --timeout 30s --retries 1";
    geocode(&folder, &service().url, flags);

    let row = &json_lines::<Value>(&folder.run("parse --input located.xlsx --format jsonl").stdout)[0];
    assert_eq!((&row["geocode_lat"], &row["geocode_trusted"]), (&json!(48.87), &json!(true)), "{row}");
    let run = &crate::report::data_of(&folder)["run"];
    assert!(run["cutoff"] == 0.9 && run["comparesRaw"] == true, "{run}");
}
