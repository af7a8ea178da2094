//! What happens at and past the limits of a row.

use crate::common::Folder;
use crate::{assert_refused, parse, table};

const MAX_ROW_BYTES: usize = 8 << 20;

#[test]
fn a_row_past_a_limit_stops_the_run() {
    let long = |filler: &str| filler.repeat(MAX_ROW_BYTES / filler.len() + 1);
    for (name, text, cause) in [
        ("a.csv", long(";"), "line 1 holds more than 8 MiB"),
        ("a.csv", format!("nom;adresse\n{}\n", long("x")), "line 2 holds more than 8 MiB"),
        ("a.txt", format!("Caen\n{}", long("x")), "line 2 holds more than 8 MiB"),
        ("a.csv", format!("nom;adresse\nA;\"{}\"", long("B;Caen\n")), "opened on line 2"),
        (
            "a.csv",
            format!("nom;adresse\nA;Caen{}\n", ";".repeat(16_383)),
            "line 2 has more than 16384 columns",
        ),
    ] {
        assert_refused(&parse(name, text, ""), 1, cause);
    }
}

#[test]
fn a_row_within_the_limits_is_kept_whole() {
    let note = "a;\"b\"".repeat(MAX_ROW_BYTES / 8);
    let input =
        format!("note;adresse\n\"{}\";Caen\nB;Brest{}\n", note.replace('"', "\"\""), ";".repeat(16_382));
    let table = table(&parse("a.csv", input, "").stdout);
    assert!(table[1][0] == note && table[2][..2] == ["B", "Brest"]);
}

#[test]
fn what_a_sheet_cannot_hold_is_refused_before_any_work() {
    let folder = Folder::with("a.csv", format!("note;adresse\nA;Caen\n{};Brest\n", "é".repeat(32_768)));
    // A model that does not exist would be the next error.
    let finished = folder.run("parse --input a.csv --output b.xlsx --model absent");
    assert_refused(&finished, 1, "column 1 of line 3 has more than the 32767 characters");
    assert_eq!(folder.names(), "a.csv");
}
