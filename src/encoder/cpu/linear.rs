//! The matrix product, in integers. Processors multiply 16 bits twice as fast as fp32, and 8 bits four times.

use half::slice::HalfFloatSliceExt;

use super::operand::{Operand, PackedRow};
use super::simd::Simd;
use crate::model::Linear;

pub struct PackedLinear<S: Simd> {
    simd: S,
    /// `[panel][word of inputs][output in the panel]`, with zeros past the last output.
    weights: Vec<u32>,
    words: usize,
    /// Filled up to whole panels.
    outputs: Vec<OutputScale>,
}

/// How an output is made from its sum of products.
#[derive(Clone, Copy, Default)]
struct OutputScale {
    first_sum: i32,
    unit: f32,
    bias: f32,
}

impl<S: Simd> PackedLinear<S> {
    /// Gives the outputs of `linear`, times `factor`.
    pub fn new(simd: S, linear: &Linear, factor: f32) -> Self {
        let floats = linear.weight.to_f32_vec();
        let rows: Vec<_> = floats.chunks(linear.inputs()).map(|row| PackedRow::new(simd, row)).collect();
        let scale = |(row, bias): (&PackedRow, &f32)| OutputScale {
            first_sum: row.first_sum,
            unit: row.unit * factor,
            bias: bias * factor,
        };
        let mut outputs: Vec<_> = rows.iter().zip(&linear.bias).map(scale).collect();
        outputs.resize(rows.len().next_multiple_of(S::PANEL_OUTPUTS), OutputScale::default());
        let words = linear.inputs().div_ceil(S::PACKING.inputs());
        let mut weights = Vec::with_capacity(outputs.len() * words);
        for panel in rows.chunks(S::PANEL_OUTPUTS) {
            for word in 0..words {
                weights.extend(panel.iter().map(|row| row.words[word]));
                weights.resize(weights.len().next_multiple_of(S::PANEL_OUTPUTS), 0);
            }
        }
        Self { simd, weights, words, outputs }
    }

    /// Calls `finish` with each of `places` in turn and its output, so that what follows needs no pass of its own.
    #[inline(always)]
    pub fn apply<Place>(
        &self,
        input: &Operand<S>,
        places: impl Iterator<Item = Place>,
        finish: impl Fn(Place, S::Vector),
    ) {
        let simd = self.simd;
        let panels = self.weights.chunks_exact(self.words * S::PANEL_OUTPUTS);
        simd.vectorise(
            #[inline(always)]
            || {
                // Moved into locals, which the compiler can keep in registers.
                let token_unit = input.unit;
                let mut places = places;
                let finish = finish;
                for (panel, outputs) in panels.zip(self.outputs.chunks_exact(S::PANEL_OUTPUTS)) {
                    let mut sums = [token_unit; 16];
                    for output in 0..S::PANEL_OUTPUTS {
                        sums[output] = simd.splat(bytemuck::cast(outputs[output].first_sum));
                    }
                    for (&inputs, weights) in input.words.iter().zip(panel.chunks_exact(S::PANEL_OUTPUTS)) {
                        for output in 0..S::PANEL_OUTPUTS {
                            sums[output] = simd.dot(sums[output], inputs, weights[output]);
                        }
                    }
                    // With a fixed count this loop is unrolled, and the sums never leave their registers.
                    for output in 0..S::PANEL_OUTPUTS {
                        let OutputScale { unit, bias, .. } = outputs[output];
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
