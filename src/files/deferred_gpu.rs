//! `--device auto` for an input of unknown length, such as a pipe.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::model::{Model, ModelError};
use crate::parser::{Backend, BackendError, Device, Input, Parser, Parses};

/// Parses on the CPU, and starts the GPU only once the job has proved large enough for one.
pub struct DeferredGpu {
    model: Model,
    threads: usize,
    on_cpu: Parser,
    on_best_device: OnceLock<Parser>,
    texts_seen: AtomicUsize,
}

impl DeferredGpu {
    pub fn new(model: Model, threads: usize) -> Result<Self, ModelError> {
        let on_cpu = Parser::new(&model)?;
        Ok(Self { model, threads, on_cpu, on_best_device: OnceLock::new(), texts_seen: AtomicUsize::new(0) })
    }

    fn parser(&self) -> &Parser {
        self.on_best_device.get().unwrap_or(&self.on_cpu)
    }
}

impl Backend for DeferredGpu {
    fn labels(&self) -> &[String] {
        self.on_cpu.labels()
    }

    fn batch_texts(&self) -> usize {
        self.parser().batch_texts()
    }

    fn parse_many(&self, inputs: &[Input], parses: &mut Parses) -> Result<(), BackendError> {
        let is_large = |texts| Device::Auto.for_job(texts, self.threads) == Device::Auto;
        let before = self.texts_seen.fetch_add(inputs.len(), Ordering::Relaxed);
        // One thread sees the job become large. The others keep to the CPU until it has started the GPU.
        if !is_large(before) && is_large(before + inputs.len()) {
            let parser = Parser::on_device(&self.model, Device::Auto, None);
            self.on_best_device.set(parser?).ok();
        }
        self.parser().parse_many(inputs, parses)
    }

    fn local(&self) -> Option<&Parser> {
        Some(self.parser())
    }
}
