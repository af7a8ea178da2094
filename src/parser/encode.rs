//! Texts as the model reads them, the same for training and for serving: token ids, and a hint for each.

use std::ops::Range;

use super::input::Input;
use super::loaded::LoadedModel;
use crate::country::gazetteer::{FoldedText, Hints, begin_type};
use crate::encoder::Sequence;
use crate::tagging::{TextRanges, Tokenized};

/// Some texts, end to end. Its buffers are reused.
#[derive(Default)]
pub struct ModelInput {
    pub(super) tokenized: Tokenized,
    hints: Hints,
    types: Vec<u8>,
}

impl ModelInput {
    /// Words that start within the code points `hidden` get no hint.
    pub(super) fn set(&mut self, model: &LoadedModel, inputs: &[Input], hidden: &Range<usize>) {
        let Self { tokenized, hints, types } = self;
        model.tokenizer.tokenize(inputs.iter().map(|input| input.text), tokenized);
        types.clear();
        let Some(version) = model.hints_version else { return types.resize(tokenized.ids.len(), 0) };
        let accepted = inputs
            .iter()
            .zip(&tokenized.texts)
            .filter_map(|(input, text)| Some((input, text.as_ref().ok()?)));
        let texts =
            accepted.clone().map(|(input, text)| FoldedText { text: input.text, words: text.words.clone() });
        hints.set(&model.gazetteer, version, &tokenized.folded, texts, hidden);
        // All the tokens of a word have its type.
        types.extend(
            tokenized.token_words.iter().map(|&word| hints.word_types.get(word).copied().unwrap_or(0)),
        );
        for ((input, TextRanges { tokens, .. }), &end_type) in accepted.zip(&hints.end_types) {
            types[tokens.start] = begin_type(input.country);
            types[tokens.end - 1] = end_type;
        }
    }

    /// With the begin and end markers.
    pub fn ids(&self) -> &[u32] {
        &self.tokenized.ids
    }

    /// One for each id: `token_type_ids` in `transformers`.
    pub fn types(&self) -> &[u8] {
        &self.types
    }

    /// For an input of one text.
    pub fn sequence(&self) -> Sequence<'_> {
        self.sequence_at(0..self.types.len())
    }

    pub(super) fn sequence_at(&self, tokens: Range<usize>) -> Sequence<'_> {
        Sequence { ids: &self.ids()[tokens.clone()], types: &self.types[tokens] }
    }
}
