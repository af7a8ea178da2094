//! Text to token ids, with each word's place in the text and among the tokens.

use serde::Deserialize;
use serde_json::Value;

use super::bpe::{self, Bpe};
use super::fold::Folded;
use crate::model::Config;

/// Checked first, so that refusing a huge text costs next to nothing.
pub const MAX_CHARACTERS: usize = 1000;

const FOLDING: &str = include_str!("../../models/recipe/folding.json");

/// Why a text was refused.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum TextError {
    #[error("the text is longer than the limit of {MAX_CHARACTERS} characters")]
    TooManyCharacters,
    #[error("the text makes {tokens} tokens, more than the limit of {limit}")]
    TooManyTokens { tokens: usize, limit: usize },
    #[error("the model's tokenizer failed on the text")]
    Tokenizer,
}

/// A text that is within the limits. Its buffers are reused for each text.
#[derive(Default)]
pub struct Tokenized {
    pub folded: Folded,
    /// With the begin and end markers.
    pub ids: Vec<u32>,
    /// For each word, the index in `ids` of its first token.
    pub first_tokens: Vec<usize>,
    scratch: bpe::Scratch,
}

pub struct Tokenizer {
    bpe: Bpe,
    splits_glued_words: bool,
    begin_id: u32,
    end_id: u32,
    max_tokens: usize,
}

/// What we read of `tokenizer.json`.
#[derive(Deserialize)]
struct Description<'a> {
    normalizer: Value,
    pre_tokenizer: Value,
    #[serde(borrow)]
    model: bpe::Description<'a>,
}

impl Tokenizer {
    pub fn new(json: &[u8], config: &Config) -> Result<Self, String> {
        let Description { normalizer, pre_tokenizer, model } =
            serde_json::from_slice(json).map_err(|error| error.to_string())?;
        // `Folded` does the normaliser's work, so the file must ask for the very same. Its first step,
        // which splits glued words, may be left out.
        let mut folding: Value = serde_json::from_str(FOLDING).map_err(|error| error.to_string())?;
        let splits_glued_words = normalizer == folding;
        if !splits_glued_words && let Some(steps) = folding["normalizers"].as_array_mut() {
            steps.remove(0);
        }
        if normalizer != folding || pre_tokenizer["type"] != "ByteLevel" || pre_tokenizer["use_regex"] != true
        {
            return Err("it does not fold and split text as facteur's training recipe does".to_owned());
        }
        Ok(Self {
            bpe: Bpe::new(&model, config.vocab_size)?,
            splits_glued_words,
            begin_id: config.bos_token_id,
            end_id: config.eos_token_id,
            max_tokens: config.max_tokens(),
        })
    }

    pub fn max_tokens(&self) -> usize {
        self.max_tokens
    }

    pub fn tokenize(&self, text: &str, output: &mut Tokenized) -> Result<(), TextError> {
        if text.len() > MAX_CHARACTERS && text.chars().nth(MAX_CHARACTERS).is_some() {
            return Err(TextError::TooManyCharacters);
        }
        let Tokenized { folded, ids, first_tokens, scratch } = output;
        folded.set(text, self.splits_glued_words);
        ids.clear();
        first_tokens.clear();
        ids.push(self.begin_id);
        for run in 0..folded.runs() {
            if folded.words.get(first_tokens.len()).is_some_and(|word| usize::from(word.first_run) == run) {
                first_tokens.push(ids.len());
            }
            self.bpe.encode(folded.run(run).as_bytes(), ids, scratch);
        }
        ids.push(self.end_id);
        if ids.len() > self.max_tokens {
            return Err(TextError::TooManyTokens { tokens: ids.len(), limit: self.max_tokens });
        }
        Ok(())
    }
}
