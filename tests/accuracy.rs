//! Floors under the built-in models' accuracy, so that no change lowers it unnoticed.

mod common;

use std::path::{Path, PathBuf};

use facteur::internal::training::{LabelledRow, Score, records};
use facteur::{Model, Parser};

fn parsers() -> [Parser; 2] {
    [Model::small(), Model::base()].map(|model| Parser::new(&model.unwrap()).unwrap())
}

/// Adds the rows of `path` to `score`, and returns the per cent of them that are right.
fn full_parse(parser: &Parser, path: &Path, score: &mut Score) -> f64 {
    let rows: Vec<LabelledRow> = records(path).unwrap();
    let right = rows.iter().filter(|row| {
        let address = parser.parse(&row.text).unwrap();
        score.add(&row.fields, &address.fields, address.confidence).is_empty()
    });
    100.0 * right.count() as f64 / rows.len() as f64
}

#[test]
fn typical_addresses_and_the_traps_of_other_parsers_parse() {
    for parser in parsers() {
        for row in ["labelled.jsonl", "traps.jsonl"].into_iter().flat_map(common::fixture_rows::<LabelledRow>)
        {
            assert_eq!(parser.parse(&row.text).unwrap().fields, row.fields, "{}", parser.info().name);
        }
    }
}

#[test]
fn hard_rows_that_were_held_out_mostly_parse() {
    for (parser, floor) in parsers().iter().zip([90.0, 90.0]) {
        let right = full_parse(parser, &common::fixture("held_out.jsonl"), &mut Score::default());
        assert!(right >= floor, "{}: {right}", parser.info().name);
    }
}

#[test]
#[ignore = "needs FACTEUR_EVALUATION_SETS, the folder of sets that are not in the repository"]
fn real_addresses_parse_and_confident_ones_are_right() {
    let folder = PathBuf::from(std::env::var_os("FACTEUR_EVALUATION_SETS").unwrap());
    for parser in parsers() {
        let (name, mut together) = (&parser.info().name, Score::default());
        for (set, floor) in [("directory", 99.6), ("queries", 98.3), ("typed", 94.0)] {
            let right = full_parse(&parser, &folder.join(format!("{set}.jsonl")), &mut together);
            assert!(right >= floor, "{name} on {set}: {right}");
        }
        assert!(together.confident as f64 >= 0.9 * together.rows as f64, "{name}: {together:?}");
        assert!(
            together.confident_and_right as f64 >= 0.993 * together.confident as f64,
            "{name}: {together:?}"
        );
    }
}
