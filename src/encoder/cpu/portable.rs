//! Vectors as plain arrays, which the compiler maps to whatever the target has.
//!
//! Products stay in fp32, since compilers find the instructions for packed integers only by luck.

use std::array;

use half::f16;
use half::slice::HalfFloatSliceExt;

use super::simd::{LANES, Packing, Simd};

/// Whether `f32::mul_add` is one instruction on the target, and not a library call.
const HAS_FUSED_PRODUCT: bool = cfg!(any(target_arch = "aarch64", target_feature = "fma"));

#[derive(Clone, Copy)]
pub struct Portable {
    pub is_int8: bool,
}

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

impl Simd for Portable {
    const DEVICE: &str = "cpu (portable)";
    /// Half of the registers: Arm has 32 that hold four lanes, and x86 has 16.
    const PANEL_OUTPUTS: usize = if HAS_FUSED_PRODUCT { 4 } else { 2 };
    const PACKING: Packing = Packing::OneFloat;
    type Vector = Lanes;

    fn is_int8(self) -> bool {
        self.is_int8
    }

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
    lanewise!(abs(a) = a.abs());
    lanewise!(sqrt(a) = a.sqrt());
    lanewise!(mul_add(a, b, c) = if HAS_FUSED_PRODUCT { a.mul_add(b, c) } else { a * b + c });
    lanewise!(xor(a, b) = f32::from_bits(a.to_bits() ^ b.to_bits()));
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

    #[inline(always)]
    fn shift_left(self, mut a: Lanes, bits: i32) -> Lanes {
        for lane in &mut a {
            *lane = f32::from_bits(lane.to_bits() << bits);
        }
        a
    }

    #[inline(always)]
    fn dot(self, sums: Lanes, inputs: Lanes, weights: u32) -> Lanes {
        self.mul_add(inputs, self.splat(f32::from_bits(weights)), sums)
    }
}
