//! The softmax over each word's tags, for the decoder. Here alone the lanes of a vector are not tokens.

use std::array;
use std::f32::consts::LOG2_E;

use bytemuck::cast;

use super::math::exp2;
use super::sets::{WithSimd, on_fastest_set};
use super::simd::{LANES, Simd};

type Kernel = dyn Fn(&mut [f32], usize);

/// The default one uses the fastest instructions that this processor has.
pub struct Softmax(Box<Kernel>);

impl Default for Softmax {
    fn default() -> Self {
        on_fastest_set::<false, _>(&NewSoftmax)
    }
}

struct NewSoftmax;

impl WithSimd for NewSoftmax {
    type Output = Softmax;

    fn run(&self, simd: impl Simd) -> Softmax {
        Softmax(Box::new(move |rows, width| {
            simd.vectorise(
                #[inline(always)]
                || {
                    for row in rows.chunks_exact_mut(width) {
                        softmax(simd, row.as_chunks_mut().0);
                    }
                },
            );
        }))
    }
}

impl Softmax {
    /// Turns each row of finite scores into probabilities, none of them zero.
    /// `width` is a multiple of `LANES`: pad the rows with `f32::MIN`.
    pub fn apply(&self, rows: &mut [f32], width: usize) {
        self.0(rows, width);
    }
}

#[inline(always)]
fn softmax(simd: impl Simd, scores: &mut [[f32; LANES]]) {
    let mut highest = simd.splat(f32::MIN);
    for &lanes in scores.iter() {
        highest = simd.max(highest, cast(lanes));
    }
    let highest = simd.splat(across_lanes(cast(highest), |a, b| if a > b { a } else { b }));
    let mut total = simd.splat(0.0);
    for lanes in scores.iter_mut() {
        let powers = exp2(simd, simd.mul(simd.sub(cast(*lanes), highest), simd.splat(LOG2_E)));
        total = simd.add(total, powers);
        *lanes = cast(powers);
    }
    let share = simd.splat(1.0 / across_lanes(cast(total), |a, b| a + b));
    for lanes in scores {
        *lanes = cast(simd.mul(cast(*lanes), share));
    }
}

/// Combines half of the lanes with the other half until one is left, which compiles to vector instructions.
#[inline(always)]
fn across_lanes(lanes: [f32; LANES], combine: impl Fn(f32, f32) -> f32) -> f32 {
    let eight: [f32; 8] = array::from_fn(|lane| combine(lanes[lane], lanes[lane + 8]));
    let four: [f32; 4] = array::from_fn(|lane| combine(eight[lane], eight[lane + 4]));
    combine(combine(four[0], four[2]), combine(four[1], four[3]))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::encoder::cpu::sets::on_each_set;

    #[test]
    fn each_row_gets_its_own_probabilities_and_padding_none() {
        for softmax in on_each_set::<false, _>(&NewSoftmax) {
            let mut rows = [f32::MIN; 4 * LANES];
            rows[0] = 1.0;
            rows[LANES + 1] = 1.0 + 3f32.ln();
            rows[2 * LANES + 5] = -500.0;
            softmax.apply(&mut rows, 2 * LANES);
            for (index, expected) in [(0, 0.25), (1, 0.0), (LANES + 1, 0.75), (2 * LANES + 5, 1.0)] {
                assert!((rows[index] - expected).abs() < 1e-5, "{index}: {}", rows[index]);
            }
        }
    }
}
