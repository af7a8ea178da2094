//! The flags of every command that runs a model.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::thread;

use anyhow::{Context, anyhow, ensure};
use facteur::{Address, Model, Parser, TextError};

#[derive(clap::Args)]
pub struct Engine {
    /// `small`, which is built in, or a model directory
    #[arg(long, env = "FACTEUR_MODEL", default_value = "small", value_name = "small|DIR")]
    model: PathBuf,
    /// Where the model runs
    #[arg(long, env = "FACTEUR_DEVICE", default_value = "auto", value_name = "auto|cpu", value_parser = device)]
    device: Device,
    /// Compute threads
    #[arg(long, env = "FACTEUR_THREADS", default_value_t = cores(), value_name = "N")]
    pub threads: NonZeroUsize,
}

#[derive(Clone, Copy, PartialEq)]
enum Device {
    Cpu,
    Cuda,
}

fn device(name: &str) -> Result<Device, &'static str> {
    match name.split_once(':') {
        None if name == "auto" || name == "cpu" => Ok(Device::Cpu),
        None if name == "cuda" => Ok(Device::Cuda),
        Some(("cuda", index)) if index.parse::<u32>().is_ok() => Ok(Device::Cuda),
        _ => Err("expected auto or cpu"),
    }
}

fn cores() -> NonZeroUsize {
    thread::available_parallelism().unwrap_or(NonZeroUsize::MIN)
}

impl Engine {
    pub fn load(&self) -> anyhow::Result<Parser> {
        ensure!(self.device == Device::Cpu, "this version cannot run on a GPU; use --device cpu");
        let name = self.model.display();
        let model = if self.model.as_os_str() == "small" {
            Model::small()
        } else {
            ensure!(self.model.is_dir(), "there is no model \"{name}\"; --model takes small or a directory");
            Model::from_directory(&self.model)
        };
        model.and_then(|model| Parser::new(&model)).with_context(|| format!("cannot load the model {name}"))
    }

    /// `Parser::parse_batch`, shared out among the threads.
    pub fn parse_batch(
        &self,
        parser: &Parser,
        texts: &[impl AsRef<str> + Sync],
    ) -> anyhow::Result<Vec<Result<Address, TextError>>> {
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
            Ok(results)
        })
    }
}
