//! What the commands parse with: a model in this process, or a server.

use super::{Input, Parser, Parses};
use crate::encoder::DeviceError;
use crate::model::ModelError;

/// A failure of the whole run, and not of a row.
#[derive(Debug, thiserror::Error)]
pub enum BackendError {
    #[error("the device failed: {0}")]
    Device(DeviceError),
    #[error(transparent)]
    Model(#[from] ModelError),
    #[cfg(feature = "server")]
    #[error("{0:#}")]
    Server(anyhow::Error),
}

pub trait Backend: Sync {
    fn labels(&self) -> &[String];

    /// How many texts to give `parse_many` at a time.
    fn batch_texts(&self) -> usize;

    /// Replaces the content of `parses` with one result for each input.
    fn parse_many(&self, inputs: &[Input], parses: &mut Parses) -> Result<(), BackendError>;

    /// The parser, if it is in this process.
    fn local(&self) -> Option<&Parser> {
        None
    }
}

impl Backend for Parser {
    fn labels(&self) -> &[String] {
        &self.info().labels
    }

    fn batch_texts(&self) -> usize {
        self.texts_per_batch()
    }

    fn parse_many(&self, inputs: &[Input], parses: &mut Parses) -> Result<(), BackendError> {
        self.parse_into(inputs.iter().copied(), parses).map_err(BackendError::Device)
    }

    fn local(&self) -> Option<&Parser> {
        Some(self)
    }
}
