//! Text in, address out: tokenise, run the encoder, decode.

mod address;
mod parallel;

use std::collections::BTreeMap;

pub use self::address::Address;
pub use self::parallel::map_in_order;
use crate::country::france::Communes;
use crate::encoder::{DeviceError, Encoder, cpu};
use crate::model::{Calibration, Model, ModelError};
use crate::tagging::{
    MAX_CHARACTERS, TagSet, TextError, Tokenized, Tokenizer, Tokens, UnknownLabel, decode, encode,
};

/// Texts in one forward pass of `parse_batch`, which bounds its working memory.
const TEXTS_PER_PASS: usize = 128;

/// An address parser. Any number of threads can share one.
pub struct Parser {
    tokenizer: Tokenizer,
    encoder: Box<dyn Encoder>,
    tags: TagSet,
    communes: Communes,
    calibration: Calibration,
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
    pub device: String,
    pub max_characters: usize,
    pub max_tokens: usize,
}

/// Why a text got no address. It never quotes the text.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ParseError {
    #[error(transparent)]
    Text(#[from] TextError),
    #[error("the model's arithmetic overflowed on the text")]
    Overflow,
    #[error("the device failed: {0}")]
    Device(DeviceError),
}

impl Parser {
    /// Runs `model` on the fastest instructions that this processor has.
    pub fn new(model: &Model) -> Result<Self, ModelError> {
        Self::with_encoder(model, cpu::fastest(model.weights()))
    }

    /// `encoder` must have been made from the weights of `model`.
    #[doc(hidden)]
    pub fn with_encoder(model: &Model, encoder: Box<dyn Encoder>) -> Result<Self, ModelError> {
        let tokenizer =
            Tokenizer::new(&model.tokenizer_json, &model.config).map_err(ModelError::Tokenizer)?;
        let tags =
            TagSet::new(model.config.id2label.values().cloned().collect()).map_err(ModelError::Config)?;
        let info = ModelInfo {
            name: model.name.clone(),
            weights_sha256: model.weights_sha256.clone(),
            labels: tags.labels().map(str::to_owned).collect(),
            device: encoder.device().to_owned(),
            max_characters: MAX_CHARACTERS,
            max_tokens: tokenizer.max_tokens(),
        };
        let (communes, calibration) = (Communes::new(&model.communes), model.calibration);
        Ok(Self { tokenizer, encoder, tags, communes, calibration, info })
    }

    /// What it runs, on what, and within which limits.
    pub fn info(&self) -> &ModelInfo {
        &self.info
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
        self.parse_batch(&[text]).remove(0)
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
        for texts in texts.chunks(TEXTS_PER_PASS) {
            match self.score(texts) {
                Ok(mut scored) => results.extend(scored.addresses(Tokens::Keep)),
                Err(failure) => {
                    results.extend(texts.iter().map(|_| Err(ParseError::Device(failure.clone()))))
                }
            }
        }
        results
    }

    /// Takes `texts` through one forward pass.
    pub(crate) fn score(
        &self,
        texts: impl IntoIterator<Item: AsRef<str>>,
    ) -> Result<Scored<'_>, DeviceError> {
        let inputs: Vec<_> = texts.into_iter().map(|text| self.tokenize(text.as_ref())).collect();
        let logits = self.encoder.forward(&inputs.iter().flatten().map(Tokenized::ids).collect())?;
        Ok(Scored { parser: self, inputs: inputs.into_iter(), logits, logits_read: 0 })
    }

    #[doc(hidden)]
    pub fn tokenize(&self, text: &str) -> Result<Tokenized, TextError> {
        self.tokenizer.tokenize(text)
    }

    /// The tags that would give `spans`, for training.
    pub(crate) fn targets(
        &self,
        input: &Tokenized,
        spans: &BTreeMap<String, [usize; 2]>,
    ) -> Result<Vec<Option<usize>>, UnknownLabel> {
        encode(input, spans, &self.tags)
    }

    fn address(&self, input: &Tokenized, logits: &[f32], tokens: Tokens) -> Result<Address, ParseError> {
        // With no early exit, this is vectorised.
        if logits.iter().fold(false, |overflowed, logit| overflowed | !logit.is_finite()) {
            return Err(ParseError::Overflow);
        }
        let plausibility = |label: &str, text: &str| self.communes.plausibility(label, text);
        let mut address = Address::from(decode(input, logits, &self.tags, tokens, plausibility));
        for confidence in
            address.spans.iter_mut().map(|span| &mut span.confidence).chain([&mut address.confidence])
        {
            *confidence = self.calibration.apply(*confidence);
        }
        Ok(address)
    }
}

/// Texts that have been through the encoder.
pub struct Scored<'a> {
    parser: &'a Parser,
    inputs: std::vec::IntoIter<Result<Tokenized, TextError>>,
    logits: Vec<f32>,
    logits_read: usize,
}

impl Scored<'_> {
    /// Those not yet taken, in order. Each is decoded when it is asked for, and so is used while in cache.
    pub fn addresses(&mut self, tokens: Tokens) -> impl Iterator<Item = Result<Address, ParseError>> {
        let Self { parser, inputs, logits, logits_read } = self;
        inputs.map(move |input| {
            let (input, start) = (input?, *logits_read);
            *logits_read += input.ids().len() * parser.tags.count();
            parser.address(&input, &logits[start..*logits_read], tokens)
        })
    }
}
