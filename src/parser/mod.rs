//! Text in, address out: tokenise, run the encoder, decode.

mod address;
mod backend;
mod cells;
#[cfg(feature = "geocode")]
mod correction;
mod device;
mod encode;
mod error;
mod fields;
mod input;
mod json;
mod loaded;
mod outputs;
mod parallel;
mod parse;
mod parses;
mod pass;
pub mod postal;
mod reader;
mod records;
mod targets;

use std::sync::Arc;

pub use self::address::{Address, Span, Token};
pub use self::backend::{Backend, BackendError};
#[cfg(feature = "geocode")]
pub(crate) use self::correction::{Correction, words_within};
use self::device::CPU_BATCH_TOKENS;
pub use self::device::Device;
pub use self::error::ParseError;
#[cfg(feature = "geocode")]
pub(crate) use self::fields::has_several_addresses;
pub use self::input::{Cell, CellKind, Input};
use self::loaded::LoadedModel;
pub use self::outputs::Origin;
pub use self::parallel::map_in_order;
pub use self::parse::{Field, Parse, SpanRef, TokenRef};
pub use self::parses::Parses;
use self::pass::ForwardPass;
#[cfg(feature = "training")]
pub use self::targets::UnknownLabel;
use crate::country::gazetteer::Gazetteer;
use crate::encoder::{DeviceError, Encoder};
use crate::model::{Model, ModelError};
use crate::tagging::MAX_CHARACTERS;

/// The model's tokens in a typical address.
const TYPICAL_TOKENS: usize = 16;
/// Fewer texts at a time would spend too much on sharing them among threads.
const MIN_BATCH_TEXTS: usize = 256;

thread_local! {
    /// Kept from one call to the next, so that a call allocates next to nothing.
    static IDLE_PASS: std::cell::Cell<Option<Box<ForwardPass>>> = const { std::cell::Cell::new(None) };
}

/// An address parser. Any number of threads can share one.
pub struct Parser {
    model: LoadedModel,
    encoder: Box<dyn Encoder>,
    batch_tokens: usize,
    info: ModelInfo,
}

/// What a parser runs, on what, and within which limits.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct ModelInfo {
    pub name: String,
    /// Of `model.safetensors`, in hexadecimal.
    pub weights_sha256: String,
    pub labels: Vec<String>,
    /// Those of `labels` that may repeat, and that `confidence` leaves aside.
    pub secondary_labels: Vec<String>,
    pub device: String,
    pub max_characters: usize,
    pub max_tokens: usize,
}

impl Parser {
    /// Runs `model` on the fastest instructions that this processor has.
    pub fn new(model: &Model) -> Result<Self, ModelError> {
        Self::on_device(model, Device::Cpu, None)
    }

    /// Runs `model` on `device`, in forward passes of `batch_tokens` or, with `None`, of the size that suits it.
    pub fn on_device(model: &Model, device: Device, batch_tokens: Option<usize>) -> Result<Self, ModelError> {
        let (encoder, batch_tokens) = device.open(model.weights(), batch_tokens)?;
        Ok(Self { batch_tokens, ..Self::with_encoder(model, encoder)? })
    }

    /// `encoder` must have been made from the weights of `model`.
    #[doc(hidden)]
    pub fn with_encoder(model: &Model, encoder: Box<dyn Encoder>) -> Result<Self, ModelError> {
        let loaded = LoadedModel::new(model)?;
        let labels = loaded.outputs.tags.labels.iter();
        let secondary_labels = labels.clone().filter(|label| label.is_secondary);
        let info = ModelInfo {
            name: model.name.clone(),
            weights_sha256: model.weights_sha256.clone(),
            labels: labels.map(|label| label.name.clone()).collect(),
            secondary_labels: secondary_labels.map(|label| label.name.clone()).collect(),
            device: encoder.device().to_owned(),
            max_characters: MAX_CHARACTERS,
            max_tokens: loaded.tokenizer.max_tokens(),
        };
        Ok(Self { model: loaded, encoder, batch_tokens: CPU_BATCH_TOKENS, info })
    }

    /// What it runs, on what, and within which limits.
    pub fn info(&self) -> &ModelInfo {
        &self.info
    }

    /// The model's table of towns and postcodes.
    pub fn gazetteer(&self) -> &Arc<Gazetteer> {
        &self.model.gazetteer
    }

    /// The model's own tokens in a full forward pass.
    pub(crate) fn batch_tokens(&self) -> usize {
        self.batch_tokens
    }

    fn texts_per_batch(&self) -> usize {
        (self.batch_tokens / TYPICAL_TOKENS).max(MIN_BATCH_TEXTS)
    }

    /// A text with no address in it gives an empty one, and no error.
    ///
    /// ```
    /// # let parser = facteur::Parser::new(&facteur::Model::small()?)?;
    /// let text = "12B bd St-Michel, Paris Ve";
    /// let address = parser.parse(text)?;
    /// let street = &address.spans[2];
    /// assert_eq!(&text[street.byte_start..street.byte_end], "bd St-Michel");
    /// assert_eq!(address.normalized[&street.label], "boulevard saint michel");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn parse(&self, text: &str) -> Result<Address, ParseError> {
        self.parse_input(text.into())
    }

    /// `parse`, for a text whose country or cells are known.
    pub fn parse_input(&self, input: Input) -> Result<Address, ParseError> {
        let mut parses = Parses::default();
        self.parse_into([input], &mut parses).map_err(ParseError::Device)?;
        parses.get(0).map(Parse::to_address).map_err(Clone::clone)
    }

    /// The same answers as `parse` gives, in order, and faster. A bad text fails alone.
    ///
    /// ```
    /// # let parser = facteur::Parser::new(&facteur::Model::small()?)?;
    /// let results = parser.parse_batch(&["29200 Brest", &"x".repeat(1001)]);
    /// assert!(results[0].is_ok() && results[1].is_err());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn parse_batch(&self, texts: &[impl AsRef<str>]) -> Vec<Result<Address, ParseError>> {
        let mut results = Vec::with_capacity(texts.len());
        let mut parses = Parses::default();
        for texts in texts.chunks(self.texts_per_batch()) {
            match self.parse_into(texts, &mut parses) {
                Ok(()) => results
                    .extend(parses.iter().map(|parse| parse.map(Parse::to_address).map_err(Clone::clone))),
                Err(failure) => {
                    results.extend(texts.iter().map(|_| Err(ParseError::Device(failure.clone()))))
                }
            }
        }
        results
    }

    /// The fastest way: replaces the content of `parses` with one result for each input, and builds no [`Address`].
    ///
    /// ```
    /// # let parser = facteur::Parser::new(&facteur::Model::small()?)?;
    /// let mut parses = facteur::Parses::default();
    /// parser.parse_into(["29200 Brest", "4 r Haute, Caen"], &mut parses)?;
    /// let queries: Vec<_> = parses.iter().flatten().map(|parse| parse.query()).collect();
    /// assert_eq!(queries, ["29200 brest", "4 rue haute caen"]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn parse_into<'a>(
        &self,
        inputs: impl IntoIterator<Item: Into<Input<'a>>>,
        parses: &mut Parses,
    ) -> Result<(), DeviceError> {
        parses.clear();
        if !Arc::ptr_eq(&parses.buffers.labels, &self.model.label_names) {
            parses.buffers.labels = self.model.label_names.clone();
        }
        let mut pass = IDLE_PASS.take().unwrap_or_default();
        // Callers size their batches by a guess, which must not cost them a second, tiny pass.
        let max_tokens = 2 * self.batch_tokens.max(CPU_BATCH_TOKENS);
        let mut inputs = inputs.into_iter().map(Into::into).peekable();
        while inputs.peek().is_some() {
            if pass.tokens() > max_tokens {
                pass.run(&self.model, &*self.encoder, parses)?;
            }
            pass.add_group(&self.model, &mut inputs, &mut parses.buffers);
        }
        pass.run(&self.model, &*self.encoder, parses)?;
        IDLE_PASS.set(Some(pass));
        Ok(())
    }
}
