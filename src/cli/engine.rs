//! The flags of every command that runs a model.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::thread;

use anyhow::{Context, anyhow, bail};
use facteur::encoder::cuda::{self, BATCHES_IN_FLIGHT, CudaEncoder, Unusable};
use facteur::encoder::{Encoder, cpu};
use facteur::scheduler::Settings;
use facteur::{Address, Model, ParseError, Parser};

/// Tokens in one forward pass. A processor gains nothing from more.
const CPU_BATCH_TOKENS: usize = 1024;

#[derive(clap::Args)]
pub struct Engine {
    /// `small` or `base`, which are built in, or a model directory
    #[arg(long, env = "FACTEUR_MODEL", default_value = "small", value_name = "small|base|DIR")]
    model: PathBuf,
    /// Where the model runs; `auto` takes the first GPU if it passes a check
    #[arg(long, env = "FACTEUR_DEVICE", default_value = "auto", value_name = "auto|cpu|cuda[:N]", value_parser = device)]
    device: Device,
    /// Compute threads
    #[arg(long, env = "FACTEUR_THREADS", default_value_t = cores(), value_name = "N")]
    threads: NonZeroUsize,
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

fn cores() -> NonZeroUsize {
    thread::available_parallelism().unwrap_or(NonZeroUsize::MIN)
}

/// `model` is the name of a built-in model, or a directory.
pub fn load_on_cpu(model: &Path) -> anyhow::Result<Parser> {
    Engine { model: model.into(), device: Device::Cpu, threads: NonZeroUsize::MIN }.load()
}

impl Engine {
    pub fn load(&self) -> anyhow::Result<Parser> {
        Ok(self.load_for_batches(None)?.0)
    }

    /// The parser, and how a scheduler should drive the device that it is on.
    pub fn load_for_batches(&self, batch_tokens: Option<usize>) -> anyhow::Result<(Parser, Settings)> {
        let name = self.model.display();
        let cannot_load = || format!("cannot load the model {name}");
        let model = match self.model.to_str() {
            Some("small") => Model::small(),
            Some("base") => Model::base(),
            _ if self.model.is_dir() => Model::from_directory(&self.model),
            _ => bail!("there is no model \"{name}\"; expected small, base or a directory"),
        };
        let model = model.with_context(cannot_load)?;

        let threads = self.threads.get();
        let on_cpu =
            Settings { threads, passes: threads, batch_tokens: batch_tokens.unwrap_or(CPU_BATCH_TOKENS) };
        let on_gpu = Settings {
            threads: threads.max(BATCHES_IN_FLIGHT),
            passes: BATCHES_IN_FLIGHT,
            batch_tokens: batch_tokens.unwrap_or(cuda::DEFAULT_BATCH_TOKENS),
        };
        let (encoder, settings): (Box<dyn Encoder>, _) = match self.gpu(&model, on_gpu.batch_tokens)? {
            Some(gpu) => (Box::new(gpu), on_gpu),
            None => (cpu::fastest(model.weights()), on_cpu),
        };
        Ok((Parser::with_encoder(&model, encoder).with_context(cannot_load)?, settings))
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

    /// `Parser::parse_batch`, shared out among the threads. A failed device fails the run, and not a row.
    pub fn parse_batch(
        &self,
        parser: &Parser,
        texts: &[impl AsRef<str> + Sync],
    ) -> anyhow::Result<Vec<Result<Address, ParseError>>> {
        // Fewer texts than this are done sooner than a thread is started.
        const SMALLEST_SHARE: usize = 32;
        let mut shares = texts.chunks(texts.len().div_ceil(self.threads.get()).max(SMALLEST_SHARE));
        let own_share = shares.next().unwrap_or_default();
        thread::scope(|scope| {
            let spawn = |share| thread::Builder::new().spawn_scoped(scope, move || parser.parse_batch(share));
            let helpers =
                shares.map(spawn).collect::<Result<Vec<_>, _>>().context("cannot start a thread")?;
            let mut results = parser.parse_batch(own_share);
            for helper in helpers {
                results.extend(helper.join().map_err(|_| anyhow!("a thread failed"))?);
            }
            match results.iter().find(|result| matches!(result, Err(ParseError::Device(_)))) {
                Some(Err(failure)) => Err(failure.clone().into()),
                _ => Ok(results),
            }
        })
    }
}
