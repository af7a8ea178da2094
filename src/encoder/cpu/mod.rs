//! The forward pass on the processor's vector units: one set of kernels, generic over `Simd`.

mod attention;
#[cfg(target_arch = "x86_64")]
mod avx2;
mod forward;
mod linear;
mod math;
mod matrix;
mod norm;
mod portable;
mod simd;

use self::forward::CpuEncoder;
use super::Encoder;
use crate::model::Weights;

/// The fastest encoder that this processor can run.
pub fn fastest(weights: &Weights) -> Box<dyn Encoder> {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = avx2::Avx2::detect() {
        return Box::new(CpuEncoder::new(avx2, weights));
    }
    portable(weights)
}

/// The encoder that runs on any processor.
pub fn portable(weights: &Weights) -> Box<dyn Encoder> {
    Box::new(CpuEncoder::new(portable::Portable, weights))
}
