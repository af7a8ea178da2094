//! What the commands parse with: a model in this process, or a server.

use super::{Input, ParseError, Parser, Parses};

/// The model's tokens in a typical address.
const TYPICAL_TOKENS: usize = 16;
/// Fewer texts at a time would spend too much on sharing them among threads.
const MIN_BATCH_TEXTS: usize = 256;

/// The device or the server failed, which fails the run and not a row.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct BackendError(pub String);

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
        (self.batch_tokens() / TYPICAL_TOKENS).max(MIN_BATCH_TEXTS)
    }

    fn parse_many(&self, inputs: &[Input], parses: &mut Parses) -> Result<(), BackendError> {
        let outcome = self.parse_into(inputs.iter().copied(), parses);
        outcome.map_err(|failure| BackendError(ParseError::Device(failure).to_string()))
    }

    fn local(&self) -> Option<&Parser> {
        Some(self)
    }
}
