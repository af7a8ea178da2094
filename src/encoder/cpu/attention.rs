//! Self-attention within one sequence.
//!
//! The lanes of a vector are eight queries. The softmax then runs down the keys with no mask and no
//! sum across lanes, which would cost more than the products do on a sequence as short as an address.

use std::ops::Range;

use half::f16;

use super::math::exp;
use super::matrix::Matrix;
use super::simd::{LANES, Lanes, Simd};
use crate::model::{Layer, Linear};

/// How heads lie in a row: each padded with zeros to whole vectors.
#[derive(Clone, Copy)]
pub struct Heads {
    count: usize,
    size: usize,
    vectors: usize,
}

impl Heads {
    pub fn new(count: usize, hidden: usize) -> Self {
        Self { count, size: hidden / count, vectors: (hidden / count).div_ceil(LANES) }
    }

    pub fn columns(self) -> usize {
        self.count * self.vectors * LANES
    }

    /// One product that gives queries, keys and values side by side, in this layout.
    pub fn input_projection(self, layer: &Layer) -> Linear {
        let parts = [&layer.query, &layer.key, &layer.value];
        Linear {
            weight: parts.iter().flat_map(|part| self.pad(&part.weight, part.inputs(), f16::ZERO)).collect(),
            bias: parts.iter().flat_map(|part| self.pad(&part.bias, 1, 0.0)).collect(),
        }
    }

    /// The product that follows attention, reading this layout.
    pub fn output_projection(self, layer: &Layer) -> Linear {
        let Linear { weight, bias } = &layer.attention_output;
        Linear { weight: self.pad(weight, 1, f16::ZERO), bias: bias.clone() }
    }

    /// Pads each head in `values`, which has `stride` entries for each column.
    fn pad<T: Copy>(self, values: &[T], stride: usize, zero: T) -> Vec<T> {
        let padding = vec![zero; (self.vectors * LANES - self.size) * stride];
        values.chunks(self.size * stride).flat_map(|head| [head, &padding].concat()).collect()
    }
}

pub struct Attention {
    heads: Heads,
    /// `[column]` of one head, for eight queries.
    queries: Vec<Lanes>,
    /// `[key]`, for the same eight.
    scores: Vec<Lanes>,
}

impl Attention {
    pub fn new(heads: Heads) -> Self {
        Self { heads, queries: vec![[0.0; LANES]; heads.vectors * LANES], scores: Vec::new() }
    }

    /// Fills the rows `tokens` of `context`, from the same rows of the input projection.
    pub fn apply<S: Simd>(
        &mut self,
        simd: S,
        projected: &Matrix,
        tokens: Range<usize>,
        context: &mut Matrix,
    ) {
        let Heads { count, vectors, .. } = self.heads;
        self.scores.resize(tokens.len(), [0.0; LANES]);
        simd.vectorise(
            #[inline(always)]
            || {
                for first in tokens.clone().step_by(LANES) {
                    let block = first..tokens.end.min(first + LANES);
                    for head in 0..count {
                        let (query, key, value) =
                            (head * vectors, (count + head) * vectors, (2 * count + head) * vectors);
                        self.gather_queries(projected, block.clone(), query);
                        self.score(simd, projected, tokens.start, key);
                        self.softmax(simd);
                        for vector in 0..vectors {
                            let mixed = self.mix(simd, projected, tokens.start, value + vector);
                            for (token, mixed) in block.clone().zip(mixed) {
                                context.row_mut(token)[query + vector] = simd.store(mixed);
                            }
                        }
                    }
                }
            },
        );
    }

    /// Lanes past the end of `block` keep earlier queries, whose results are dropped.
    #[inline(always)]
    fn gather_queries(&mut self, projected: &Matrix, block: Range<usize>, first_vector: usize) {
        for (lane, token) in (0..LANES).zip(block) {
            let query = &projected.row(token)[first_vector..];
            for (columns, values) in self.queries.as_chunks_mut::<LANES>().0.iter_mut().zip(query) {
                for (column, &value) in columns.iter_mut().zip(values) {
                    column[lane] = value;
                }
            }
        }
    }

    #[inline(always)]
    fn score<S: Simd>(&mut self, simd: S, projected: &Matrix, first_token: usize, first_vector: usize) {
        self.scores.fill([0.0; LANES]);
        for (vector, queries) in self.queries.as_chunks::<LANES>().0.iter().enumerate() {
            for (score, row) in self.scores.iter_mut().zip(projected.bands(1).skip(first_token)) {
                let mut sum = simd.load(score);
                for (query, &key) in queries.iter().zip(&row[first_vector + vector]) {
                    sum = simd.mul_add(simd.load(query), simd.splat(key), sum);
                }
                *score = simd.store(sum);
            }
        }
    }

    #[inline(always)]
    fn softmax<S: Simd>(&mut self, simd: S) {
        let scale = simd.splat((self.heads.size as f32).sqrt().recip());
        let mut highest = simd.splat(f32::MIN);
        for score in &self.scores {
            highest = simd.max(highest, simd.load(score));
        }
        let mut total = simd.splat(0.0);
        for score in &mut self.scores {
            let power = exp(simd, simd.mul(simd.sub(simd.load(score), highest), scale));
            total = simd.add(total, power);
            *score = simd.store(power);
        }
        let inverse_total = simd.div(simd.splat(1.0), total);
        for score in &mut self.scores {
            *score = simd.store(simd.mul(simd.load(score), inverse_total));
        }
    }

    /// For each of the eight queries, its weighted sum of one vector of the values.
    #[inline(always)]
    fn mix<S: Simd>(
        &self,
        simd: S,
        projected: &Matrix,
        first_token: usize,
        vector: usize,
    ) -> [S::Vector; LANES] {
        let mut sums = [simd.splat(0.0); LANES];
        for (shares, row) in self.scores.iter().zip(projected.bands(1).skip(first_token)) {
            let value = simd.load(&row[vector]);
            for (sum, &share) in sums.iter_mut().zip(shares) {
                *sum = simd.mul_add(simd.splat(share), value, *sum);
            }
        }
        sums
    }
}
