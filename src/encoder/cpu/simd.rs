//! The vector operations that the kernels are written in. An instruction set is one implementation.
//!
//! The lanes of a vector are tokens, so no kernel ever sums across lanes, or pads a width.

use half::f16;

/// The tokens in a tile. A narrower instruction set uses several registers for a vector.
pub const LANES: usize = 16;

/// Adding 1.5 × 2²³ rounds to an integer, which it leaves in the lowest bits.
pub const ROUNDER: f32 = 12_582_912.0;

/// How the 32 bits of a lane hold the inputs of a product. Weights are packed alike, and always have a sign.
#[derive(Clone, Copy, PartialEq)]
pub enum Packing {
    OneFloat,
    TwoSigned,
    FourSigned,
    /// Each with 128 added, since x86 multiplies an unsigned byte by a signed one.
    FourUnsigned,
}

impl Packing {
    pub const fn inputs(self) -> usize {
        match self {
            Self::OneFloat => 1,
            Self::TwoSigned => 2,
            Self::FourSigned | Self::FourUnsigned => 4,
        }
    }
}

/// Holding a value of the implementing type proves that the processor has its instructions.
pub trait Simd: Copy + Send + Sync + 'static {
    const DEVICE: &str;
    /// How many vectors of sums the matrix product keeps in registers: 16 at most.
    const PANEL_OUTPUTS: usize;
    const PACKING: Packing;

    /// `LANES` floats, in order, or as many words of 32 bits.
    type Vector: bytemuck::Pod + Send;

    /// Whether the operands of products are rounded to 8 bits, and not to 16.
    fn is_int8(self) -> bool {
        Self::PACKING.inputs() == 4
    }

    /// Compiles `kernel` with these instructions. It, and all it calls, must be `#[inline(always)]`.
    fn vectorise(self, kernel: impl FnOnce());

    fn splat(self, value: f32) -> Self::Vector;

    fn add(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn sub(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn mul(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn div(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    /// NaN, if `b` is.
    fn max(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn abs(self, a: Self::Vector) -> Self::Vector;
    fn sqrt(self, a: Self::Vector) -> Self::Vector;
    /// `a * b + c`
    fn mul_add(self, a: Self::Vector, b: Self::Vector, c: Self::Vector) -> Self::Vector;
    /// `a[0], b[0], a[1], b[1]` and so on, in two vectors.
    fn interleave(self, a: Self::Vector, b: Self::Vector) -> [Self::Vector; 2];
    fn widen(self, halves: [f16; LANES]) -> Self::Vector;

    // On the bits of each lane.
    fn shift_left(self, a: Self::Vector, bits: i32) -> Self::Vector;
    fn xor(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;

    /// Adds the products of each lane's packed inputs and the packed weights. The sums are integers, unless the inputs are floats.
    fn dot(self, sums: Self::Vector, inputs: Self::Vector, weights: u32) -> Self::Vector;
    /// The sums of `dot`, as floats.
    fn floats(self, sums: Self::Vector) -> Self::Vector;
}
