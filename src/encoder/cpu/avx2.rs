//! AVX2 with FMA: a vector is two registers.
#![allow(unsafe_code)]

use std::arch::x86_64::*;

use half::f16;

use super::simd::{LANES, ROUNDER, Simd, integer_pair};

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

type Floats = [__m256; 2];
type Integers = [__m256i; 2];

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

impl Simd for Avx2 {
    const DEVICE: &str = "cpu (avx2)";
    const PANEL_OUTPUTS: usize = 4;
    type Vector = Floats;
    type Inputs = Integers;
    type Weights = i32;
    type Sums = Integers;

    #[inline(always)]
    fn vectorise(self, kernel: impl FnOnce()) {
        #[target_feature(enable = "avx2,fma,f16c")]
        fn run(kernel: impl FnOnce()) {
            kernel();
        }
        // SAFETY: `self` proves that the processor has the three features.
        unsafe { run(kernel) }
    }

    fn weights(pair: [f32; 2]) -> i32 {
        integer_pair(pair)
    }

    instructions! { half:
        fn splat(value: f32) -> Floats { _mm256_set1_ps(value) }
        fn add(a: Floats, b: Floats) -> Floats { _mm256_add_ps(a[half], b[half]) }
        fn sub(a: Floats, b: Floats) -> Floats { _mm256_sub_ps(a[half], b[half]) }
        fn mul(a: Floats, b: Floats) -> Floats { _mm256_mul_ps(a[half], b[half]) }
        fn div(a: Floats, b: Floats) -> Floats { _mm256_div_ps(a[half], b[half]) }
        fn max(a: Floats, b: Floats) -> Floats { _mm256_max_ps(a[half], b[half]) }
        fn sqrt(a: Floats) -> Floats { _mm256_sqrt_ps(a[half]) }
        fn mul_add(a: Floats, b: Floats, c: Floats) -> Floats { _mm256_fmadd_ps(a[half], b[half], c[half]) }
        fn shift_into_exponent(a: Floats) -> Floats {
            _mm256_castsi256_ps(_mm256_slli_epi32::<23>(_mm256_castps_si256(a[half])))
        }
        fn interleave(a: Floats, b: Floats) -> [Floats; 2] {
            let low = _mm256_unpacklo_ps(a[half], b[half]);
            let high = _mm256_unpackhi_ps(a[half], b[half]);
            [_mm256_permute2f128_ps::<0x20>(low, high), _mm256_permute2f128_ps::<0x31>(low, high)]
        }
        fn widen(halves: [f16; LANES]) -> Floats {
            _mm256_cvtph_ps(bytemuck::cast::<_, [__m128i; 2]>(halves.map(f16::to_bits))[half])
        }

        fn inputs(pair: [Floats; 2], scale: Floats) -> Integers {
            let low = _mm256_castps_si256(_mm256_fmadd_ps(pair[0][half], scale[half], _mm256_set1_ps(ROUNDER)));
            let high = _mm256_castps_si256(_mm256_fmadd_ps(pair[1][half], scale[half], _mm256_set1_ps(ROUNDER)));
            _mm256_blend_epi16::<0xaa>(low, _mm256_slli_epi32::<16>(high))
        }
        fn no_sums() -> Integers { _mm256_setzero_si256() }
        fn dot(sums: Integers, inputs: Integers, weights: &i32) -> Integers {
            _mm256_add_epi32(sums[half], _mm256_madd_epi16(inputs[half], _mm256_set1_epi32(*weights)))
        }
        fn floats(sums: Integers) -> Floats { _mm256_cvtepi32_ps(sums[half]) }
    }
}
