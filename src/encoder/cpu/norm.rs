//! Layer normalisation of a tile, in place.

use super::math::{sum, sum_of_squares};
use super::simd::Simd;
use crate::model::Norm;

pub fn normalise<S: Simd>(simd: S, norm: &Norm, tile: &mut [S::Vector]) {
    simd.vectorise(
        #[inline(always)]
        || {
            let share = simd.splat(1.0 / tile.len() as f32);
            let mean = simd.mul(sum(simd, tile), share);
            for value in tile.iter_mut() {
                *value = simd.sub(*value, mean);
            }
            let variance = simd.mul_add(sum_of_squares(simd, tile), share, simd.splat(norm.epsilon));
            let scale = simd.div(simd.splat(1.0), simd.sqrt(variance));
            for ((value, &gain), &bias) in tile.iter_mut().zip(&norm.gain).zip(&norm.bias) {
                *value = simd.mul_add(simd.mul(*value, scale), simd.splat(gain), simd.splat(bias));
            }
        },
    );
}
