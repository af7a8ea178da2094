//! What training needs of the parser: a text's tokens, and the output to learn for each.

use std::ops::Range;

use super::encode::ModelInput;
use super::outputs::Origin;
use super::{Input, Parser};
use crate::tagging::TextError;

/// A span has a label that the model lacks.
#[derive(Debug, thiserror::Error)]
#[error("the model has no label \"{0}\"")]
pub struct UnknownLabel(String);

impl Parser {
    /// Words that start within the code points `hidden` get no hint, as if the gazetteer lacked them.
    #[doc(hidden)]
    pub fn encode(&self, input: Input, hidden: Option<Range<usize>>) -> Result<ModelInput, TextError> {
        let mut encoded = ModelInput::default();
        encoded.set(&self.model, &[input], &hidden.unwrap_or_default());
        encoded.tokenized.texts[0].clone()?;
        Ok(encoded)
    }

    /// The output to learn for each token, or `None` for the later tokens of a word, which are never read.
    /// `spans` are in code points. A model with no output for `origin` learns `O` for it.
    pub(crate) fn targets<'a>(
        &self,
        encoded: &ModelInput,
        spans: impl IntoIterator<Item = (&'a str, Range<usize>)>,
        origin: Origin,
    ) -> Result<Vec<Option<usize>>, UnknownLabel> {
        let tags = &self.model.outputs.tags;
        let mut targets = vec![None; encoded.ids().len()];
        for &token in encoded.tokenized.first_tokens.iter().chain(&[0, encoded.ids().len() - 1]) {
            targets[token] = Some(tags.outside);
        }
        if let Some(index) = self.model.outputs.origins.iter().position(|&output| output == origin) {
            targets[0] = Some(tags.count() + index);
        }
        for (name, span) in spans {
            let label = tags.label(name).ok_or_else(|| UnknownLabel(name.to_owned()))?;
            let words = encoded.tokenized.folded.words.iter().zip(&encoded.tokenized.first_tokens);
            for (index, (_, &token)) in
                words.filter(|(word, _)| span.contains(&word.offsets.start.into())).enumerate()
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
        let tags = &parser.model.outputs.tags;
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
