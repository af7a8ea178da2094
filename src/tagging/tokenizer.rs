//! Text to token ids, with each word's place in the text and among the tokens.

use std::collections::BTreeMap;

use serde_json::Value;
use serde_json::value::RawValue;
use tokenizers::{EncodeOptions, Token};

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
    tokens: Vec<Token>,
}

pub struct Tokenizer {
    /// It reads folded text, and so has no normaliser.
    bpe: tokenizers::Tokenizer,
    options: EncodeOptions,
    /// By id. `tokenizers` gives no offsets, but with byte-level BPE they are sums of these.
    token_bytes: Vec<u32>,
    splits_glued_words: bool,
    begin_id: u32,
    end_id: u32,
    max_tokens: usize,
}

impl Tokenizer {
    pub fn new(json: &[u8], config: &Config) -> tokenizers::Result<Self> {
        let mut parts: BTreeMap<&str, &RawValue> = serde_json::from_slice(json)?;
        let read =
            |part: Option<&RawValue>| serde_json::from_str::<Value>(part.map_or("null", RawValue::get));
        let normalizer = read(parts.insert("normalizer", RawValue::NULL))?;
        let pre_tokenizer = read(parts.get("pre_tokenizer").copied())?;
        // `Folded` does the normaliser's work, so the file must ask for the very same. Its first step,
        // which splits glued words, may be left out.
        let mut folding: Value = serde_json::from_str(FOLDING)?;
        let splits_glued_words = normalizer == folding;
        if !splits_glued_words && let Some(steps) = folding["normalizers"].as_array_mut() {
            steps.remove(0);
        }
        if normalizer != folding || pre_tokenizer["type"] != "ByteLevel" || pre_tokenizer["use_regex"] != true
        {
            return Err("it does not fold and split text as facteur's training recipe does".into());
        }
        let bpe = tokenizers::from_str(&serde_json::to_string(&parts)?)?;
        Ok(Self {
            token_bytes: token_bytes(&bpe, config.vocab_size)
                .ok_or("its ids are not those of the model's vocab_size")?,
            bpe,
            options: EncodeOptions::no_specials().without_padding().without_truncation(),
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
        let Tokenized { folded, ids, first_tokens, tokens } = output;
        folded.set(text, self.splits_glued_words);
        tokens.clear();
        self.bpe.encode_into(folded.text(), &self.options, tokens).map_err(|_| TextError::Tokenizer)?;

        ids.clear();
        first_tokens.clear();
        ids.push(self.begin_id);
        let mut word_starts = folded.words.iter().map(|&word| folded.start(word)).peekable();
        let mut token_end = 0;
        for token in tokens.iter() {
            token_end += self.token_bytes[token.id() as usize] as usize;
            while word_starts.next_if(|&start| start < token_end).is_some() {
                first_tokens.push(ids.len());
            }
            ids.push(token.id());
        }
        ids.push(self.end_id);
        if token_end != folded.text().len() {
            return Err(TextError::Tokenizer);
        }
        if ids.len() > self.max_tokens {
            return Err(TextError::TooManyTokens { tokens: ids.len(), limit: self.max_tokens });
        }
        Ok(())
    }
}

/// `None` unless the ids are exactly those under `vocab_size`.
fn token_bytes(bpe: &tokenizers::Tokenizer, vocab_size: usize) -> Option<Vec<u32>> {
    let mut lengths = vec![0; vocab_size];
    for (token, id) in bpe.get_vocab(true) {
        // The vocabulary writes each byte as one character.
        *lengths.get_mut(id as usize)? = token.chars().count() as u32;
    }
    (!lengths.contains(&0)).then_some(lengths)
}
