//! The matrix product, over weights packed in the order it reads them.

use std::array;

use half::f16;

use super::math::gelu;
use super::matrix::{Matrix, TILE_COLUMNS, TILE_ROWS, TILE_VECTORS, padded_row};
use super::simd::{LANES, Lanes, Simd};
use crate::model::Linear;

/// What happens to each sum on its way from the registers to the output.
#[derive(Clone, Copy)]
pub enum Finish {
    Store,
    Gelu,
    /// The residual connection.
    AddToOutput,
}

pub struct PackedLinear<S: Simd> {
    /// `[panel][input]`, where a panel is `TILE_COLUMNS` outputs.
    panels: Vec<[S::Weights; TILE_VECTORS]>,
    bias: Vec<Lanes>,
    inputs: usize,
}

impl<S: Simd> PackedLinear<S> {
    pub fn new(linear: &Linear) -> Self {
        let inputs = linear.inputs();
        let weight = |output: usize, input: usize| {
            linear.weight.get(output * inputs + input).copied().unwrap_or(f16::ZERO)
        };
        let mut panels = Vec::new();
        for first_output in (0..linear.outputs()).step_by(TILE_COLUMNS) {
            panels.extend((0..inputs).map(|input| {
                array::from_fn(|vector| {
                    S::pack(array::from_fn(|lane| weight(first_output + vector * LANES + lane, input)))
                })
            }));
        }
        Self { panels, bias: padded_row(&linear.bias), inputs }
    }

    pub fn apply(&self, simd: S, input: &Matrix, finish: Finish, output: &mut Matrix) {
        let width = output.width();
        let panels = self.panels.chunks_exact(self.inputs).zip(self.bias.as_chunks().0);
        simd.vectorise(
            #[inline(always)]
            || {
                // A panel stays in the nearest cache while all the rows pass by it.
                for (index, (panel, bias)) in panels.enumerate() {
                    for (input_band, output_band) in input.bands(TILE_ROWS).zip(output.bands_mut(TILE_ROWS)) {
                        let tile = multiply_tile(simd, input_band, input.width(), panel, bias);
                        for (row, sums) in tile.into_iter().enumerate() {
                            let outputs =
                                &mut output_band[row * width + index * TILE_VECTORS..][..TILE_VECTORS];
                            for (output, sum) in outputs.iter_mut().zip(sums) {
                                *output = simd.store(match finish {
                                    Finish::Store => sum,
                                    Finish::Gelu => gelu(simd, sum),
                                    Finish::AddToOutput => simd.add(sum, simd.load(output)),
                                });
                            }
                        }
                    }
                }
            },
        );
    }
}

/// Every row's sums are taken in the same order, so a token's result is the same in any batch.
#[inline(always)]
fn multiply_tile<S: Simd>(
    simd: S,
    band: &[Lanes],
    width: usize,
    panel: &[[S::Weights; TILE_VECTORS]],
    bias: &[Lanes; TILE_VECTORS],
) -> [[S::Vector; TILE_VECTORS]; TILE_ROWS] {
    // Cutting the rows to the panel's length takes the bounds checks out of the loop.
    let mut rows: [&[f32]; TILE_ROWS] = [&[]; TILE_ROWS];
    for (index, row) in rows.iter_mut().enumerate() {
        *row = &band[index * width..].as_flattened()[..panel.len()];
    }
    let mut sums = [[simd.load(&bias[0]), simd.load(&bias[1])]; TILE_ROWS];
    for (input, [left, right]) in panel.iter().enumerate() {
        let (left, right) = (simd.load_weights(left), simd.load_weights(right));
        for row in 0..TILE_ROWS {
            let value = simd.splat(rows[row][input]);
            sums[row] = [simd.mul_add(value, left, sums[row][0]), simd.mul_add(value, right, sums[row][1])];
        }
    }
    sums
}
