//! Users' tables, in and out of `parse`.

mod columns;
#[path = "../common/mod.rs"]
mod common;
mod geocoded;
mod limits;
mod matching;
mod parquet_files;
mod postal_lines;
mod reading;
mod release_0_1;
mod workbooks;
mod writing;

use common::{Finished, Folder, json_lines};
use serde_json::Value;

const CLEAN: &str = "nom;Adresse\nZoé;4 allée des Lilas Brest\nLéo;\"12-14 rue Haute\nCaen\"\n";

fn parse(name: &str, bytes: impl AsRef<[u8]>, flags: &str) -> Finished {
    Folder::with(name, bytes).run(&format!("parse --input {name} {flags}"))
}

fn rows(name: &str, bytes: impl AsRef<[u8]>, flags: &str) -> Vec<Value> {
    let finished = parse(name, bytes, &format!("--format jsonl {flags}"));
    assert!(matches!(finished.status, 0 | 3), "{}", finished.stderr);
    json_lines(&finished.stdout)
}

/// The rows of a CSV output with semicolons, from its header on.
fn table(csv: &str) -> Vec<Vec<String>> {
    let mut builder = csv::ReaderBuilder::new();
    let reader = builder.delimiter(b';').has_headers(false).flexible(true).from_reader(csv.as_bytes());
    reader.into_records().map(|record| record.unwrap().iter().map(str::to_owned).collect()).collect()
}

/// The cell under `name` in that row of data, from 1.
fn cell<'a>(table: &'a [Vec<String>], row: usize, name: &str) -> &'a str {
    &table[row]
        [table[0].iter().position(|own| own == name).unwrap_or_else(|| panic!("no {name}: {:?}", table[0]))]
}

#[track_caller]
fn assert_refused(finished: &Finished, status: i32, cause: &str) {
    assert!(finished.status == status && finished.stderr.contains(cause), "{cause}: {}", finished.stderr);
}
