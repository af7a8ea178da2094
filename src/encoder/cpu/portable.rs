//! Vectors as plain arrays, which the compiler maps to whatever the target has.

use std::array;

use half::f16;

use super::simd::{LANES, Lanes, Simd};

#[derive(Clone, Copy)]
pub struct Portable;

macro_rules! lanewise {
    ($method:ident($($operand:ident),+) = $lane:expr) => {
        #[inline(always)]
        fn $method(self, $($operand: Lanes),+) -> Lanes {
            array::from_fn(|index| {
                $(let $operand = $operand[index];)+
                $lane
            })
        }
    };
}

impl Simd for Portable {
    const DEVICE: &str = "cpu (portable)";
    type Vector = Lanes;
    /// Widened once, since converting at each use may have no instruction.
    type Weights = Lanes;

    #[inline(always)]
    fn vectorise(self, kernel: impl FnOnce()) {
        kernel();
    }

    fn pack(weights: [f16; LANES]) -> Lanes {
        weights.map(f16::to_f32)
    }

    #[inline(always)]
    fn load_weights(self, weights: &Lanes) -> Lanes {
        *weights
    }

    #[inline(always)]
    fn load(self, lanes: &Lanes) -> Lanes {
        *lanes
    }

    #[inline(always)]
    fn store(self, vector: Lanes) -> Lanes {
        vector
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
    // Not `f32::mul_add`, which is a library call where there is no such instruction.
    lanewise!(mul_add(a, b, c) = a * b + c);
    lanewise!(shift_into_exponent(a) = f32::from_bits(a.to_bits() << 23));
}
