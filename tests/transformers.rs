//! Holds the tokenizer and the encoders to what Python computes. `models/recipe/fixtures.py` records that.

mod common;

use facteur::internal::encoder::{Batch, Encoder, Reference, Sequence, cpu};
use facteur::{Model, Parser};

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

#[test]
fn every_encoder_gives_the_logits_of_transformers() {
    for (model, records) in models() {
        let records: Vec<_> = records.iter().filter(|record| record.logits.is_some()).collect();
        assert!(!records.is_empty());
        let batch: Batch =
            records.iter().map(|record| Sequence { ids: &record.ids, types: &record.types }).collect();
        let expected: Vec<f32> =
            records.iter().flat_map(|record| record.logits.iter().flatten()).copied().collect();
        let weights = model.weights();
        let reference: Box<dyn Encoder> = Box::new(Reference(weights.clone()));
        for (encoder, tolerance) in [(reference, 2e-4), (cpu::portable::<true>(weights), 5e-3)]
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
