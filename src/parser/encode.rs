//! A text as the model reads it, the same for training and for serving: token ids, and a hint for each.

use std::ops::Range;

use super::outputs::Origin;
use super::{Input, Parser};
use crate::country::gazetteer::Hints;
use crate::encoder::Sequence;
use crate::tagging::{TextError, Tokenized, Word};

/// Its buffers are reused for each text.
#[derive(Default)]
pub struct Encoded {
    tokenized: Tokenized,
    hints: Hints,
    types: Vec<u8>,
}

/// A span has a label that the model lacks.
#[derive(Debug, thiserror::Error)]
#[error("the model has no label \"{0}\"")]
pub struct UnknownLabel(String);

impl Encoded {
    pub(super) fn set(
        &mut self,
        parser: &Parser,
        input: Input,
        hidden: Range<usize>,
    ) -> Result<(), TextError> {
        let Self { tokenized, hints, types } = self;
        parser.tokenizer.tokenize(input.text, tokenized)?;
        types.clear();
        if !parser.takes_hints {
            types.resize(tokenized.ids.len(), 0);
            return Ok(());
        }
        hints.set(&parser.gazetteer, input.text, &tokenized.folded, input.country, hidden);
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

impl Parser {
    /// Words that start within the code points `hidden` get no hint, as if the gazetteer lacked them.
    #[doc(hidden)]
    pub fn encode(&self, input: Input, hidden: Option<Range<usize>>) -> Result<Encoded, TextError> {
        let mut encoded = Encoded::default();
        encoded.set(self, input, hidden.unwrap_or_default())?;
        Ok(encoded)
    }

    /// The output to learn for each token, or `None` for the later tokens of a word, which are never read.
    /// `spans` are in code points. A model with no output for `origin` learns `O` for it.
    #[doc(hidden)]
    pub fn targets<'a>(
        &self,
        encoded: &Encoded,
        spans: impl IntoIterator<Item = (&'a str, Range<usize>)>,
        origin: Origin,
    ) -> Result<Vec<Option<usize>>, UnknownLabel> {
        let tags = &self.outputs.tags;
        let mut targets = vec![None; encoded.ids().len()];
        for &token in encoded.first_tokens().iter().chain(&[0, encoded.ids().len() - 1]) {
            targets[token] = Some(tags.outside);
        }
        if let Some(index) = self.outputs.origins.iter().position(|&output| output == origin) {
            targets[0] = Some(tags.count() + index);
        }
        for (name, span) in spans {
            let label = tags.label(name).ok_or_else(|| UnknownLabel(name.to_owned()))?;
            let words = encoded.words().iter().zip(encoded.first_tokens());
            for (index, (_, &token)) in
                words.filter(|(word, _)| span.contains(&word.extent.start.into())).enumerate()
            {
                targets[token] = Some(if index == 0 { label.begin } else { label.inside });
            }
        }
        Ok(targets)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Model;

    #[test]
    fn the_markers_and_each_word_get_one_target_however_the_vocabulary_cuts_it() {
        let parser = Parser::new(&Model::small().unwrap()).unwrap();
        let encoded = parser.encode("chez 東京 12B\nXqzwk-Igé".into(), None).unwrap();
        let targets =
            parser.targets(&encoded, [("numero", 8..10), ("nom_voie", 12..21)], Origin::Unknown).unwrap();
        assert!(targets.contains(&None));
        let tags = &parser.outputs.tags;
        let outside = tags.outside;
        let number = tags.label("numero").unwrap();
        let street = tags.label("nom_voie").unwrap();
        assert_eq!(
            targets.into_iter().flatten().collect::<Vec<_>>(),
            [
                outside,
                outside,
                outside,
                number.begin,
                outside,
                outside,
                street.begin,
                street.inside,
                street.inside,
                outside
            ]
        );
        assert!(parser.targets(&encoded, [("x", 0..4)], Origin::Unknown).is_err());
    }
}
