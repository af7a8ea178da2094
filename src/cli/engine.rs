//! The flags of every command that runs a model.

use std::path::{Path, PathBuf};
use std::thread;

use anyhow::anyhow;
use clap::value_parser;

use crate::files::DeferredGpu;
use crate::parser::Backend;
use crate::{Device, Model, ModelError, Parser};

pub const MAX_THREADS: u16 = 1024;

#[derive(Clone, clap::Args)]
pub struct Engine {
    /// `small` or `base`, which are built in, or a model directory
    #[arg(long, env = "FACTEUR_MODEL", default_value = "small", value_name = "small|base|DIR")]
    model: PathBuf,
    /// Where the model runs; `auto` takes the first GPU if the job is large and the GPU passes a check
    #[arg(long, env = "FACTEUR_DEVICE", default_value = "auto", value_name = "auto|cpu|cuda[:N]")]
    device: Device,
    #[command(flatten)]
    threads: ThreadsArg,
}

#[derive(Clone, clap::Args)]
pub struct ThreadsArg {
    /// Compute threads
    #[arg(long, env = "FACTEUR_THREADS", default_value_t = cores(), value_name = "N", value_parser = value_parser!(u16).range(1..=i64::from(MAX_THREADS)))]
    threads: u16,
}

impl ThreadsArg {
    pub fn count(&self) -> usize {
        self.threads.into()
    }
}

pub fn cores() -> u16 {
    thread::available_parallelism().map_or(1, |cores| cores.get().min(MAX_THREADS.into()) as u16)
}

impl Engine {
    pub fn threads(&self) -> usize {
        self.threads.count()
    }

    /// For a job of about `expected_texts`, if that is known.
    pub fn load(&self, expected_texts: Option<usize>) -> anyhow::Result<Parser> {
        let device = expected_texts.map_or(self.device, |texts| self.device.for_job(texts, self.threads()));
        load(&self.model, device, None)
    }

    /// The same, but if the job's size is not known, a GPU is started only once it proves large.
    pub fn backend(&self, expected_texts: Option<usize>) -> anyhow::Result<Box<dyn Backend>> {
        if expected_texts.is_none() && self.device == Device::Auto {
            return Ok(Box::new(with_model(&self.model, |model| DeferredGpu::new(model, self.threads()))?));
        }
        Ok(Box::new(self.load(expected_texts)?))
    }

    /// With passes of `batch_tokens`, or of the size that suits the device.
    pub fn load_for_batches(&self, batch_tokens: Option<usize>) -> anyhow::Result<Parser> {
        load(&self.model, self.device, batch_tokens)
    }
}

/// `model` is the name of a built-in model, or a directory.
pub fn load_on_cpu(model: &Path) -> anyhow::Result<Parser> {
    load(model, Device::Cpu, None)
}

fn load(model: &Path, device: Device, batch_tokens: Option<usize>) -> anyhow::Result<Parser> {
    with_model(model, |model| Parser::on_device(&model, device, batch_tokens))
}

fn with_model<T>(model: &Path, start: impl FnOnce(Model) -> Result<T, ModelError>) -> anyhow::Result<T> {
    Model::load(model).and_then(start).map_err(|error| match error {
        ModelError::Unknown(_) | ModelError::Device { .. } => error.into(),
        _ => anyhow!(error).context(format!("cannot load the model {}", model.display())),
    })
}
