//! Holds the tokenizer and the encoders to what Python computes. `models/recipe/fixtures.py` records that.

mod common;

use std::path::Path;
use std::process::{Command, Stdio};

use facteur::internal::encoder::{Batch, Encoder, Reference, Sequence, cpu};
use facteur::{Model, Parser};
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

#[derive(serde::Deserialize)]
struct Recorded {
    text: String,
    ids: Vec<u32>,
    /// Those that the logits were computed with.
    #[serde(default)]
    types: Vec<u8>,
    logits: Option<Vec<f32>>,
}

fn models() -> [(Model, Vec<Recorded>); 3] {
    [
        (Model::small().unwrap(), common::fixture_rows("small.jsonl")),
        (Model::base().unwrap(), common::fixture_rows("base.jsonl")),
        (Model::from_directory(&common::fixture("odd")).unwrap(), common::fixture_rows("odd.jsonl")),
    ]
}

#[test]
fn text_becomes_the_same_tokens_as_in_training() {
    for (model, records) in models() {
        let parser = Parser::new(&model).unwrap();
        for record in records {
            assert_eq!(
                parser.encode((&record.text).into(), None).unwrap().ids(),
                record.ids,
                "{:?}",
                record.text
            );
        }
    }
}

/// Words of addresses, joined at random with the characters that folding treats specially.
fn odd_texts() -> Vec<String> {
    let words =
        ["rue", "Lilas", "BP", "bp", "SAINT", "Église", "Œuvre", "McDonald", "7", "12", "75002", "<s>", "'s"];
    let characters: Vec<_> = " \t\r\n\0\u{85}\u{a0}\u{ad}\u{301}\u{200b}\u{2028}\u{feff}\u{fe0f}\u{fffd}\
                              -–'’`´_,.()«»\"/&°aBzéÉßæİıΣςя東〇٣２½²ᵉ№ﬁⅣⒶ™…🏠"
        .chars()
        .map(String::from)
        .collect();
    let pieces: Vec<&str> =
        characters.iter().map(String::as_str).chain(words.repeat(3)).chain([" "; 20]).collect();
    let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
    let mut text = || (0..random.random_range(1..12)).map(|_| *pieces.choose(&mut random).unwrap()).collect();
    (0..20_000).map(|_| text()).collect()
}

fn assert_same_ids_as_python(texts: &[String]) {
    const SCRIPT: &str = "import json, sys, tokenizers
tokenizer = tokenizers.Tokenizer.from_file(sys.argv[1] + '/tokenizer.json')
tokenizer.encode_special_tokens = True  # A '<s>' that a user types is text.
print([encoded.ids for encoded in tokenizer.encode_batch(json.load(sys.stdin.buffer))])";
    for directory in ["models/small", "models/base", "tests/fixtures/format-1"] {
        let mut python = Command::new("python");
        python
            .args(["-c", SCRIPT, directory])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let finished = common::finish(&mut python, &serde_json::to_vec(texts).unwrap());
        let expected: Vec<Vec<u32>> = serde_json::from_str(&finished.stdout).expect(&finished.stderr);
        assert_eq!(expected.len(), texts.len());
        let parser = Parser::new(&Model::from_directory(Path::new(directory)).unwrap()).unwrap();
        for (text, expected) in texts.iter().zip(expected) {
            assert_eq!(parser.encode(text.into(), None).unwrap().ids(), expected, "{directory}: {text:?}");
        }
    }
}

#[test]
#[ignore = "needs Python, with tokenizers; .ci/run runs it"]
fn external_odd_texts_get_the_ids_that_python_gives() {
    assert_same_ids_as_python(&odd_texts());
}

#[test]
#[ignore = "needs Python, with tokenizers, and FACTEUR_EVALUATION_SETS"]
fn real_addresses_get_the_ids_that_python_gives() {
    let folder = std::env::var("FACTEUR_EVALUATION_SETS").unwrap();
    let read = |set| std::fs::read_to_string(format!("{folder}/{set}.jsonl")).unwrap();
    let rows: Vec<serde_json::Value> =
        common::json_lines(&["directory", "queries", "typed", "wild", "traps"].map(read).concat());
    let texts: Vec<_> = rows.iter().map(|row| row["text"].as_str().unwrap().to_owned()).collect();
    assert_same_ids_as_python(&texts);
}

#[test]
fn every_encoder_gives_the_logits_of_transformers() {
    for (model, records) in models() {
        let records: Vec<_> = records.iter().filter(|record| record.logits.is_some()).collect();
        assert!(!records.is_empty());
        let batch: Batch =
            records.iter().map(|record| Sequence { ids: &record.ids, types: &record.types }).collect();
        let expected: Vec<f32> =
            records.iter().flat_map(|record| record.logits.iter().flatten()).copied().collect();
        let weights = &model.weights().without_shortcuts();
        let reference: Box<dyn Encoder> = Box::new(Reference(weights.clone()));
        for (encoder, tolerance) in [(reference, 2e-4)]
            .into_iter()
            .chain(cpu::all(weights).into_iter().map(|encoder| (encoder, 2e-2)))
        {
            common::assert_close(&encoder.forward(&batch).unwrap(), &expected, tolerance);
        }
    }
}

#[test]
fn the_hints_are_those_that_the_models_were_trained_with() {
    for (model, records) in models() {
        let parser = Parser::new(&model).unwrap();
        for record in records.iter().filter(|record| !record.types.is_empty()) {
            let encoded = parser.encode((&record.text).into(), None).unwrap();
            assert_eq!(encoded.types(), record.types, "{:?}", record.text);
        }
    }
}
