//! The offline geocoder, on a small base of invented addresses.

#![cfg(feature = "cli")]

mod building;
#[path = "../common/mod.rs"]
mod common;
mod damage;
mod download;
mod forged;
mod matching;
mod own_index;
mod published;
mod reverse;
mod reverse_files;
mod suggest;
mod traps;

use std::io::Write;
use std::path::Path;
use std::sync::LazyLock;

use facteur::geocode::{Geocoder, IndexBuilder, Location};
use facteur::{Model, Parser};
use flate2::Compression;
use flate2::write::GzEncoder;

const BASE: &str = include_str!("base.csv");

static PARSER: LazyLock<Parser> = LazyLock::new(|| Parser::new(&Model::small().unwrap()).unwrap());

fn gzipped(text: &str) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

fn index_bytes(csv: &str) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("base.index");
    let mut builder = IndexBuilder::default();
    builder.add(Path::new("base.csv"), csv.as_bytes()).unwrap();
    builder.set_date("2026-12-31".parse().unwrap());
    builder.write(&path).unwrap();
    std::fs::read(path).unwrap()
}

fn geocoder(csv: &str) -> Geocoder {
    let folder = common::Folder::with("base.index", index_bytes(csv));
    Geocoder::open(folder.path("base.index")).unwrap()
}

fn locate(geocoder: &Geocoder, text: &str) -> Location {
    geocoder.geocode(&PARSER, text).unwrap().1
}

/// The id if the text is trusted, and the reason if it is not.
fn verdict(geocoder: &Geocoder, text: &str) -> String {
    let location = locate(geocoder, text);
    location.reason.map_or_else(|| location.position.unwrap().id, |reason| reason.name().to_owned())
}

#[track_caller]
fn assert_verdicts(geocoder: &Geocoder, cases: &[(&str, &str)]) {
    let found = cases.iter().map(|&(text, expected)| (text, expected, verdict(geocoder, text)));
    let wrong: Vec<_> = found.filter(|(_, expected, found)| expected != found).collect();
    assert!(wrong.is_empty(), "text, expected, found: {wrong:#?}");
}
