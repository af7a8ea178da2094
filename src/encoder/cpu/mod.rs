//! The forward pass on the processor's vector units: one set of kernels, generic over `Simd`.

pub mod attention;
#[cfg(target_arch = "x86_64")]
pub mod avx2;
#[cfg(target_arch = "x86_64")]
pub mod avx512;
mod columns;
mod embeddings;
mod forward;
mod layer;
pub mod linear;
pub mod math;
pub mod norm;
pub mod portable;
pub mod simd;
mod softmax;

use self::forward::CpuEncoder;
use self::portable::{HAS_FUSED_PRODUCT, Portable};
pub use self::simd::LANES;
use self::simd::Simd;
pub use self::softmax::Softmax;
use super::Encoder;
use crate::model::Weights;

/// The fastest encoder that this processor can run.
pub fn fastest(weights: &Weights) -> Box<dyn Encoder> {
    native(weights).next().unwrap_or_else(|| portable::<HAS_FUSED_PRODUCT>(weights))
}

/// All that this processor can run, fastest first.
pub fn all(weights: &Weights) -> Vec<Box<dyn Encoder>> {
    native(weights).chain([portable::<HAS_FUSED_PRODUCT>(weights)]).collect()
}

/// The encoder that runs on any processor. Arm runs it with `FUSED` products.
pub fn portable<const FUSED: bool>(weights: &Weights) -> Box<dyn Encoder> {
    encoder(Portable::<FUSED>, weights)
}

fn native(weights: &Weights) -> impl Iterator<Item = Box<dyn Encoder>> {
    type Attempt = fn(&Weights) -> Option<Box<dyn Encoder>>;
    const ATTEMPTS: &[Attempt] = &[
        #[cfg(target_arch = "x86_64")]
        |weights| Some(encoder(avx512::Avx512::detect()?, weights)),
        #[cfg(target_arch = "x86_64")]
        |weights| Some(encoder(avx2::Avx2::detect()?, weights)),
    ];
    ATTEMPTS.iter().filter_map(|attempt| attempt(weights))
}

fn encoder(simd: impl Simd, weights: &Weights) -> Box<dyn Encoder> {
    Box::new(CpuEncoder::new(simd, weights))
}
