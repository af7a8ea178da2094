//! Vectorised powers of two, GELU, sums and transposition.

use super::simd::{LANES, ROUNDER, Simd};

/// For `x` from -60 to 0, with a relative error under 3e-6. Lower values count as -60, which keeps
/// slow subnormal numbers out of the sums that follow.
#[inline(always)]
pub fn exp2<S: Simd>(simd: S, x: S::Vector) -> S::Vector {
    const EXPONENT_BIAS: f32 = 127.0;
    const MANTISSA_BITS: i32 = 23;
    let rounder = simd.splat(ROUNDER + EXPONENT_BIAS);
    let x = simd.max(simd.splat(-60.0), x);
    let biased_power = simd.add(x, rounder);
    let remainder = simd.sub(x, simd.sub(biased_power, rounder));
    let minimax = [9.570_12e-3, 5.591_79e-2, 0.240_247_45, 0.693_121_8, 0.999_999_3];
    simd.mul(polynomial(simd, minimax, remainder), simd.shift_left(biased_power, MANTISSA_BITS))
}

/// With an absolute error under 3e-5.
#[inline(always)]
pub fn gelu<S: Simd>(simd: S, x: S::Vector) -> S::Vector {
    // The normal distribution's tail is this polynomial to the power -16: the form of Abramowitz
    // and Stegun, 7.1.28, fitted again with fewer terms.
    let minimax = [5.470_362e-4, 2.091_859_6e-3, 2.349_745e-2, 5.146_419e-2, 1.044_352_9];
    let positive = simd.max(simd.splat(0.0), x);
    let magnitude = simd.abs(x);
    let mut power = polynomial(simd, minimax, magnitude);
    for _ in 0..4 {
        power = simd.mul(power, power);
    }
    simd.sub(positive, simd.div(magnitude, power))
}

/// Swaps lanes and vectors: from a vector for each token to one for each column, or back.
#[inline(always)]
pub fn transpose<S: Simd>(simd: S, mut vectors: [S::Vector; LANES]) -> [S::Vector; LANES] {
    for _ in 0..LANES.ilog2() {
        let before = vectors;
        for index in 0..LANES / 2 {
            let [low, high] = simd.interleave(before[index], before[index + LANES / 2]);
            vectors[2 * index] = low;
            vectors[2 * index + 1] = high;
        }
    }
    vectors
}

/// Horner's rule, highest degree first.
#[inline(always)]
fn polynomial<S: Simd>(simd: S, coefficients: [f32; 5], x: S::Vector) -> S::Vector {
    let mut value = simd.splat(coefficients[0]);
    for &coefficient in &coefficients[1..] {
        value = simd.mul_add(value, x, simd.splat(coefficient));
    }
    value
}

/// Folds `values` with `step` in four chains, which the processor overlaps, and joins those with `join`.
#[inline(always)]
fn fold<Vector: Copy>(
    values: &[Vector],
    start: Vector,
    step: impl Fn(Vector, Vector) -> Vector,
    join: impl Fn(Vector, Vector) -> Vector,
) -> Vector {
    let mut chains = [start; 4];
    let (fours, rest) = values.as_chunks::<4>();
    for four in fours {
        for chain in 0..4 {
            chains[chain] = step(chains[chain], four[chain]);
        }
    }
    for &value in rest {
        chains[0] = step(chains[0], value);
    }
    join(join(chains[0], chains[1]), join(chains[2], chains[3]))
}

#[inline(always)]
pub fn sum<S: Simd>(simd: S, values: &[S::Vector]) -> S::Vector {
    fold(
        values,
        simd.splat(0.0),
        #[inline(always)]
        |sum, value| simd.add(sum, value),
        #[inline(always)]
        |a, b| simd.add(a, b),
    )
}

#[inline(always)]
pub fn sum_of_squares<S: Simd>(simd: S, values: &[S::Vector]) -> S::Vector {
    fold(
        values,
        simd.splat(0.0),
        #[inline(always)]
        |sum, value| simd.mul_add(value, value, sum),
        #[inline(always)]
        |a, b| simd.add(a, b),
    )
}

#[inline(always)]
pub fn largest<S: Simd>(simd: S, values: &[S::Vector]) -> S::Vector {
    fold(
        values,
        simd.splat(f32::MIN),
        #[inline(always)]
        |largest, value| simd.max(largest, value),
        #[inline(always)]
        |a, b| simd.max(a, b),
    )
}

#[inline(always)]
pub fn largest_magnitude<S: Simd>(simd: S, values: &[S::Vector]) -> S::Vector {
    fold(
        values,
        simd.splat(0.0),
        #[inline(always)]
        |largest, value| simd.max(largest, simd.abs(value)),
        #[inline(always)]
        |a, b| simd.max(a, b),
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::encoder::cpu::sets::{WithSimd, on_each_set};
    use crate::encoder::reference;

    struct CheckErrorBounds;

    fn check_error_bounds(simd: impl Simd) {
        let first = |vector| bytemuck::cast_slice::<_, f32>(&[vector])[0];
        for x in (-60_000..=0).map(|step| step as f32 / 1000.0) {
            let error = first(exp2(simd, simd.splat(x))) / x.exp2() - 1.0;
            assert!(error.abs() < 3e-6, "exp2({x}) is off by {error}");
        }
        for x in (-20_000..=20_000).map(|step| step as f32 / 1000.0).chain([-6e4, 6e4]) {
            let error = first(gelu(simd, simd.splat(x))) - reference::gelu(x);
            assert!(error.abs() < 3e-5, "gelu({x}) is off by {error}");
        }
    }

    impl WithSimd for CheckErrorBounds {
        type Output = ();

        fn run(&self, simd: impl Simd) {
            check_error_bounds(simd);
        }
    }

    #[test]
    fn approximations_stay_within_their_stated_error() {
        assert!(on_each_set::<false, _>(&CheckErrorBounds).count() > 0);
    }
}
