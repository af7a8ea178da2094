//! Self-attention within one sequence.
//!
//! The lanes of a vector are queries. The softmax then runs down the keys with no mask and no sum
//! across lanes, which would cost more than the products do on a sequence as short as an address.
//! A head's columns are taken `PANEL_OUTPUTS` at a time, which is what fits in the registers.

use std::f32::consts::LOG2_E;
use std::ops::Range;

use super::columns::{ColumnMatrix, read, write};
use super::math::{exp2, largest};
use super::simd::{LANES, Simd};

/// What the queries must have been multiplied by. Scores are then in bits.
pub fn query_factor(head_size: usize) -> f32 {
    LOG2_E / (head_size as f32).sqrt()
}

pub struct Attention<S: Simd> {
    pub queries: ColumnMatrix,
    pub keys: Tiles<S>,
    pub values: Tiles<S>,
    pub context: ColumnMatrix,
    hidden: usize,
    head_size: usize,
    /// `[key]`
    scores: Vec<S::Vector>,
}

/// `[tile][column]`, so that one token's columns lie at fixed distances from each other.
pub struct Tiles<S: Simd> {
    vectors: Vec<S::Vector>,
    /// With zeros after the last column, into which a head's last panel may reach.
    columns: usize,
}

impl<S: Simd> Tiles<S> {
    pub fn tile_mut(&mut self, first_token: usize) -> &mut [S::Vector] {
        &mut self.vectors[first_token / LANES * self.columns..][..self.columns]
    }

    /// Gives a panel of one token's columns, by their index in the panel.
    #[inline(always)]
    fn panel(&self, token: usize, first_column: usize) -> impl Fn(usize) -> f32 {
        let vectors = &self.vectors[token / LANES * self.columns + first_column..][..S::PANEL_OUTPUTS];
        let columns: &[[f32; LANES]] = bytemuck::cast_slice(vectors);
        #[inline(always)]
        move |column| columns[column][token % LANES]
    }
}

impl<S: Simd> Attention<S> {
    pub fn new(hidden: usize, heads: usize) -> Self {
        let head_size = hidden / heads;
        let columns = hidden - head_size + head_size.next_multiple_of(S::PANEL_OUTPUTS);
        Self {
            queries: ColumnMatrix::default(),
            keys: Tiles { vectors: Vec::new(), columns },
            values: Tiles { vectors: Vec::new(), columns },
            context: ColumnMatrix::default(),
            hidden,
            head_size,
            scores: Vec::new(),
        }
    }

    pub fn make_room(&mut self, simd: S, tokens: usize) {
        self.queries.reshape(self.hidden, tokens);
        self.context.reshape(self.hidden, tokens);
        for Tiles { vectors, columns } in [&mut self.keys, &mut self.values] {
            vectors.resize(vectors.len().max(tokens.div_ceil(LANES) * *columns), simd.splat(0.0));
        }
        self.scores.resize(self.scores.len().max(tokens), simd.splat(0.0));
    }

    /// Fills the context of `tokens`, and spoils that of the next few: take sequences in order.
    pub fn apply(&mut self, simd: S, tokens: Range<usize>) {
        simd.vectorise(
            #[inline(always)]
            || {
                for first_query in tokens.clone().step_by(LANES) {
                    for first_column in (0..self.hidden).step_by(self.head_size) {
                        let head = first_column..first_column + self.head_size;
                        self.score(simd, &head, first_query, &tokens);
                        let share = exponentiate(simd, &mut self.scores[..tokens.len()]);
                        self.mix(simd, &head, first_query, &tokens, share);
                    }
                }
            },
        );
    }

    #[inline(always)]
    fn score(&mut self, simd: S, head: &Range<usize>, first_query: usize, tokens: &Range<usize>) {
        let zero = simd.splat(0.0);
        for first_column in head.clone().step_by(S::PANEL_OUTPUTS) {
            let mut queries = [zero; 16];
            let mut columns = self.queries.starting_at(first_column).take(head.end - first_column);
            for query in &mut queries[..S::PANEL_OUTPUTS] {
                if let Some(column) = columns.next() {
                    *query = read(column, first_query);
                }
            }
            for (score, token) in self.scores.iter_mut().zip(tokens.clone()) {
                let key = self.keys.panel(token, first_column);
                // Two chains, which the processor overlaps.
                let mut sums = [if first_column == head.start { zero } else { *score }, zero];
                for column in 0..S::PANEL_OUTPUTS {
                    sums[column % 2] =
                        simd.mul_add(queries[column], simd.splat(key(column)), sums[column % 2]);
                }
                *score = simd.add(sums[0], sums[1]);
            }
        }
    }

    #[inline(always)]
    fn mix(
        &mut self,
        simd: S,
        head: &Range<usize>,
        first_query: usize,
        tokens: &Range<usize>,
        share: S::Vector,
    ) {
        for first_column in head.clone().step_by(S::PANEL_OUTPUTS) {
            let mut sums = [simd.splat(0.0); 16];
            for (&power, token) in self.scores.iter().zip(tokens.clone()) {
                let value = self.values.panel(token, first_column);
                for (column, sum) in sums[..S::PANEL_OUTPUTS].iter_mut().enumerate() {
                    *sum = simd.mul_add(power, simd.splat(value(column)), *sum);
                }
            }
            let mut columns = self.context.starting_at_mut(first_column).take(head.end - first_column);
            for &sum in &sums[..S::PANEL_OUTPUTS] {
                if let Some(column) = columns.next() {
                    write(column, first_query, simd.mul(sum, share));
                }
            }
        }
    }
}

/// The softmax, but for its last step: returns what the scores are still to be multiplied by.
#[inline(always)]
fn exponentiate<S: Simd>(simd: S, scores: &mut [S::Vector]) -> S::Vector {
    let highest = largest(simd, scores);
    let mut total = simd.splat(0.0);
    for score in scores {
        *score = exp2(simd, simd.sub(*score, highest));
        total = simd.add(total, *score);
    }
    simd.div(simd.splat(1.0), total)
}
