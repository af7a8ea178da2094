//! Chooses what a model runs on.

use std::str::FromStr;

#[cfg(feature = "cuda")]
use crate::encoder::cuda::{self, CudaEncoder, Unusable};
use crate::encoder::{Encoder, cpu};
use crate::model::{ModelError, Weights};

/// Tokens in one forward pass. A processor gains nothing from more.
pub const CPU_BATCH_TOKENS: usize = 1024;
/// About what one core parses in the half second that CUDA takes to start.
const TEXTS_BEFORE_CUDA_STARTS: usize = 50_000;

/// Where a model runs. As text: `auto`, `cpu`, `cuda` or `cuda:N`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Device {
    /// The first GPU if it passes a check, and else the CPU.
    #[default]
    Auto,
    Cpu,
    /// The NVIDIA GPU with this index. It needs the `cuda` feature.
    Cuda(u16),
}

impl FromStr for Device {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        match name {
            "auto" => Ok(Self::Auto),
            "cpu" => Ok(Self::Cpu),
            "cuda" => Ok(Self::Cuda(0)),
            _ => (name.strip_prefix("cuda:").and_then(|index| index.parse().ok()).map(Self::Cuda))
                .ok_or("expected auto, cpu, cuda or cuda:N"),
        }
    }
}

/// An encoder, and the tokens in each of its passes.
type Opened = (Box<dyn Encoder>, usize);

impl Device {
    /// The same, but `Cpu` for `Auto` if `threads` would be done with `texts` before a GPU had started.
    pub fn for_job(self, texts: usize, threads: usize) -> Self {
        let is_small = texts < TEXTS_BEFORE_CUDA_STARTS.saturating_mul(threads);
        if self == Self::Auto && is_small { Self::Cpu } else { self }
    }

    /// With no `batch_tokens`, passes have the size that suits the device.
    pub(super) fn open(self, weights: &Weights, batch_tokens: Option<usize>) -> Result<Opened, ModelError> {
        let on_cpu = || (cpu::fastest(weights), batch_tokens.unwrap_or(CPU_BATCH_TOKENS));
        Ok(self.open_gpu(weights, batch_tokens)?.unwrap_or_else(on_cpu))
    }

    #[cfg(feature = "cuda")]
    fn open_gpu(self, weights: &Weights, batch_tokens: Option<usize>) -> Result<Option<Opened>, ModelError> {
        let batch_tokens = batch_tokens.unwrap_or(cuda::DEFAULT_BATCH_TOKENS);
        let open = |index| CudaEncoder::new(index, weights, batch_tokens);
        let gpu = match self {
            Self::Cpu => None,
            Self::Cuda(index) => {
                Some(open(index).map_err(|cause| ModelError::Device { index, cause: cause.into() })?)
            }
            Self::Auto => {
                let gpu = open(0);
                match &gpu {
                    Ok(gpu) => tracing::info!("using {}, which passed its check", gpu.device()),
                    Err(Unusable::Absent(cause)) => tracing::info!("using the CPU: {cause}"),
                    Err(cause) => tracing::warn!("using the CPU, since the GPU cannot be used: {cause}"),
                }
                gpu.ok()
            }
        };
        Ok(gpu.map(|gpu| (Box::new(gpu) as _, batch_tokens)))
    }

    #[cfg(not(feature = "cuda"))]
    fn open_gpu(self, _: &Weights, _: Option<usize>) -> Result<Option<Opened>, ModelError> {
        let Self::Cuda(index) = self else { return Ok(None) };
        Err(ModelError::Device { index, cause: "this build lacks the cuda feature".into() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_automatic_choice_spares_a_small_job_the_gpu() {
        assert_eq!(Device::Auto.for_job(60_000, 2), Device::Cpu);
        assert_eq!(Device::Auto.for_job(60_000, 1), Device::Auto);
        assert_eq!(Device::Cuda(0).for_job(1, 1), Device::Cuda(0));
    }
}
