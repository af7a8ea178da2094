//! The forward pass on the processor's vector units: one set of kernels, generic over `Simd`.

pub mod attention;
#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod classifier;
mod columns;
mod embeddings;
mod forward;
mod group;
mod layer;
pub mod linear;
pub mod math;
#[cfg(target_arch = "aarch64")]
mod neon;
pub mod norm;
pub mod operand;
mod portable;
pub mod sets;
pub mod simd;
mod softmax;

use self::forward::CpuEncoder;
use self::sets::{WithSimd, on_each_set, on_fastest_set};
pub use self::simd::LANES;
use self::simd::Simd;
pub use self::softmax::Softmax;
use super::Encoder;
use crate::model::Weights;

/// The fastest encoder that this processor can run.
pub fn fastest(weights: &Weights) -> Box<dyn Encoder> {
    let work = NewEncoder(weights);
    if weights.shortcuts.is_int8 {
        on_fastest_set::<true, _>(&work)
    } else {
        on_fastest_set::<false, _>(&work)
    }
}

/// All that this processor can run, fastest first.
pub fn all(weights: &Weights) -> Vec<Box<dyn Encoder>> {
    let work = NewEncoder(weights);
    if weights.shortcuts.is_int8 {
        on_each_set::<true, _>(&work).collect()
    } else {
        on_each_set::<false, _>(&work).collect()
    }
}

struct NewEncoder<'a>(&'a Weights);

impl WithSimd for NewEncoder<'_> {
    type Output = Box<dyn Encoder>;

    fn run(&self, simd: impl Simd) -> Box<dyn Encoder> {
        Box::new(CpuEncoder::new(simd, self.0))
    }
}
