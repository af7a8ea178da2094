//! A typed word, and the words of the index that it may stand for.

use std::ops::Range;
use std::sync::LazyLock;

use levenshtein_automata::LevenshteinAutomatonBuilder;

use super::documents::{Documents, is_minor};
use super::typed::{Typed, is_number};
use crate::country::france::{UNITS, is_street_type, normalize};
use crate::country::label::NOM_VOIE;
use crate::geocode::index::lookup::StepBudget;

/// How well a term matches a word that it only begins, and one that it is a typo away from.
const CUT_QUALITY: f32 = 0.95;
const TYPO_QUALITY: f32 = 0.7;
/// What a street's type and an article count for, beside a main word.
const TYPE_WEIGHT: f32 = 0.4;
const ARTICLE_WEIGHT: f32 = 0.15;
/// Words that end an address and are in no name.
const FILLERS: [&str; 2] = ["cedex", "france"];
/// A shorter word is a typo away from too many others, and a longer one is no name.
const MISTYPED_BYTES: Range<usize> = 3..32;
const TERM_STEPS: usize = 300;
/// For building the automaton of a word's typos and running it, by letter, and then by word found.
const TYPO_STEPS: usize = 2_000;
const TYPO_FOUND_STEPS: usize = 20;

pub struct Term<'t> {
    text: &'t str,
    is_cut: bool,
    pub weight: f32,
    /// The word itself, and the one that it is short for or, for a number, its other form.
    exact: [Option<u32>; 2],
    completions: Range<u32>,
    /// In order.
    typos: Vec<Range<u32>>,
}

/// One for each typed word, or none if the budget is too small.
pub fn terms<'t>(typed: &'t Typed, documents: &Documents, budget: &mut StepBudget) -> Vec<Term<'t>> {
    if !budget.spend(TERM_STEPS * typed.words.len()) {
        return Vec::new();
    }
    let is_last = |index: usize| index + 1 == typed.words.len();
    let words = typed.words.iter().enumerate();
    words.map(|(index, word)| Term::new(word, typed.is_cut && is_last(index), documents)).collect()
}

impl<'t> Term<'t> {
    fn new(text: &'t str, is_cut: bool, documents: &Documents) -> Self {
        let in_full = normalize(NOM_VOIE, text);
        // A cut `al` may be the start of a name.
        let meaning = if is_cut { text } else { &in_full };
        let weight = if is_street_type(meaning) || FILLERS.contains(&meaning) {
            TYPE_WEIGHT
        } else if is_minor(meaning) {
            ARTICLE_WEIGHT
        } else {
            1.0
        };
        // The base has both `Rue du 8 Mai` and `Rue du Huit Mai`.
        let in_letters = text.parse().ok().and_then(|number: usize| UNITS.get(number.checked_sub(1)?));
        let in_digits = UNITS.iter().position(|&unit| unit == text).map(|index| (index + 1).to_string());
        let other_form = in_letters.map(|&unit| unit.to_owned()).or(in_digits).unwrap_or(in_full);
        Self {
            text,
            is_cut,
            weight,
            exact: [text, &other_form].map(|word| documents.vocabulary.get(word).map(|number| number as u32)),
            completions: if is_cut { beginning_with(text, documents) } else { 0..0 },
            typos: Vec::new(),
        }
    }

    pub fn is_main(&self) -> bool {
        self.weight == 1.0
    }

    /// From now on it also matches the words that are one letter, or one swap of letters, away.
    pub fn allow_a_typo(&mut self, documents: &Documents, budget: &mut StepBudget) {
        static AUTOMATA: LazyLock<LevenshteinAutomatonBuilder> =
            LazyLock::new(|| LevenshteinAutomatonBuilder::new(1, true));

        let may_be_mistyped =
            self.is_main() && MISTYPED_BYTES.contains(&self.text.len()) && !is_number(self.text);
        if !may_be_mistyped || !budget.spend(TYPO_STEPS * self.text.len()) {
            return;
        }
        let is_cut = self.is_cut && self.text.len() > MISTYPED_BYTES.start;
        let automaton =
            if is_cut { AUTOMATA.build_prefix_dfa(self.text) } else { AUTOMATA.build_dfa(self.text) };
        let mut words = documents.vocabulary.search(&automaton);
        while let Some(word) = words.next().map(|word| word as u32)
            && budget.spend(TYPO_FOUND_STEPS)
        {
            match self.typos.last_mut() {
                Some(range) if range.end == word => range.end = word.saturating_add(1),
                _ => self.typos.push(word..word.saturating_add(1)),
            }
        }
    }

    /// From 0, for another word, to 1.
    #[inline]
    pub fn quality(&self, word: u32) -> f32 {
        if self.exact.contains(&Some(word)) {
            1.0
        } else if self.completions.contains(&word) {
            CUT_QUALITY
        } else if self.is_a_typo_of(word) {
            TYPO_QUALITY
        } else {
            0.0
        }
    }

    #[inline]
    fn is_a_typo_of(&self, word: u32) -> bool {
        let index = self.typos.partition_point(|range| range.end <= word);
        self.typos.get(index).is_some_and(|range| range.start <= word)
    }

    /// All the words that it matches, each once.
    pub fn words(&self) -> Vec<Range<u32>> {
        let exact = self.exact.into_iter().flatten().map(|word| word..word.saturating_add(1));
        let mut ranges: Vec<_> =
            exact.chain([self.completions.clone()]).chain(self.typos.iter().cloned()).collect();
        ranges.sort_by_key(|range| range.start);
        ranges.dedup_by(|next, kept| {
            let overlaps = next.start <= kept.end;
            if overlaps {
                kept.end = kept.end.max(next.end);
            }
            overlaps
        });
        ranges
    }
}

fn beginning_with(prefix: &str, documents: &Documents) -> Range<u32> {
    let words = &documents.vocabulary;
    let first_from = |bound: &[u8]| words.first_from(bound).map_or(words.count() as u32, |word| word as u32);
    // No text in UTF-8 has the byte 0xff.
    first_from(prefix.as_bytes())..first_from(&[prefix.as_bytes(), &[0xff]].concat())
}
