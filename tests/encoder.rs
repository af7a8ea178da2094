//! Holds the fast encoders to the reference, on random weights of any shape.

mod common;

use facteur::encoder::{Batch, Encoder, Reference, cpu};
use facteur::model::{Layer, Linear, Norm, Weights};
use half::f16;
use proptest::collection::vec;
use proptest::proptest;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

const VOCABULARY: u32 = 50;
const POSITIONS: usize = 512;

struct Random(Xoshiro256PlusPlus);

impl Random {
    fn new() -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(0))
    }

    fn values(&mut self, count: usize, scale: f32) -> Vec<f32> {
        (0..count).map(|_| self.0.random_range(-scale..scale)).collect()
    }

    fn halves(&mut self, count: usize, scale: f32) -> Vec<f16> {
        self.values(count, scale).into_iter().map(f16::from_f32).collect()
    }

    fn linear(&mut self, inputs: usize, outputs: usize) -> Linear {
        Linear {
            weight: self.halves(inputs * outputs, 2.5 / (inputs as f32).sqrt()),
            bias: self.values(outputs, 0.5),
        }
    }

    fn norm(&mut self, hidden: usize) -> Norm {
        Norm { gain: self.values(hidden, 1.5), bias: self.values(hidden, 0.5), epsilon: 1e-3 }
    }

    fn weights(&mut self, layers: usize, heads: usize, hidden: usize, wide: usize, tags: usize) -> Weights {
        let mut layer = || Layer {
            query: self.linear(hidden, hidden),
            key: self.linear(hidden, hidden),
            value: self.linear(hidden, hidden),
            attention_output: self.linear(hidden, hidden),
            attention_norm: self.norm(hidden),
            expand: self.linear(hidden, wide),
            contract: self.linear(wide, hidden),
            output_norm: self.norm(hidden),
        };
        Weights {
            hidden,
            heads,
            layers: (0..layers).map(|_| layer()).collect(),
            token_embeddings: self.halves(VOCABULARY as usize * hidden, 1.0),
            position_embeddings: self.values(POSITIONS * hidden, 1.0),
            embedding_norm: self.norm(hidden),
            classifier: self.linear(hidden, tags),
        }
    }

    fn batch(&mut self, lengths: &[usize]) -> Batch {
        let mut ids = |length| (0..length).map(|_| self.0.random_range(0..VOCABULARY)).collect::<Vec<_>>();
        lengths.iter().map(|&length| ids(length)).collect()
    }
}

fn check(weights: Weights, lengths: &[usize]) {
    let batch = Random::new().batch(lengths);
    let expected = Reference(weights.clone()).forward(&batch);
    for encoder in [cpu::portable(&weights), cpu::fastest(&weights)] {
        let together = encoder.forward(&batch);
        common::assert_close(&together, &expected, 2e-4);
        let alone: Vec<f32> =
            batch.sequences().flat_map(|ids| encoder.forward(&Batch::from_iter([ids]))).collect();
        assert!(together == alone, "{}: a sequence's logits depend on its batch", encoder.device());
    }
}

proptest! {
    #![proptest_config(common::seeded(40))]

    #[test]
    fn odd_shapes_and_ragged_batches_match_the_reference(
        layers in 1..3usize,
        heads in 1..5usize,
        head_size in 3..27usize,
        wide in 1..70usize,
        tags in 1..35usize,
        lengths in vec(1..40usize, 0..9),
    ) {
        check(Random::new().weights(layers, heads, heads * head_size, wide, tags), &lengths);
    }
}

#[test]
fn the_longest_sequence_matches_the_reference() {
    check(Random::new().weights(1, 2, 16, 16, 3), &[3, POSITIONS, 1]);
}

#[test]
fn the_wide_shape_matches_the_reference() {
    check(Random::new().weights(6, 8, 128, 3072, 17), &[5, 9]);
}

#[test]
#[cfg(target_arch = "x86_64")]
fn avx2_is_chosen_where_the_processor_has_it() {
    let expected = if is_x86_feature_detected!("avx2") { "cpu (avx2)" } else { "cpu (portable)" };
    assert_eq!(cpu::fastest(&Random::new().weights(1, 1, 1, 1, 1)).device(), expected);
}
