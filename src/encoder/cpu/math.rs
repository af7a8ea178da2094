//! Vectorised `exp` and GELU.

use std::f32::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};

use super::simd::Simd;

/// For `x` from -40 to 0, with a relative error under 3e-6. Lower values count as -40, which keeps
/// slow subnormal numbers out of the sums that follow.
#[inline(always)]
pub fn exp<S: Simd>(simd: S, x: S::Vector) -> S::Vector {
    // Adding 1.5 × 2²³ rounds to an integer, which it leaves in the lowest bits; 127 is the exponent's bias.
    let rounder = simd.splat(12_582_912.0 + 127.0);
    let x = simd.max(x, simd.splat(-40.0));
    let biased_power = simd.mul_add(x, simd.splat(LOG2_E), rounder);
    let remainder = simd.mul_add(simd.sub(biased_power, rounder), simd.splat(-LN_2), x);
    let taylor = [1.0 / 720.0, 1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0];
    simd.mul(polynomial(simd, taylor, remainder), simd.shift_into_exponent(biased_power))
}

/// With an absolute error under 2e-6.
#[inline(always)]
pub fn gelu<S: Simd>(simd: S, x: S::Vector) -> S::Vector {
    // Abramowitz and Stegun, 7.1.28: erfc(z) is this polynomial to the power -16.
    let coefficients = [4.30638e-5, 2.765672e-4, 1.520143e-4, 9.270527e-3, 4.228201e-2, 7.052308e-2, 1.0];
    let zero = simd.splat(0.0);
    let magnitude = simd.max(x, simd.sub(zero, x));
    let mut power = polynomial(simd, coefficients, simd.mul(magnitude, simd.splat(FRAC_1_SQRT_2)));
    for _ in 0..4 {
        power = simd.mul(power, power);
    }
    simd.mul_add(simd.div(magnitude, power), simd.splat(-0.5), simd.max(x, zero))
}

/// Horner's rule, highest degree first.
#[inline(always)]
fn polynomial<S: Simd>(simd: S, coefficients: [f32; 7], x: S::Vector) -> S::Vector {
    let mut value = simd.splat(coefficients[0]);
    for &coefficient in &coefficients[1..] {
        value = simd.mul_add(value, x, simd.splat(coefficient));
    }
    value
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::encoder::cpu::portable::Portable;
    use crate::encoder::reference;

    fn check_error_bounds(simd: impl Simd) {
        for x in (-40_000..=0).map(|step| step as f32 / 1000.0) {
            let error = simd.store(exp(simd, simd.splat(x)))[0] / x.exp() - 1.0;
            assert!(error.abs() < 3e-6, "exp({x}) is off by {error}");
        }
        for x in (-20_000..=20_000).map(|step| step as f32 / 1000.0).chain([-6e4, 6e4]) {
            let error = simd.store(gelu(simd, simd.splat(x)))[0] - reference::gelu(x);
            assert!(error.abs() < 2e-6, "gelu({x}) is off by {error}");
        }
    }

    #[test]
    fn approximations_stay_within_their_stated_error() {
        check_error_bounds(Portable);
        #[cfg(target_arch = "x86_64")]
        crate::encoder::cpu::avx2::Avx2::detect().into_iter().for_each(check_error_bounds);
    }
}
