//! AVX-512 with VNNI: a vector is one register, and a product of two or four integers one instruction.
#![allow(unsafe_code)]

use std::arch::x86_64::*;

use bytemuck::cast;
use half::f16;

use super::simd::{LANES, Packing, Simd};

/// Only `detect` can make one.
#[derive(Clone, Copy)]
pub struct Avx512<const INT8: bool>(());

impl<const INT8: bool> Avx512<INT8> {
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

impl<const INT8: bool> Simd for Avx512<INT8> {
    const DEVICE: &str = "cpu (avx512)";
    const PANEL_OUTPUTS: usize = 16;
    const PACKING: Packing = if INT8 { Packing::FourUnsigned } else { Packing::TwoSigned };
    type Vector = __m512;

    #[inline(always)]
    fn vectorise(self, kernel: impl FnOnce()) {
        #[target_feature(enable = "avx512f,avx512bw,avx512vnni")]
        fn run(kernel: impl FnOnce()) {
            kernel();
        }
        // SAFETY: `self` proves that the processor has the three features.
        unsafe { run(kernel) }
    }

    instructions! {
        fn splat(value: f32) -> __m512 { _mm512_set1_ps(value) }
        fn add(a: __m512, b: __m512) -> __m512 { _mm512_add_ps(a, b) }
        fn sub(a: __m512, b: __m512) -> __m512 { _mm512_sub_ps(a, b) }
        fn mul(a: __m512, b: __m512) -> __m512 { _mm512_mul_ps(a, b) }
        fn div(a: __m512, b: __m512) -> __m512 { _mm512_div_ps(a, b) }
        fn max(a: __m512, b: __m512) -> __m512 { _mm512_max_ps(a, b) }
        fn abs(a: __m512) -> __m512 { _mm512_abs_ps(a) }
        fn sqrt(a: __m512) -> __m512 { _mm512_sqrt_ps(a) }
        fn mul_add(a: __m512, b: __m512, c: __m512) -> __m512 { _mm512_fmadd_ps(a, b, c) }
        fn interleave(a: __m512, b: __m512) -> [__m512; 2] {
            let low = _mm512_setr_epi32(0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
            let high = _mm512_add_epi32(low, _mm512_set1_epi32(8));
            [_mm512_permutex2var_ps(a, low, b), _mm512_permutex2var_ps(a, high, b)]
        }
        fn widen(halves: [f16; LANES]) -> __m512 { _mm512_cvtph_ps(cast(halves.map(f16::to_bits))) }

        fn shift_left(a: __m512, bits: i32) -> __m512 { cast(_mm512_sllv_epi32(cast(a), _mm512_set1_epi32(bits))) }
        fn xor(a: __m512, b: __m512) -> __m512 { cast(_mm512_xor_si512(cast(a), cast(b))) }

        fn dot(sums: __m512, inputs: __m512, weights: u32) -> __m512 {
            let weights = _mm512_set1_epi32(weights.cast_signed());
            if INT8 {
                cast(_mm512_dpbusd_epi32(cast(sums), cast(inputs), weights))
            } else {
                cast(_mm512_dpwssd_epi32(cast(sums), cast(inputs), weights))
            }
        }
        fn floats(sums: __m512) -> __m512 { _mm512_cvtepi32_ps(cast(sums)) }
    }
}
