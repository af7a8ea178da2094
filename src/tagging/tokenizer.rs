//! Text to token ids, with each word's place in the text and among the tokens.

use std::collections::BTreeMap;
use std::ops::Range;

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

/// Some texts, end to end. Its buffers are reused.
#[derive(Default)]
pub struct Tokenized {
    /// One for each text.
    pub texts: Vec<Result<TextRanges, TextError>>,
    pub folded: Folded,
    /// With each text's begin and end markers.
    pub ids: Vec<u32>,
    /// For each of `ids`, the index of its word. A marker's means nothing.
    pub token_words: Vec<usize>,
    /// For each word, the index in `ids` of its first token.
    pub first_tokens: Vec<usize>,
    /// For each text, where its folded form and its words end. `None` if it is too long.
    ends: Vec<Option<(usize, usize)>>,
    tokens: Vec<Token>,
}

/// Where one text lies in the buffers of [`Tokenized`].
#[derive(Clone)]
pub struct TextRanges {
    pub words: Range<usize>,
    pub tokens: Range<usize>,
}

pub struct Tokenizer {
    /// It reads folded text, and so has no normaliser.
    bpe: tokenizers::Tokenizer,
    options: EncodeOptions,
    /// By id. `tokenizers` gives no offsets, but with byte-level BPE they are sums of these.
    token_bytes: Vec<u16>,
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

    /// Replaces the content of `output`.
    pub fn tokenize<'a>(&self, texts: impl Iterator<Item = &'a str>, output: &mut Tokenized) {
        let Tokenized { folded, ends, tokens, .. } = output;
        folded.clear();
        ends.clear();
        for text in texts {
            let is_too_long = text.len() > MAX_CHARACTERS && text.chars().nth(MAX_CHARACTERS).is_some();
            ends.push((!is_too_long).then(|| {
                folded.push(text, self.splits_glued_words);
                (folded.text().len(), folded.words.len())
            }));
        }
        // One call for all is faster. It gives the same tokens, since each folded text opens with a space.
        tokens.clear();
        if self.bpe.encode_into(folded.text(), &self.options, tokens).is_err() {
            tokens.clear();
        }
        self.share_out_tokens(output);
    }

    /// Gives each text its own tokens between two markers, and each word its first token.
    fn share_out_tokens(&self, output: &mut Tokenized) {
        let Tokenized { texts, folded, ids, token_words, first_tokens, ends, tokens } = output;
        texts.clear();
        ids.clear();
        token_words.clear();
        first_tokens.clear();
        let mut tokens = tokens.iter().map(|token| token.id());
        let mut token_end = 0;
        for &end in &*ends {
            let Some((text_end, words_end)) = end else {
                texts.push(Err(TextError::TooManyCharacters));
                continue;
            };
            let words = first_tokens.len()..words_end;
            let first_token = ids.len();
            ids.push(self.begin_id);
            token_words.push(0);
            while token_end < text_end
                && let Some(id) = tokens.next()
            {
                token_end += usize::from(self.token_bytes[id as usize]);
                while first_tokens.len() < words_end && folded.start(first_tokens.len()) < token_end {
                    first_tokens.push(ids.len());
                }
                ids.push(id);
                token_words.push(first_tokens.len().saturating_sub(1));
            }
            ids.push(self.end_id);
            token_words.push(0);
            first_tokens.resize(words_end, 0);
            let tokens = first_token..ids.len();
            texts.push(if token_end != text_end {
                Err(TextError::Tokenizer)
            } else if tokens.len() > self.max_tokens {
                Err(TextError::TooManyTokens { tokens: tokens.len(), limit: self.max_tokens })
            } else {
                Ok(TextRanges { words, tokens })
            });
        }
    }
}

/// `None` unless the ids are exactly those under `vocab_size`.
fn token_bytes(bpe: &tokenizers::Tokenizer, vocab_size: usize) -> Option<Vec<u16>> {
    let mut lengths = vec![0; vocab_size];
    for (token, id) in bpe.get_vocab(true) {
        // The vocabulary writes each byte as one character.
        *lengths.get_mut(id as usize)? = token.chars().count().try_into().ok()?;
    }
    (!lengths.contains(&0)).then_some(lengths)
}
