//! Layer normalisation, in place.

use super::matrix::{Matrix, padded_row};
use super::simd::{Lanes, Simd};
use crate::model::Norm;

pub struct PackedNorm {
    gain: Vec<Lanes>,
    bias: Vec<Lanes>,
    /// One in real columns and zero in spare ones, which must stay out of the variance.
    mask: Vec<Lanes>,
    inverse_columns: f32,
    epsilon: f32,
}

impl PackedNorm {
    pub fn new(norm: &Norm) -> Self {
        Self {
            gain: padded_row(&norm.gain),
            bias: padded_row(&norm.bias),
            mask: padded_row(&vec![1.0; norm.gain.len()]),
            inverse_columns: 1.0 / norm.gain.len() as f32,
            epsilon: norm.epsilon,
        }
    }

    pub fn apply<S: Simd>(&self, simd: S, states: &mut Matrix) {
        simd.vectorise(
            #[inline(always)]
            || {
                // Two passes, because each row's work is a long chain and short ones overlap better.
                for row in states.bands_mut(1) {
                    self.centre(simd, row);
                }
                for row in states.bands_mut(1) {
                    self.scale(simd, row);
                }
            },
        );
    }

    #[inline(always)]
    fn centre<S: Simd>(&self, simd: S, row: &mut [Lanes]) {
        let mut total = simd.splat(0.0);
        for lanes in row.iter() {
            total = simd.add(total, simd.load(lanes));
        }
        let minus_mean = simd.splat(-simd.sum(total) * self.inverse_columns);
        for (lanes, mask) in row.iter_mut().zip(&self.mask) {
            *lanes = simd.store(simd.mul_add(minus_mean, simd.load(mask), simd.load(lanes)));
        }
    }

    #[inline(always)]
    fn scale<S: Simd>(&self, simd: S, row: &mut [Lanes]) {
        let mut squares = simd.splat(0.0);
        for lanes in row.iter() {
            squares = simd.mul_add(simd.load(lanes), simd.load(lanes), squares);
        }
        let scale = simd.splat((simd.sum(squares) * self.inverse_columns + self.epsilon).sqrt().recip());
        for ((lanes, gain), bias) in row.iter_mut().zip(&self.gain).zip(&self.bias) {
            *lanes =
                simd.store(simd.mul_add(simd.mul(simd.load(lanes), scale), simd.load(gain), simd.load(bias)));
        }
    }
}
