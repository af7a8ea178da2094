//! Text to token ids, with each word's place in the text and among the tokens.

use serde_json::Value;
use tokenizers::EncodeOptions;

use super::fold::{Extent, Word, fold};
use crate::model::Config;

/// Checked first, so that refusing a huge text costs next to nothing.
pub const MAX_CHARACTERS: usize = 1000;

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

/// A text that is within the limits, ready for the encoder.
#[derive(Debug)]
pub struct Tokenized {
    text: String,
    pub(super) words: Vec<Word>,
    /// For each word, the index in `ids` of its first token.
    pub(super) first_tokens: Vec<usize>,
    ids: Vec<u32>,
}

impl Tokenized {
    /// With the begin and end markers.
    pub fn ids(&self) -> &[u32] {
        &self.ids
    }

    pub(super) fn slice(&self, extent: Extent) -> &str {
        &self.text[extent.byte_start..extent.byte_end]
    }

    /// As it was written.
    pub(super) fn word(&self, index: usize) -> &str {
        self.slice(self.words[index].extent)
    }
}

pub struct Tokenizer {
    bpe: tokenizers::Tokenizer,
    options: EncodeOptions,
    /// By id. `tokenizers` gives no offsets, but with byte-level BPE they are sums of these.
    token_bytes: Vec<usize>,
    markers: [u32; 2],
    max_tokens: usize,
}

impl Tokenizer {
    pub fn new(json: &[u8], config: &Config) -> Result<Self, String> {
        let parse = |json| serde_json::from_slice::<Value>(json).map_err(|error| error.to_string());
        let mut description = parse(json)?;
        // `fold` does the normaliser's work, so the file must ask for the very same.
        let normalizer = description.get_mut("normalizer").map(Value::take);
        let splitter = &description["pre_tokenizer"];
        if normalizer != Some(parse(include_bytes!("../../models/recipe/folding.json"))?)
            || (splitter["type"] != "ByteLevel" || splitter["use_regex"] != true)
        {
            return Err("it does not fold and split text as facteur's training recipe does".to_owned());
        }
        Ok(Self {
            token_bytes: token_bytes(&description, config.vocab_size)
                .ok_or("its ids are not those of the model's vocab_size")?,
            bpe: tokenizers::from_str(&description.to_string()).map_err(|error| error.to_string())?,
            options: EncodeOptions::no_specials().without_padding().without_truncation(),
            markers: [config.bos_token_id, config.eos_token_id],
            max_tokens: config.max_tokens(),
        })
    }

    pub fn max_tokens(&self) -> usize {
        self.max_tokens
    }

    pub fn tokenize(&self, text: &str) -> Result<Tokenized, TextError> {
        if text.chars().nth(MAX_CHARACTERS).is_some() {
            return Err(TextError::TooManyCharacters);
        }
        let folded = fold(text);
        let mut pieces = Vec::with_capacity(2 * folded.words.len());
        self.bpe.encode_into(&folded.text, &self.options, &mut pieces).map_err(|_| TextError::Tokenizer)?;
        let [begin, end] = self.markers;
        let ids: Vec<u32> =
            [begin].into_iter().chain(pieces.iter().map(|piece| piece.id())).chain([end]).collect();
        if ids.len() > self.max_tokens {
            return Err(TextError::TooManyTokens { tokens: ids.len(), limit: self.max_tokens });
        }

        let mut first_tokens = Vec::with_capacity(folded.words.len());
        let mut token_end = 0;
        for (index, piece) in pieces.iter().enumerate() {
            token_end += self.token_bytes.get(piece.id() as usize).ok_or(TextError::Tokenizer)?;
            let begun =
                folded.words[first_tokens.len()..].iter().take_while(|word| word.folded_start < token_end);
            first_tokens.extend(begun.map(|_| index + 1));
        }
        if token_end != folded.text.len() {
            return Err(TextError::Tokenizer);
        }
        Ok(Tokenized { text: text.to_owned(), words: folded.words, first_tokens, ids })
    }
}

fn token_bytes(description: &Value, vocabulary: usize) -> Option<Vec<usize>> {
    let mut lengths = vec![0; vocabulary];
    for (token, id) in description["model"]["vocab"].as_object()? {
        // The file writes each byte as one character.
        *lengths.get_mut(usize::try_from(id.as_u64()?).ok()?)? = token.chars().count();
    }
    (!lengths.contains(&0)).then_some(lengths)
}
