//! The tag head: from a tile's states to its tokens' logits, and to how sure the model is of them.

use std::f32::consts::LOG2_E;

use super::layer::Scratch;
use super::linear::PackedLinear;
use super::math::{exp2, largest, transpose};
use super::simd::{LANES, Simd};
use crate::model::Linear;

pub struct Classifier<S: Simd> {
    simd: S,
    linear: PackedLinear<S>,
    pub tags: usize,
}

#[derive(Default)]
pub struct Classified {
    /// `[token][tag]`
    pub logits: Vec<f32>,
    /// For each token, the probability of its best tag.
    pub confidences: Vec<f32>,
}

impl<S: Simd> Classifier<S> {
    pub fn new(simd: S, linear: &Linear) -> Self {
        Self { simd, linear: PackedLinear::new(simd, linear, 1.0), tags: linear.outputs() }
    }

    /// Appends to `classified` the results of all the lanes of a tile.
    pub fn apply(&self, states: &[S::Vector], scratch: &mut Scratch<S>, classified: &mut Classified) {
        let Self { simd, tags, .. } = *self;
        let Classified { logits, confidences } = classified;
        let tile = &mut scratch.tile[..tags.next_multiple_of(LANES)];
        self.linear.apply(
            scratch.operand.set(simd, states),
            tile.iter_mut(),
            #[inline(always)]
            |place, output| *place = output,
        );
        simd.vectorise(
            #[inline(always)]
            || {
                confidences.extend(bytemuck::cast::<_, [f32; LANES]>(best_probability(simd, &tile[..tags])));
                let blocks = tile.as_chunks_mut::<LANES>().0;
                for block in blocks.iter_mut() {
                    *block = transpose(simd, *block);
                }
                for token in 0..LANES {
                    let end = logits.len() + tags;
                    for block in blocks.iter() {
                        logits.extend_from_slice(bytemuck::cast_ref::<_, [f32; LANES]>(&block[token]));
                    }
                    logits.truncate(end);
                }
            },
        );
    }
}

#[inline(always)]
fn best_probability<S: Simd>(simd: S, logits: &[S::Vector]) -> S::Vector {
    let highest = largest(simd, logits);
    let mut total = simd.splat(0.0);
    for &logit in logits {
        total = simd.add(total, exp2(simd, simd.mul(simd.sub(logit, highest), simd.splat(LOG2_E))));
    }
    simd.div(simd.splat(1.0), total)
}
