//! A text as the model reads it, the same for training and for serving: token ids, and a hint for each.

use std::ops::Range;

use super::input::Input;
use super::loaded::LoadedModel;
use crate::country::gazetteer::Hints;
use crate::encoder::Sequence;
use crate::tagging::{TextError, Tokenized, Word};

/// Its buffers are reused for each text.
#[derive(Default)]
pub struct ModelInput {
    tokenized: Tokenized,
    hints: Hints,
    types: Vec<u8>,
}

impl ModelInput {
    pub(super) fn set(
        &mut self,
        model: &LoadedModel,
        input: Input,
        hidden: Range<usize>,
    ) -> Result<(), TextError> {
        let Self { tokenized, hints, types } = self;
        model.tokenizer.tokenize(input.text, tokenized)?;
        types.clear();
        if !model.takes_hints {
            types.resize(tokenized.ids.len(), 0);
            return Ok(());
        }
        hints.set(&model.gazetteer, input.text, &tokenized.folded, input.country, hidden);
        types.push(hints.begin_type);
        // All the tokens of a word have its type.
        let end_marker = tokenized.ids.len() - 1;
        let word_ends = tokenized.first_tokens.iter().skip(1).chain([&end_marker]);
        for (&word_type, &end) in hints.word_types.iter().zip(word_ends) {
            types.resize(end, word_type);
        }
        types.push(hints.end_type);
        Ok(())
    }

    /// With the begin and end markers.
    pub fn ids(&self) -> &[u32] {
        &self.tokenized.ids
    }

    /// One for each id: `token_type_ids` in `transformers`.
    pub fn types(&self) -> &[u8] {
        &self.types
    }

    pub fn sequence(&self) -> Sequence<'_> {
        Sequence { ids: self.ids(), types: self.types() }
    }

    pub(super) fn words(&self) -> &[Word] {
        &self.tokenized.folded.words
    }

    pub(super) fn first_tokens(&self) -> &[usize] {
        &self.tokenized.first_tokens
    }
}
