//! AVX2, FMA and F16C. All of the crate's `unsafe` is here.
#![allow(unsafe_code)]

use std::arch::x86_64::*;

use half::f16;

use super::simd::{LANES, Lanes, Simd};

/// Only `detect` can make one.
#[derive(Clone, Copy)]
pub struct Avx2(());

impl Avx2 {
    pub fn detect() -> Option<Self> {
        let present = is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("fma")
            && is_x86_feature_detected!("f16c");
        present.then_some(Self(()))
    }
}

/// A method that is one register-to-register instruction.
macro_rules! instruction {
    ($method:ident($($operand:ident),+) = $intrinsic:ident) => {
        #[inline(always)]
        fn $method(self, $($operand: __m256),+) -> __m256 {
            // SAFETY: `self` proves that the instruction exists, and it touches no memory.
            unsafe { $intrinsic($($operand),+) }
        }
    };
}

impl Simd for Avx2 {
    const DEVICE: &str = "cpu (avx2)";
    type Vector = __m256;
    type Weights = [f16; LANES];

    #[inline(always)]
    fn vectorise(self, kernel: impl FnOnce()) {
        #[target_feature(enable = "avx2,fma,f16c")]
        fn run(kernel: impl FnOnce()) {
            kernel();
        }
        // SAFETY: `self` proves that the processor has the three features.
        unsafe { run(kernel) }
    }

    fn pack(weights: [f16; LANES]) -> Self::Weights {
        weights
    }

    #[inline(always)]
    fn load_weights(self, weights: &Self::Weights) -> __m256 {
        // SAFETY: `self` proves F16C, and the unaligned load reads the array's 16 bytes.
        unsafe { _mm256_cvtph_ps(_mm_loadu_si128(weights.as_ptr().cast())) }
    }

    #[inline(always)]
    fn load(self, lanes: &Lanes) -> __m256 {
        // SAFETY: `self` proves AVX, and the unaligned load reads the array's 32 bytes.
        unsafe { _mm256_loadu_ps(lanes.as_ptr()) }
    }

    #[inline(always)]
    fn store(self, vector: __m256) -> Lanes {
        // SAFETY: both types are 32 bytes, and any bits are valid floats.
        unsafe { std::mem::transmute(vector) }
    }

    #[inline(always)]
    fn splat(self, value: f32) -> __m256 {
        // SAFETY: `self` proves AVX.
        unsafe { _mm256_set1_ps(value) }
    }

    instruction!(add(a, b) = _mm256_add_ps);
    instruction!(sub(a, b) = _mm256_sub_ps);
    instruction!(mul(a, b) = _mm256_mul_ps);
    instruction!(div(a, b) = _mm256_div_ps);
    instruction!(max(a, b) = _mm256_max_ps);
    instruction!(mul_add(a, b, c) = _mm256_fmadd_ps);

    #[inline(always)]
    fn shift_into_exponent(self, vector: __m256) -> __m256 {
        // SAFETY: `self` proves AVX2.
        unsafe { _mm256_castsi256_ps(_mm256_slli_epi32::<23>(_mm256_castps_si256(vector))) }
    }
}
