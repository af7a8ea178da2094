//! Text in, address out: tokenise, run the encoder, decode.

use crate::address::Address;
use crate::encoder::{Encoder, cpu};
use crate::model::{Model, ModelError};
use crate::tagging::{MAX_CHARACTERS, TagSet, TextError, Tokenized, Tokenizer, decode};

/// Texts in one forward pass of `parse_batch`, which bounds its working memory.
const TEXTS_PER_PASS: usize = 128;

/// An address parser. Any number of threads can share one.
pub struct Parser {
    tokenizer: Tokenizer,
    encoder: Box<dyn Encoder>,
    tags: TagSet,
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

impl Parser {
    /// Runs `model` on the fastest instructions that this processor has.
    pub fn new(model: &Model) -> Result<Self, ModelError> {
        Self::with_encoder(model, cpu::fastest(model.weights()))
    }

    /// `encoder` must have been made from the weights of `model`.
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
        Ok(Self { tokenizer, encoder, tags, info })
    }

    pub fn info(&self) -> &ModelInfo {
        &self.info
    }

    pub fn parse(&self, text: &str) -> Result<Address, TextError> {
        Ok(self.parse_tokenized(&[&self.tokenize(text)?]).remove(0))
    }

    /// The same answers as `parse` gives, in order, and faster.
    pub fn parse_batch(&self, texts: &[impl AsRef<str>]) -> Vec<Result<Address, TextError>> {
        let mut results = Vec::with_capacity(texts.len());
        for texts in texts.chunks(TEXTS_PER_PASS) {
            let inputs: Vec<_> = texts.iter().map(|text| self.tokenize(text.as_ref())).collect();
            let mut addresses =
                self.parse_tokenized(&inputs.iter().flatten().collect::<Vec<_>>()).into_iter();
            results
                .extend(inputs.into_iter().filter_map(|input| input.map(|_| addresses.next()).transpose()));
        }
        results
    }

    /// The first half of parsing, which is cheap and tells what the second will cost.
    pub fn tokenize(&self, text: &str) -> Result<Tokenized, TextError> {
        self.tokenizer.tokenize(text)
    }

    /// The second half: one forward pass.
    pub(crate) fn parse_tokenized(&self, inputs: &[&Tokenized]) -> Vec<Address> {
        let logits = self.encoder.forward(&inputs.iter().map(|input| input.ids()).collect());
        let mut rest = logits.as_slice();
        let addresses = inputs.iter().map(|input| {
            let own;
            (own, rest) = rest.split_at(input.ids().len() * self.tags.count());
            decode(input, own, &self.tags).into()
        });
        addresses.collect()
    }
}
