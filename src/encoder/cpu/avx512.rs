//! AVX-512 with VNNI: a vector is one register, and a product of 16-bit pairs one instruction.
#![allow(unsafe_code)]

use std::arch::x86_64::*;

use half::f16;

use super::simd::{LANES, ROUNDER, Simd, integer_pair};

/// Only `detect` can make one.
#[derive(Clone, Copy)]
pub struct Avx512(());

impl Avx512 {
    pub fn detect() -> Option<Self> {
        let present = is_x86_feature_detected!("avx512f")
            && is_x86_feature_detected!("avx512bw")
            && is_x86_feature_detected!("avx512vnni");
        present.then_some(Self(()))
    }
}

/// Methods whose instructions go from registers to registers.
macro_rules! instructions {
    ($(fn $method:ident($($operand:ident: $type:ty),*) -> $result:ty $body:block)+) => {$(
        #[inline(always)]
        fn $method(self, $($operand: $type),*) -> $result {
            // SAFETY: `self` proves that the instructions exist, and they touch no memory.
            unsafe { $body }
        }
    )+};
}

impl Simd for Avx512 {
    const DEVICE: &str = "cpu (avx512)";
    const PANEL_OUTPUTS: usize = 16;
    type Vector = __m512;
    type Inputs = __m512i;
    type Weights = i32;
    type Sums = __m512i;

    #[inline(always)]
    fn vectorise(self, kernel: impl FnOnce()) {
        #[target_feature(enable = "avx512f,avx512bw,avx512vnni")]
        fn run(kernel: impl FnOnce()) {
            kernel();
        }
        // SAFETY: `self` proves that the processor has the three features.
        unsafe { run(kernel) }
    }

    fn weights(pair: [f32; 2]) -> i32 {
        integer_pair(pair)
    }

    instructions! {
        fn splat(value: f32) -> __m512 { _mm512_set1_ps(value) }
        fn add(a: __m512, b: __m512) -> __m512 { _mm512_add_ps(a, b) }
        fn sub(a: __m512, b: __m512) -> __m512 { _mm512_sub_ps(a, b) }
        fn mul(a: __m512, b: __m512) -> __m512 { _mm512_mul_ps(a, b) }
        fn div(a: __m512, b: __m512) -> __m512 { _mm512_div_ps(a, b) }
        fn max(a: __m512, b: __m512) -> __m512 { _mm512_max_ps(a, b) }
        fn sqrt(a: __m512) -> __m512 { _mm512_sqrt_ps(a) }
        fn mul_add(a: __m512, b: __m512, c: __m512) -> __m512 { _mm512_fmadd_ps(a, b, c) }
        fn shift_into_exponent(a: __m512) -> __m512 {
            _mm512_castsi512_ps(_mm512_slli_epi32::<23>(_mm512_castps_si512(a)))
        }
        fn interleave(a: __m512, b: __m512) -> [__m512; 2] {
            let low = _mm512_setr_epi32(0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
            let high = _mm512_add_epi32(low, _mm512_set1_epi32(8));
            [_mm512_permutex2var_ps(a, low, b), _mm512_permutex2var_ps(a, high, b)]
        }
        fn widen(halves: [f16; LANES]) -> __m512 { _mm512_cvtph_ps(bytemuck::cast(halves.map(f16::to_bits))) }

        fn inputs(pair: [__m512; 2], scale: __m512) -> __m512i {
            let low = _mm512_castps_si512(_mm512_fmadd_ps(pair[0], scale, _mm512_set1_ps(ROUNDER)));
            let high = _mm512_castps_si512(_mm512_fmadd_ps(pair[1], scale, _mm512_set1_ps(ROUNDER)));
            _mm512_mask_blend_epi16(0xaaaa_aaaa, low, _mm512_slli_epi32::<16>(high))
        }
        fn no_sums() -> __m512i { _mm512_setzero_si512() }
        fn dot(sums: __m512i, inputs: __m512i, weights: &i32) -> __m512i {
            _mm512_dpwssd_epi32(sums, inputs, _mm512_set1_epi32(*weights))
        }
        fn floats(sums: __m512i) -> __m512 { _mm512_cvtepi32_ps(sums) }
    }
}
