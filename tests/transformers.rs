//! Holds the tokenizer and the encoders to what Python computes. `models/recipe/fixtures.py` records that.

mod common;

use facteur::internal::encoder::{Batch, Encoder, Reference, Sequence, cpu};
use facteur::{Model, Parser};

#[derive(serde::Deserialize)]
struct Recorded {
    text: String,
    ids: Vec<u32>,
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
        let with_logits = records.into_iter().filter_map(|record| Some((record.ids, record.logits?)));
        let (ids, expected): (Vec<_>, Vec<_>) = with_logits.unzip();
        assert!(!ids.is_empty());
        let weights = model.weights();
        let reference: Box<dyn Encoder> = Box::new(Reference(weights.clone()));
        for (encoder, tolerance) in [(reference, 2e-4), (cpu::portable::<true>(weights), 2e-3)]
            .into_iter()
            .chain(cpu::all(weights).into_iter().map(|encoder| (encoder, 2e-2)))
        {
            common::assert_close(
                &encoder
                    .forward(&Batch::from_iter(ids.iter().map(|ids| Sequence { ids, types: &[] })))
                    .unwrap(),
                &expected.concat(),
                tolerance,
            );
        }
    }
}
