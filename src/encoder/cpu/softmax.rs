//! The softmax over one word's tags, for the decoder. Here alone the lanes of a vector are not tokens.

use std::array;
use std::f32::consts::LOG2_E;

use super::math;
use super::portable::{HAS_FUSED_PRODUCT, Portable};
use super::simd::{LANES, Simd};

/// Turns finite scores into probabilities, none of them zero. Pad `scores` with `f32::MIN`.
pub fn softmax(scores: &mut [[f32; LANES]]) {
    let simd = Portable::<HAS_FUSED_PRODUCT>;
    let highest = scores.iter().fold(simd.splat(f32::MIN), |highest, &vector| simd.max(highest, vector));
    let highest = simd.splat(across_lanes(highest, |a, b| if a > b { a } else { b }));
    let mut total = simd.splat(0.0);
    for vector in scores.iter_mut() {
        *vector = math::exp2(simd, simd.mul(simd.sub(*vector, highest), simd.splat(LOG2_E)));
        total = simd.add(total, *vector);
    }
    let share = simd.splat(1.0 / across_lanes(total, |a, b| a + b));
    scores.iter_mut().for_each(|vector| *vector = simd.mul(*vector, share));
}

/// Combines half of the lanes with the other half until one is left, which compiles to vector instructions.
#[inline(always)]
fn across_lanes(lanes: [f32; LANES], combine: impl Fn(f32, f32) -> f32) -> f32 {
    let eight: [f32; 8] = array::from_fn(|lane| combine(lanes[lane], lanes[lane + 8]));
    let four: [f32; 4] = array::from_fn(|lane| combine(eight[lane], eight[lane + 4]));
    combine(combine(four[0], four[2]), combine(four[1], four[3]))
}
