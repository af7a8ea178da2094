//! AVX2 with FMA: a vector is two registers.
#![allow(unsafe_code)]

use std::arch::x86_64::*;

use bytemuck::cast;
use half::f16;

use super::simd::{LANES, Packing, Simd};

/// Only `detect` can make one.
#[derive(Clone, Copy)]
pub struct Avx2<const INT8: bool>(());

impl<const INT8: bool> Avx2<INT8> {
    pub fn detect() -> Option<Self> {
        let present = is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("fma")
            && is_x86_feature_detected!("f16c");
        present.then_some(Self(()))
    }
}

type Halves = [__m256; 2];

/// Methods that do the same to each half of their operands, from registers to registers.
macro_rules! instructions {
    ($half:ident: $(fn $method:ident($($operand:ident: $type:ty),*) -> $result:ty $body:block)+) => {$(
        #[inline(always)]
        #[allow(unused_variables)]
        fn $method(self, $($operand: $type),*) -> $result {
            // SAFETY: `self` proves that the instructions exist, and they touch no memory.
            unsafe { [{ let $half = 0; $body }, { let $half = 1; $body }] }
        }
    )+};
}

impl<const INT8: bool> Simd for Avx2<INT8> {
    const DEVICE: &str = "cpu (avx2)";
    const PANEL_OUTPUTS: usize = 4;
    const PACKING: Packing = if INT8 { Packing::FourUnsigned } else { Packing::TwoSigned };
    type Vector = Halves;

    #[inline(always)]
    fn vectorise(self, kernel: impl FnOnce()) {
        #[target_feature(enable = "avx2,fma,f16c")]
        fn run(kernel: impl FnOnce()) {
            kernel();
        }
        // SAFETY: `self` proves that the processor has the three features.
        unsafe { run(kernel) }
    }

    instructions! { half:
        fn splat(value: f32) -> Halves { _mm256_set1_ps(value) }
        fn add(a: Halves, b: Halves) -> Halves { _mm256_add_ps(a[half], b[half]) }
        fn sub(a: Halves, b: Halves) -> Halves { _mm256_sub_ps(a[half], b[half]) }
        fn mul(a: Halves, b: Halves) -> Halves { _mm256_mul_ps(a[half], b[half]) }
        fn div(a: Halves, b: Halves) -> Halves { _mm256_div_ps(a[half], b[half]) }
        fn max(a: Halves, b: Halves) -> Halves { _mm256_max_ps(a[half], b[half]) }
        fn abs(a: Halves) -> Halves { _mm256_andnot_ps(_mm256_set1_ps(-0.0), a[half]) }
        fn sqrt(a: Halves) -> Halves { _mm256_sqrt_ps(a[half]) }
        fn mul_add(a: Halves, b: Halves, c: Halves) -> Halves { _mm256_fmadd_ps(a[half], b[half], c[half]) }
        fn interleave(a: Halves, b: Halves) -> [Halves; 2] {
            let low = _mm256_unpacklo_ps(a[half], b[half]);
            let high = _mm256_unpackhi_ps(a[half], b[half]);
            [_mm256_permute2f128_ps::<0x20>(low, high), _mm256_permute2f128_ps::<0x31>(low, high)]
        }
        fn widen(halves: [f16; LANES]) -> Halves {
            _mm256_cvtph_ps(cast::<_, [__m128i; 2]>(halves.map(f16::to_bits))[half])
        }

        fn shift_left(a: Halves, bits: i32) -> Halves {
            cast(_mm256_sllv_epi32(cast(a[half]), _mm256_set1_epi32(bits)))
        }
        fn xor(a: Halves, b: Halves) -> Halves { _mm256_xor_ps(a[half], b[half]) }

        fn dot(sums: Halves, inputs: Halves, weights: u32) -> Halves {
            let weights = _mm256_set1_epi32(weights.cast_signed());
            let products = if INT8 {
                // It adds pairs of products in 16 bits, which is why a weight has only 7.
                let pairs = _mm256_maddubs_epi16(cast(inputs[half]), weights);
                _mm256_madd_epi16(pairs, _mm256_set1_epi16(1))
            } else {
                _mm256_madd_epi16(cast(inputs[half]), weights)
            };
            cast(_mm256_add_epi32(cast(sums[half]), products))
        }
        fn floats(sums: Halves) -> Halves { _mm256_cvtepi32_ps(cast(sums[half])) }
    }
}
