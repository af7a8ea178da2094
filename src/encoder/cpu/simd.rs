//! The vector operations that the kernels are written in. An instruction set is one implementation.
//!
//! The lanes of a vector are tokens, so no kernel ever sums across lanes, or pads a width.

use half::f16;

/// The tokens in a tile. A narrower instruction set uses several registers for a vector.
pub const LANES: usize = 16;

/// Adding 1.5 × 2²³ rounds to an integer, which it leaves in the lowest bits.
pub const ROUNDER: f32 = 12_582_912.0;

/// Holding a value of the implementing type proves that the processor has its instructions.
pub trait Simd: Copy + Send + Sync + 'static {
    const DEVICE: &str;
    /// How many `Sums` the matrix product keeps in registers: 16 at most.
    const PANEL_OUTPUTS: usize;

    /// `LANES` floats, in order.
    type Vector: bytemuck::Pod + Send;
    /// Two inputs for each lane.
    type Inputs: Copy + Send;
    /// Two weights, the same for all lanes.
    type Weights: Send + Sync;
    type Sums: Copy;

    /// Compiles `kernel` with these instructions. It, and all it calls, must be `#[inline(always)]`.
    fn vectorise(self, kernel: impl FnOnce());

    fn splat(self, value: f32) -> Self::Vector;

    fn add(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn sub(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn mul(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn div(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    /// `b`, if either is NaN.
    fn max(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn sqrt(self, a: Self::Vector) -> Self::Vector;
    /// `a * b + c`
    fn mul_add(self, a: Self::Vector, b: Self::Vector, c: Self::Vector) -> Self::Vector;
    /// Shifts the bits of each lane left by 23, so that its lowest ones become the exponent.
    fn shift_into_exponent(self, vector: Self::Vector) -> Self::Vector;
    /// `a[0], b[0], a[1], b[1]` and so on, in two vectors.
    fn interleave(self, a: Self::Vector, b: Self::Vector) -> [Self::Vector; 2];
    fn widen(self, halves: [f16; LANES]) -> Self::Vector;

    // The operands of a product are within the range of 16-bit integers, and may be rounded to them.
    fn weights(pair: [f32; 2]) -> Self::Weights;
    fn inputs(self, pair: [Self::Vector; 2], scale: Self::Vector) -> Self::Inputs;
    fn no_sums(self) -> Self::Sums;
    /// Adds both products to `sums`.
    fn dot(self, sums: Self::Sums, inputs: Self::Inputs, weights: &Self::Weights) -> Self::Sums;
    fn floats(self, sums: Self::Sums) -> Self::Vector;
}

/// For `Simd::weights`: two 16-bit integers in one word, the first in its low half.
#[cfg(target_arch = "x86_64")]
pub fn integer_pair(pair: [f32; 2]) -> i32 {
    let [low, high] = pair.map(|weight| (weight + ROUNDER).to_bits());
    (low & 0xffff | high << 16).cast_signed()
}
