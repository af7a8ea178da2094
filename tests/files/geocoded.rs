//! The files that only `geocode` writes.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use arrow_array::Array;
use arrow_array::cast::AsArray;
use serde_json::{Value, json};

use crate::common::{Folder, json_lines};
use crate::parquet_files::read_parquet;

const CLIENTS: &str = "Nom;Adresse;CP;Ville\nA;4 rue Haute;14000;Caen\nB;;;\n";

/// The command, with a geocoder that knows one house.
fn geocode(flags: &str) -> String {
    let properties = json!({
        "id": "14118_0001_00004", "type": "housenumber", "score": 0.97, "label": "4 Rue Haute 14000 Caen",
        "name": "4 Rue Haute", "housenumber": "4", "street": "Rue Haute", "postcode": "14000",
        "citycode": "14118", "city": "Caen",
    });
    let geometry = json!({"type": "Point", "coordinates": [-0.36, 49.18]});
    let body = json!({"features": [{"geometry": geometry, "properties": properties}]}).to_string();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let command = format!("geocode --geocoder http://{}/search {flags}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            BufReader::new(&stream).lines().map_while(Result::ok).find(String::is_empty);
            write!(
                stream,
                "HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{body}",
                body.len()
            )
            .ok();
        }
    });
    command
}

#[test]
fn geojson_has_a_feature_for_every_row() {
    let folder = Folder::with("a.csv", format!("{CLIENTS}C;4 rue Basse;14000;Caen\n"));
    assert_eq!(folder.run(&geocode("--input a.csv --output b.geojson")).status, 0);
    let collection: Value = serde_json::from_str(&folder.read("b.geojson")).unwrap();
    let [found, empty, untrusted] = &collection["features"].as_array().unwrap()[..] else {
        panic!("{collection}")
    };
    assert_eq!(found["geometry"], json!({"type": "Point", "coordinates": [-0.36, 49.18]}));
    assert_eq!(
        json!([found["properties"]["Nom"], found["properties"]["geocode_trusted"]]),
        json!(["A", true])
    );
    assert_eq!(json!([empty["geometry"], empty["properties"]["Nom"]]), json!([null, "B"]));
    assert_eq!(
        json!([untrusted["geometry"], untrusted["properties"]["geocode_trusted"]]),
        json!([null, false])
    );
}

#[test]
fn geoparquet_has_a_point_for_each_trusted_row_and_can_be_run_again() {
    let folder = Folder::with("a.csv", CLIENTS);
    folder.run(&geocode("--input a.csv --output b.parquet"));
    folder.run(&geocode("--input b.parquet --output c.parquet"));
    let batch = read_parquet(&folder, "b.parquet");
    let geo: Value = serde_json::from_str(&batch.schema().metadata()["geo"]).unwrap();
    assert_eq!(geo["columns"], json!({"geometry": {"encoding": "WKB", "geometry_types": ["Point"]}}));
    let points = batch["geometry"].as_binary::<i32>();
    assert_eq!(
        points.value(0),
        [&[1, 1, 0, 0, 0][..], &(-0.36_f64).to_le_bytes(), &49.18_f64.to_le_bytes()].concat()
    );
    assert!(points.is_null(1));
    assert_eq!(read_parquet(&folder, "c.parquet"), batch);
}

#[test]
fn json_gives_a_reason_even_for_a_row_with_no_address() {
    let output = Folder::with("a.csv", CLIENTS).run(&geocode("--input a.csv --format jsonl")).stdout;
    assert_eq!(json_lines::<Value>(&output)[1]["geocode"]["reason"], "no_query");
}

#[test]
fn the_verdict_and_the_position_come_right_after_the_inputs_columns() {
    let output = Folder::with("a.csv", CLIENTS).run(&geocode("--input a.csv")).stdout;
    assert!(output.contains("Ville;geocode_trusted;geocode_label;geocode_lat;geocode_lon;"), "{output}");
}

#[test]
fn geocoding_our_own_output_gives_that_output_again() {
    let folder = Folder::with("a.csv", CLIENTS.replace("Nom", "geocode_lat"));
    folder.run(&geocode("--input a.csv --output b.xlsx"));
    let first = folder.run(&geocode("--input a.csv")).stdout;
    assert!(first.contains("geocode_lat;Adresse") && first.contains("facteur_geocode_lat"), "{first}");
    assert_eq!(folder.run(&geocode("--input b.xlsx")).stdout, first);
    assert!(folder.run("parse --input b.xlsx").stderr.contains(r#"from "Adresse", "CP", "Ville""#));
}
