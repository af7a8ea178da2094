//! Corsica's departments, `2A` and `2B`, which look like a house number with its suffix.

use std::ops::Range;

use crate::country::gazetteer::Gazetteer;
use crate::country::label::{NOM_COMMUNE, NOM_VOIE};
use crate::tagging::{SplitText, TagSet, Tagged, WordKind};

/// A department's code in a text.
pub struct DepartmentCode {
    /// The digit and the letter.
    pub words: Range<usize>,
    /// The nearest word of the town beside it.
    pub town_word: usize,
}

/// Finds the `2A` of `Ajaccio 2A` or of `2A - Sartène`, but not that of `Ajaccio, 2A rue Fesch`.
pub fn department_beside_town(
    gazetteer: &Gazetteer,
    text: SplitText,
    tags: &TagSet,
    spans: &[Tagged],
) -> Option<DepartmentCode> {
    let span_at = |word: usize, label: &str| {
        spans
            .iter()
            .find(|span| span.stretch.words.contains(&word) && tags.labels[span.stretch.label].name == label)
    };
    let is_in_corsican_town = |&word: &usize| {
        span_at(word, NOM_COMMUNE).is_some_and(|town| {
            let mut codes =
                gazetteer.named(text.slice(&town.stretch.words)).filter_map(|place| place.citycode);
            codes.any(|code| is_department(code.department()))
        })
    };
    let is_no_punctuation = |&word: &usize| text.words[word].kind != WordKind::Punctuation;
    let pairs = (2..=text.words.len()).map(|end| end - 2..end);
    pairs.filter(|words| is_department(text.slice(words))).find_map(|words| {
        let before = (0..words.start).rfind(is_no_punctuation);
        let after = (words.end..text.words.len()).find(is_no_punctuation);
        let is_house_number = after.is_some_and(|word| span_at(word, NOM_VOIE).is_some());
        let town_word = before.into_iter().chain(after).find(is_in_corsican_town)?;
        (!is_house_number).then_some(DepartmentCode { words, town_word })
    })
}

#[inline]
fn is_department(code: &str) -> bool {
    matches!(code.as_bytes(), [b'2', b'A' | b'B' | b'a' | b'b'])
}
