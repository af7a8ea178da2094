//! Arm's NEON: a vector is four registers. Products of 8 bits take the dot-product extension.
//!
//! Those of 16 bits stay in fp32, which NEON multiplies as fast.
#![allow(unsafe_code)]

use std::arch::aarch64::*;
use std::arch::{asm, is_aarch64_feature_detected};

use bytemuck::cast;
use half::f16;

use super::simd::{LANES, Packing, Simd};

/// Only `detect` can make one.
#[derive(Clone, Copy)]
pub struct Neon<const INT8: bool>(());

impl<const INT8: bool> Neon<INT8> {
    pub fn detect() -> Option<Self> {
        let present =
            is_aarch64_feature_detected!("neon") && (!INT8 || is_aarch64_feature_detected!("dotprod"));
        present.then_some(Self(()))
    }
}

type Quarters = [float32x4_t; 4];

/// Methods that do the same to each quarter of their operands, from registers to registers.
macro_rules! instructions {
    ($at:ident: $(fn $method:ident($($operand:ident: $type:ty),*) -> $result:ty $body:block)+) => {$(
        #[inline(always)]
        #[allow(unused_variables)]
        fn $method(self, $($operand: $type),*) -> $result {
            // SAFETY: `self` proves that NEON exists, and with `INT8` the dot product. They touch no memory.
            unsafe {
                cast([{ let $at = 0; $body }, { let $at = 1; $body }, { let $at = 2; $body }, { let $at = 3; $body }])
            }
        }
    )+};
}

impl<const INT8: bool> Simd for Neon<INT8> {
    const DEVICE: &str = "cpu (neon)";
    const PANEL_OUTPUTS: usize = 4;
    const PACKING: Packing = if INT8 { Packing::FourSigned } else { Packing::OneFloat };
    type Vector = Quarters;

    #[inline(always)]
    fn vectorise(self, kernel: impl FnOnce()) {
        #[target_feature(enable = "dotprod")]
        fn run(kernel: impl FnOnce()) {
            kernel();
        }
        if INT8 {
            // SAFETY: with `INT8`, `self` proves that the processor has the feature.
            unsafe { run(kernel) }
        } else {
            kernel();
        }
    }

    instructions! { at:
        fn splat(value: f32) -> Quarters { vdupq_n_f32(value) }
        fn add(a: Quarters, b: Quarters) -> Quarters { vaddq_f32(a[at], b[at]) }
        fn sub(a: Quarters, b: Quarters) -> Quarters { vsubq_f32(a[at], b[at]) }
        fn mul(a: Quarters, b: Quarters) -> Quarters { vmulq_f32(a[at], b[at]) }
        fn div(a: Quarters, b: Quarters) -> Quarters { vdivq_f32(a[at], b[at]) }
        fn max(a: Quarters, b: Quarters) -> Quarters { vmaxq_f32(a[at], b[at]) }
        fn abs(a: Quarters) -> Quarters { vabsq_f32(a[at]) }
        fn sqrt(a: Quarters) -> Quarters { vsqrtq_f32(a[at]) }
        fn mul_add(a: Quarters, b: Quarters, c: Quarters) -> Quarters { vfmaq_f32(c[at], a[at], b[at]) }
        fn interleave(a: Quarters, b: Quarters) -> [Quarters; 2] {
            [vzip1q_f32(a[at], b[at]), vzip2q_f32(a[at], b[at])]
        }
        fn widen(halves: [f16; LANES]) -> Quarters {
            widen(cast::<_, [uint16x4_t; 4]>(halves.map(f16::to_bits))[at])
        }

        fn shift_left(a: Quarters, bits: i32) -> Quarters { vshlq_u32(cast(a[at]), vdupq_n_s32(bits)) }
        fn xor(a: Quarters, b: Quarters) -> Quarters { veorq_u32(cast(a[at]), cast(b[at])) }

        fn dot(sums: Quarters, inputs: Quarters, weights: u32) -> Quarters {
            let weights = cast(vdupq_n_u32(weights));
            if INT8 { dot_bytes(sums[at], inputs[at], weights) } else { vfmaq_f32(sums[at], inputs[at], weights) }
        }
        fn floats(sums: Quarters) -> Quarters { if INT8 { vcvtq_f32_s32(cast(sums[at])) } else { sums[at] } }
    }
}

// Stable Rust has no function for these two instructions.

#[inline]
#[target_feature(enable = "neon")]
fn widen(halves: uint16x4_t) -> float32x4_t {
    let floats;
    // SAFETY: it is part of NEON, and touches only the registers named.
    unsafe {
        asm!("fcvtl {:v}.4s, {:v}.4h", lateout(vreg) floats, in(vreg) halves, options(pure, nomem, nostack));
    }
    floats
}

#[inline]
#[target_feature(enable = "dotprod")]
fn dot_bytes(mut sums: float32x4_t, inputs: float32x4_t, weights: float32x4_t) -> float32x4_t {
    // SAFETY: this function requires the feature, and the instruction touches only the registers named.
    unsafe {
        asm!(
            "sdot {:v}.4s, {:v}.16b, {:v}.16b",
            inout(vreg) sums, in(vreg) inputs, in(vreg) weights,
            options(pure, nomem, nostack),
        );
    }
    sums
}
