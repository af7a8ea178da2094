//! The vector operations that the kernels are written in. An instruction set is one implementation.

use half::f16;

pub const LANES: usize = 8;

/// One vector's worth of values, in memory.
pub type Lanes = [f32; LANES];

/// Holding a value of the implementing type proves that the processor has its instructions.
pub trait Simd: Copy + Send + Sync + 'static {
    const DEVICE: &str;
    type Vector: Copy;
    /// One vector's worth of weights, in the form that is quickest to load.
    type Weights: Send + Sync;

    /// Compiles `kernel` with these instructions. It, and all it calls, must be `#[inline(always)]`.
    fn vectorise(self, kernel: impl FnOnce());

    fn pack(weights: [f16; LANES]) -> Self::Weights;
    fn load_weights(self, weights: &Self::Weights) -> Self::Vector;
    fn load(self, lanes: &Lanes) -> Self::Vector;
    fn store(self, vector: Self::Vector) -> Lanes;
    fn splat(self, value: f32) -> Self::Vector;

    fn add(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn sub(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn mul(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn div(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn max(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    /// `a * b + c`
    fn mul_add(self, a: Self::Vector, b: Self::Vector, c: Self::Vector) -> Self::Vector;
    /// Shifts the bits of each lane left by 23, so that its lowest ones become the exponent.
    fn shift_into_exponent(self, vector: Self::Vector) -> Self::Vector;

    #[inline(always)]
    fn sum(self, vector: Self::Vector) -> f32 {
        let [a, b, c, d, e, f, g, h] = self.store(vector);
        ((a + e) + (c + g)) + ((b + f) + (d + h))
    }
}
