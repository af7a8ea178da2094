//! Self-attention within one sequence.
//!
//! The lanes of a vector are queries. The softmax then runs down the keys with no mask and no sum
//! across lanes, which would cost more than the products do on a sequence as short as an address.

use std::array;
use std::f32::consts::LOG2_E;
use std::ops::Range;

use super::columns::{Columns, read, write};
use super::math::exp2;
use super::simd::{LANES, Simd};

/// Keys, or columns of values, taken at once, so that one load serves several products. What a
/// last block makes of the next sequence or the next head is dropped.
const BLOCK: usize = 4;

/// What the queries must have been multiplied by. Scores are then in bits.
pub fn query_factor(head_size: usize) -> f32 {
    LOG2_E / (head_size as f32).sqrt()
}

pub struct Attention<S: Simd> {
    /// Queries, keys and values.
    pub inputs: [Columns; 3],
    pub context: Columns,
    hidden: usize,
    /// `[column]` of one head.
    queries: Vec<S::Vector>,
    /// `[key]`
    scores: Vec<S::Vector>,
}

impl<S: Simd> Attention<S> {
    pub fn new(simd: S, hidden: usize, heads: usize) -> Self {
        let queries = vec![simd.splat(0.0); hidden / heads];
        Self { inputs: Default::default(), context: Columns::default(), hidden, queries, scores: Vec::new() }
    }

    pub fn make_room(&mut self, simd: S, tokens: usize) {
        for columns in self.inputs.iter_mut().chain([&mut self.context]) {
            columns.reshape(self.hidden + BLOCK, tokens);
        }
        self.scores.resize(tokens + BLOCK, simd.splat(0.0));
    }

    /// Fills the context of `tokens`, and spoils that of the next few: take sequences in order.
    pub fn apply(&mut self, simd: S, tokens: Range<usize>) {
        simd.vectorise(
            #[inline(always)]
            || {
                for first_query in tokens.clone().step_by(LANES) {
                    for head in (0..self.hidden).step_by(self.queries.len()) {
                        self.score(simd, head, first_query, &tokens);
                        let share = exponentiate(simd, &mut self.scores[..tokens.len()]);
                        self.mix(simd, head, first_query, &tokens, share);
                    }
                }
            },
        );
    }

    #[inline(always)]
    fn score(&mut self, simd: S, head: usize, first_query: usize, tokens: &Range<usize>) {
        let [queries, keys, _] = &self.inputs;
        for (query, column) in self.queries.iter_mut().zip(queries.starting_at(head)) {
            *query = read(column, first_query);
        }
        let keys = keys.starting_at(head);
        for (scores, first_key) in self.scores.as_chunks_mut().0.iter_mut().zip(tokens.clone().step_by(BLOCK))
        {
            let mut sums = [simd.splat(0.0); BLOCK];
            let mut keys = keys.clone();
            for &query in &self.queries {
                let Some(column) = keys.next() else { break };
                for (sum, &key) in sums.iter_mut().zip(&column[first_key..][..BLOCK]) {
                    *sum = simd.mul_add(query, simd.splat(key), *sum);
                }
            }
            *scores = sums;
        }
    }

    #[inline(always)]
    fn mix(&mut self, simd: S, head: usize, first_query: usize, tokens: &Range<usize>, share: S::Vector) {
        let powers = &self.scores[..tokens.len()];
        let (mut values, mut context) =
            (self.inputs[2].starting_at(head), self.context.starting_at_mut(head));
        for _ in 0..self.queries.len().div_ceil(BLOCK) {
            let columns: [_; BLOCK] = array::from_fn(
                #[inline(always)]
                |_| &values.next().unwrap_or_default()[tokens.start..][..powers.len()],
            );
            let mut sums = [simd.splat(0.0); BLOCK];
            for key in 0..powers.len() {
                for (sum, column) in sums.iter_mut().zip(columns) {
                    *sum = simd.mul_add(powers[key], simd.splat(column[key]), *sum);
                }
            }
            for sum in sums {
                write(context.next().unwrap_or_default(), first_query, simd.mul(sum, share));
            }
        }
    }
}

/// The softmax, but for its last step: returns what the scores are still to be multiplied by.
#[inline(always)]
fn exponentiate<S: Simd>(simd: S, scores: &mut [S::Vector]) -> S::Vector {
    let mut highest = simd.splat(f32::MIN);
    for &score in scores.iter() {
        highest = simd.max(highest, score);
    }
    let mut total = simd.splat(0.0);
    for score in scores {
        *score = exp2(simd, simd.sub(*score, highest));
        total = simd.add(total, *score);
    }
    simd.div(simd.splat(1.0), total)
}
