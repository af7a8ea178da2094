//! Vectors as plain arrays, which the compiler maps to whatever the target has.
//!
//! Products stay in fp32, since compilers find the instructions for 16-bit pairs only by luck.

use std::array;

use half::f16;
use half::slice::HalfFloatSliceExt;

use super::simd::{LANES, Simd};

/// Whether `f32::mul_add` is one instruction on the target, and not a library call.
pub const HAS_FUSED_PRODUCT: bool = cfg!(any(target_arch = "aarch64", target_feature = "fma"));

#[derive(Clone, Copy)]
pub struct Portable<const FUSED: bool>;

type Lanes = [f32; LANES];

macro_rules! lanewise {
    ($method:ident($($operand:ident),+) = $lane:expr) => {
        #[inline(always)]
        fn $method(self, $($operand: Lanes),+) -> Lanes {
            let mut result = [0.0; LANES];
            for index in 0..LANES {
                $(let $operand = $operand[index];)+
                result[index] = $lane;
            }
            result
        }
    };
}

impl<const FUSED: bool> Simd for Portable<FUSED> {
    const DEVICE: &str = "cpu (portable)";
    /// Half of the registers: Arm has 32 that hold four lanes, and x86 has 16.
    const PANEL_OUTPUTS: usize = if FUSED { 4 } else { 2 };
    type Vector = Lanes;
    type Inputs = [Lanes; 2];
    type Weights = [f32; 2];
    type Sums = Lanes;

    #[inline(always)]
    fn vectorise(self, kernel: impl FnOnce()) {
        kernel();
    }

    #[inline(always)]
    fn splat(self, value: f32) -> Lanes {
        [value; LANES]
    }

    lanewise!(add(a, b) = a + b);
    lanewise!(sub(a, b) = a - b);
    lanewise!(mul(a, b) = a * b);
    lanewise!(div(a, b) = a / b);
    lanewise!(max(a, b) = if a > b { a } else { b });
    lanewise!(sqrt(a) = a.sqrt());
    lanewise!(mul_add(a, b, c) = if FUSED { a.mul_add(b, c) } else { a * b + c });
    lanewise!(shift_into_exponent(a) = f32::from_bits(a.to_bits() << 23));
    lanewise!(floats(sums) = sums);

    #[inline(always)]
    fn interleave(self, a: Lanes, b: Lanes) -> [Lanes; 2] {
        [0, LANES / 2].map(|first| array::from_fn(|lane| [&a, &b][lane % 2][first + lane / 2]))
    }

    #[inline(always)]
    fn widen(self, halves: [f16; LANES]) -> Lanes {
        let mut floats = [0.0; LANES];
        halves.convert_to_f32_slice(&mut floats);
        floats
    }

    fn weights(pair: [f32; 2]) -> [f32; 2] {
        pair
    }

    #[inline(always)]
    fn inputs(self, pair: [Lanes; 2], scale: Lanes) -> [Lanes; 2] {
        [self.mul(pair[0], scale), self.mul(pair[1], scale)]
    }

    #[inline(always)]
    fn no_sums(self) -> Lanes {
        [0.0; LANES]
    }

    #[inline(always)]
    fn dot(self, sums: Lanes, inputs: [Lanes; 2], weights: &[f32; 2]) -> Lanes {
        self.mul_add(inputs[1], self.splat(weights[1]), self.mul_add(inputs[0], self.splat(weights[0]), sums))
    }
}
