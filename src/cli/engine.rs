//! The flags of every command that runs a model.

use std::path::{Path, PathBuf};
use std::thread;

use anyhow::{Context, bail};
use clap::value_parser;

use crate::encoder::cuda::{self, CudaEncoder, Unusable};
use crate::encoder::{Encoder, cpu};
use crate::{Model, Parser};

/// Tokens in one forward pass. A processor gains nothing from more.
const CPU_BATCH_TOKENS: usize = 1024;
const MAX_THREADS: u16 = 1024;

#[derive(clap::Args)]
pub struct Engine {
    /// `small` or `base`, which are built in, or a model directory
    #[arg(long, env = "FACTEUR_MODEL", default_value = "small", value_name = "small|base|DIR")]
    model: PathBuf,
    /// Where the model runs; `auto` takes the first GPU if it passes a check
    #[arg(long, env = "FACTEUR_DEVICE", default_value = "auto", value_name = "auto|cpu|cuda[:N]", value_parser = device)]
    device: Device,
    /// Compute threads
    #[arg(long, env = "FACTEUR_THREADS", default_value_t = cores(), value_name = "N", value_parser = value_parser!(u16).range(1..=i64::from(MAX_THREADS)))]
    threads: u16,
}

#[derive(Clone, Copy)]
enum Device {
    Auto,
    Cpu,
    Cuda(u16),
}

fn device(name: &str) -> Result<Device, &'static str> {
    match name {
        "auto" => Ok(Device::Auto),
        "cpu" => Ok(Device::Cpu),
        "cuda" => Ok(Device::Cuda(0)),
        _ => (name.strip_prefix("cuda:").and_then(|index| index.parse().ok()).map(Device::Cuda))
            .ok_or("expected auto, cpu, cuda or cuda:N"),
    }
}

fn cores() -> u16 {
    thread::available_parallelism().map_or(1, |cores| cores.get().min(MAX_THREADS.into()) as u16)
}

/// `model` is the name of a built-in model, or a directory.
pub fn load_on_cpu(model: &Path) -> anyhow::Result<Parser> {
    Engine { model: model.into(), device: Device::Cpu, threads: 1 }.load()
}

impl Engine {
    pub fn threads(&self) -> usize {
        self.threads.into()
    }

    pub fn load(&self) -> anyhow::Result<Parser> {
        Ok(self.load_for_batches(None)?.0)
    }

    /// The parser, and the tokens in a batch: `batch_tokens`, or what suits its device.
    pub fn load_for_batches(&self, batch_tokens: Option<usize>) -> anyhow::Result<(Parser, usize)> {
        let name = self.model.display();
        let cannot_load = || format!("cannot load the model {name}");
        let model = match self.model.to_str() {
            Some("small") => Model::small(),
            Some("base") => Model::base(),
            _ if self.model.is_dir() => Model::from_directory(&self.model),
            _ => bail!("there is no model \"{name}\"; expected small, base or a directory"),
        };
        let model = model.with_context(cannot_load)?;

        let on_gpu = batch_tokens.unwrap_or(cuda::DEFAULT_BATCH_TOKENS);
        let (encoder, batch_tokens): (Box<dyn Encoder>, _) = match self.gpu(&model, on_gpu)? {
            Some(gpu) => (Box::new(gpu), on_gpu),
            None => (cpu::fastest(model.weights()), batch_tokens.unwrap_or(CPU_BATCH_TOKENS)),
        };
        Ok((Parser::with_encoder(&model, encoder).with_context(cannot_load)?, batch_tokens))
    }

    fn gpu(&self, model: &Model, batch_tokens: usize) -> anyhow::Result<Option<CudaEncoder>> {
        let open = |index| CudaEncoder::new(index, model.weights(), batch_tokens);
        Ok(match self.device {
            Device::Cpu => None,
            Device::Cuda(index) => {
                Some(open(index).with_context(|| format!("cannot use the GPU cuda:{index}"))?)
            }
            Device::Auto => {
                let gpu = open(0);
                match &gpu {
                    Ok(gpu) => tracing::info!("using {}, which passed its check", gpu.device()),
                    Err(Unusable::Absent(cause)) => tracing::info!("using the CPU: {cause}"),
                    Err(cause) => tracing::warn!("using the CPU, since the GPU cannot be used: {cause}"),
                }
                gpu.ok()
            }
        })
    }
}
