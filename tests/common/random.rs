//! Seeded cases, random weights and batches, and the comparison of their logits.

use facteur::internal::encoder::{Batch, Layer, Linear, Norm, Sequence, Shortcuts, Weights};
use half::f16;
use proptest::test_runner::{Config, RngSeed};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

const VOCABULARY: u32 = 50;
const TOKEN_TYPES: u8 = 7;
pub const POSITIONS: usize = 512;

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..Config::default() }
}

/// Fails on NaN too.
pub fn assert_close(found: &[f32], expected: &[f32], tolerance: f32) {
    assert_eq!(found.len(), expected.len());
    for (index, (found, expected)) in found.iter().zip(expected).enumerate() {
        assert!((found - expected).abs() <= tolerance, "value {index} is {found}, not {expected}");
    }
}

pub struct Random(Xoshiro256PlusPlus);

impl Random {
    pub fn new() -> Self {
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

    pub fn weights(
        &mut self,
        layers: usize,
        heads: usize,
        hidden: usize,
        wide: usize,
        tags: usize,
    ) -> Weights {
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
            type_embeddings: self.halves(usize::from(TOKEN_TYPES) * hidden, 1.0),
            embedding_norm: self.norm(hidden),
            classifier: self.linear(hidden, tags),
            shortcuts: Shortcuts::default(),
        }
    }

    pub fn batch(&mut self, lengths: &[usize]) -> Batch {
        let mut batch = Batch::default();
        for &length in lengths {
            let ids: Vec<_> = (0..length).map(|_| self.0.random_range(0..VOCABULARY)).collect();
            let types: Vec<_> = (0..length).map(|_| self.0.random_range(0..TOKEN_TYPES)).collect();
            batch.push(Sequence { ids: &ids, types: &types });
        }
        batch
    }
}
