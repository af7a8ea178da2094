//! The matrix product, in 16-bit integers, which processors multiply twice as fast as fp32.
//!
//! Each token's inputs, and each output's weights, are scaled to one Euclidean length. No value
//! can then be past that length, nor any sum of products past its square, so nothing saturates.
//! For the built-in models, rounding so loses less than rounding to fp16 does.

use half::slice::HalfFloatSliceExt;

use super::math::sum_of_squares;
use super::simd::Simd;
use crate::model::Linear;

/// Under 2¹⁵, with room for what rounding adds.
const LENGTH: f32 = 32_000.0;
/// Keeps the scale of a vector of zeros finite.
const LEAST_SQUARES: f32 = 1e-20;

/// A tile, ready to be multiplied.
pub struct Operand<S: Simd> {
    pairs: Vec<S::Inputs>,
    /// What one unit of `pairs` stands for.
    unit: S::Vector,
}

impl<S: Simd> Operand<S> {
    pub fn new(simd: S) -> Self {
        Self { pairs: Vec::new(), unit: simd.splat(0.0) }
    }

    pub fn set(&mut self, simd: S, tile: &[S::Vector]) -> &Self {
        simd.vectorise(
            #[inline(always)]
            || {
                let length = simd.sqrt(simd.add(sum_of_squares(simd, tile), simd.splat(LEAST_SQUARES)));
                let scale = simd.div(simd.splat(LENGTH), length);
                let zero = simd.splat(0.0);
                self.unit = simd.mul(length, simd.splat(1.0 / LENGTH));
                let (pairs, odd) = tile.as_chunks();
                let count = pairs.len() + odd.len();
                if self.pairs.len() < count {
                    self.pairs.resize(count, simd.inputs([zero, zero], scale));
                }
                for (scaled, &pair) in self.pairs.iter_mut().zip(pairs) {
                    *scaled = simd.inputs(pair, scale);
                }
                if let &[last] = odd {
                    self.pairs[pairs.len()] = simd.inputs([last, zero], scale);
                }
            },
        );
        self
    }
}

pub struct PackedLinear<S: Simd> {
    /// `[panel][pair of inputs][output in the panel]`, with zeros past the last output.
    weights: Vec<S::Weights>,
    pairs: usize,
    /// Filled up to whole panels.
    outputs: Vec<Output>,
}

#[derive(Clone, Copy)]
struct Output {
    /// What one unit of its weights stands for.
    unit: f32,
    bias: f32,
}

impl<S: Simd> PackedLinear<S> {
    /// Gives the outputs of `linear`, times `factor`.
    pub fn new(linear: &Linear, factor: f32) -> Self {
        let inputs = linear.inputs();
        let pairs = inputs.div_ceil(2);
        let mut rows = vec![vec![0.0; 2 * pairs]; linear.outputs().next_multiple_of(S::PANEL_OUTPUTS)];
        let mut outputs = Vec::new();
        for ((row, halves), bias) in rows.iter_mut().zip(linear.weight.chunks(inputs)).zip(&linear.bias) {
            halves.convert_to_f32_slice(&mut row[..inputs]);
            let unit =
                (row.iter().map(|weight| weight * weight).sum::<f32>() + LEAST_SQUARES).sqrt() / LENGTH;
            row.iter_mut().for_each(|weight| *weight /= unit);
            outputs.push(Output { unit: unit * factor, bias: bias * factor });
        }
        outputs.resize(rows.len(), Output { unit: 0.0, bias: 0.0 });
        let mut weights = Vec::with_capacity(rows.len() * pairs);
        for panel in rows.chunks(S::PANEL_OUTPUTS) {
            for pair in 0..pairs {
                weights.extend(panel.iter().map(|row| S::weights(row.as_chunks().0[pair])));
            }
        }
        Self { weights, pairs, outputs }
    }

    /// Calls `finish` with each of `places` in turn and its output, so that what follows needs no pass of its own.
    #[inline(always)]
    pub fn apply<Place>(
        &self,
        simd: S,
        input: &Operand<S>,
        places: impl Iterator<Item = Place>,
        finish: impl Fn(Place, S::Vector),
    ) {
        let panels = self.weights.chunks_exact(self.pairs * S::PANEL_OUTPUTS);
        simd.vectorise(
            #[inline(always)]
            || {
                // Moved into locals, which the compiler can keep in registers.
                let token_unit = input.unit;
                let mut places = places;
                let finish = finish;
                for (panel, outputs) in panels.zip(self.outputs.chunks_exact(S::PANEL_OUTPUTS)) {
                    let mut sums = [simd.no_sums(); 16];
                    for (&inputs, weights) in input.pairs.iter().zip(panel.chunks_exact(S::PANEL_OUTPUTS)) {
                        for output in 0..S::PANEL_OUTPUTS {
                            sums[output] = simd.dot(sums[output], inputs, &weights[output]);
                        }
                    }
                    // With a fixed count this loop is unrolled, and the sums never leave their registers.
                    for output in 0..S::PANEL_OUTPUTS {
                        let Output { unit, bias } = outputs[output];
                        let product = simd.mul(simd.floats(sums[output]), token_unit);
                        if let Some(place) = places.next() {
                            finish(place, simd.mul_add(product, simd.splat(unit), simd.splat(bias)));
                        }
                    }
                }
            },
        );
    }
}
