//! `facteur reverse`

use serde_json::Value;

use crate::common::{Finished, Folder, finish, json_lines};
use crate::{BASE, index_bytes};

const CAEN: &str = "5 Avenue Victor Hugo 14000 Caen";
const REUNION: &str = "4 Rue de la Liberté 97400 Saint-Denis";

fn with(name: &str, text: &str) -> Folder {
    let folder = Folder::with("base.index", index_bytes(BASE));
    std::fs::write(folder.path(name), text).unwrap();
    folder
}

fn reverse(folder: &Folder, flags: &str) -> Finished {
    folder.run(&format!("reverse --index base.index {flags}"))
}

#[track_caller]
fn labels(run: &Finished) -> Vec<String> {
    assert_eq!(run.status, 0, "{}", run.stderr);
    let rows = json_lines::<Value>(&run.stdout);
    rows.iter().map(|row| row["reverse"]["label"].as_str().unwrap_or_default().to_owned()).collect()
}

#[test]
fn points_are_read_however_they_are_written() {
    for (name, text, flags) in [
        ("a.csv", "id,lon,lat\n1,-0.368,49.18005\n2,55.451,-20.88\n", ""),
        (
            "a.csv",
            "Bornes\n\nNom;Latitude (WGS84);Longitude (WGS84)\na;49,18005;-0,368\nb;-20,88;55,451\n",
            "",
        ),
        ("a.csv", "x,y\n-0.368,49.18005\n55.451,-20.88\n", "--column lon=x --column lat=y"),
        ("a.csv", "49.18005,-0.368\n-20.88,55.451\n", "--no-header --column lat=1 --column lon=2"),
        ("a.csv", "id;point\n1;49.18005, -0.368\n2;-20.88,55.451\n", "--column point"),
        ("a.txt", "49.18005 -0.368\n-20,88;55,451\n", ""),
        ("a.txt", "lat,lng\n49.18005,-0.368\n-20.88,55.451\n", ""),
        ("a.jsonl", "{\"lat\":49.18005,\"lon\":-0.368}\n{\"lon\":\"55.451\",\"lat\":\"-20.88\"}\n", ""),
        (
            "a.jsonl",
            "{\"y\":49.18005,\"x\":-0.368}\n{\"x\":55.451,\"y\":-20.88}\n",
            "--column lat=y --column lon=x",
        ),
    ] {
        let run = reverse(&with(name, text), &format!("--input {name} --format jsonl {flags}"));
        assert_eq!(labels(&run), [CAEN, REUNION], "{text}");
    }
    let folder = with("unused", "");
    assert_eq!(labels(&reverse(&folder, "--format jsonl -- 49.18005,-0.368 -20.88,55.451")), [CAEN, REUNION]);
    let piped =
        finish(&mut folder.command("reverse --index base.index --format jsonl"), b"49.18005,-0.368\n");
    assert_eq!(labels(&piped), [CAEN]);
}

#[test]
fn every_row_is_kept_and_a_bad_point_is_an_error() {
    let folder = with("a.csv", "lat,lon\n49.18015,-0.368\n45,3\n6862571,650852\n49.18,\n");
    let run = reverse(&folder, "--input a.csv");
    assert_eq!(run.status, 3);
    assert!(run.stderr.contains("rows: 4, of which 1 have a place"), "{}", run.stderr);
    let lines: Vec<_> = run.stdout.lines().collect();
    assert!(lines[0].ends_with("reverse_base_date,reverse_error"), "{}", lines[0]);
    assert!(
        lines[1].starts_with(&format!("49.18015,-0.368,{CAEN},11.1,")) && lines[1].ends_with("2026-12-31,")
    );
    assert_eq!(lines[2].trim_end_matches(','), "45,3");
    assert!(lines[3].contains("line 4 has no latitude") && lines[4].contains("line 5 has no latitude"));
}

#[test]
fn the_radius_and_the_type_say_what_is_found() {
    let folder = with("unused", "");
    let found =
        |flags| labels(&reverse(&folder, &format!("49.18015,-0.368 --format jsonl {flags}"))).concat();
    assert_eq!(
        ["--radius 12", "--radius 11", "--type street", "--type municipality"].map(found),
        [CAEN, "", "Avenue Victor Hugo 14000 Caen", "Caen"]
    );
}

#[test]
fn it_replaces_its_own_results_and_keeps_those_of_geocode() {
    let folder = with("a.csv", "adresse\n5 avenue Victor Hugo Caen\n");
    for format in ["csv", "xlsx", "parquet"] {
        folder.run(&format!("geocode --geocoder base.index --input a.csv --output located.{format}"));
        assert_eq!(reverse(&folder, &format!("--input located.{format} --output once.{format}")).status, 0);
        let [once, twice] = ["located", "once"]
            .map(|name| reverse(&folder, &format!("--input {name}.{format} --format csv")));
        assert_eq!(once.stdout, twice.stdout, "{format}");
        assert!(
            once.stdout.contains("nom_voie") && once.stdout.matches(CAEN).count() == 2,
            "{}",
            once.stdout
        );
    }
}

#[test]
fn it_does_not_guess_its_columns_or_write_over_its_index() {
    for header in ["x,y,z", "lat_a,lat_b,lon"] {
        let run = reverse(&with("a.csv", &format!("{header}\n1,2,3\n")), "--input a.csv");
        assert_eq!(run.status, 2);
        assert!(run.stderr.contains("--column lat=NAME"), "{}", run.stderr);
    }
    assert_eq!(reverse(&with("unused", ""), "1,2 --format csv --output base.index").status, 2);
}
