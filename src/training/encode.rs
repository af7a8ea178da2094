//! Turns examples into the numbers that the recipe trains on, with the parser's own tokenizer and hints.

use std::ops::Range;

use rand::{RngExt, SeedableRng};

use super::labelled::{LabelledRow, OTHER_COUNTRY};
use super::synth::Dice;
use crate::country::Country;
use crate::country::label::{NOM_COMMUNE, SECONDARY};
use crate::parser::{Input, Origin, Parser, UnknownLabel};

/// The tag that PyTorch's cross-entropy ignores.
const IGNORED: i32 = -100;
/// The tag of a word that is `O` or has a secondary label, in a row that does not mark those.
const UNMARKED: i32 = -1;

// How often the model must do without hints, as it will for a new commune.
const HIDE_TOWN: f64 = 0.03;
const HIDE_EVERYTHING: f64 = 0.008;
/// How often the caller says which country it is.
const GIVE_COUNTRY: f64 = 0.1;

pub struct ExampleEncoder {
    /// Made from the model that is being trained.
    parser: Parser,
    dice: Dice,
}

impl ExampleEncoder {
    pub fn new(parser: Parser, seed: u64) -> Self {
        // The generator has the same seed. Scramble it, or the hints hidden would depend on the example drawn.
        Self { parser, dice: Dice::seed_from_u64(seed.rotate_left(32) ^ 1) }
    }

    /// The id, type and tag of each token. There are none for a text past the model's limits.
    pub fn encode(&mut self, row: &LabelledRow) -> Result<Vec<[i32; 3]>, UnknownLabel> {
        let origin = match Country::from_code(&row.country) {
            Some(country) => Origin::Known(country),
            None if row.country == OTHER_COUNTRY => Origin::Elsewhere,
            None => Origin::Unknown,
        };
        let country = origin.country().filter(|_| self.dice.random_bool(GIVE_COUNTRY));
        let hidden = self.hidden_words(row);
        let Ok(encoded) = self.parser.encode(Input { country, ..Input::from(&row.text) }, hidden) else {
            return Ok(Vec::new());
        };
        // A model that lacks a secondary label learns `O` in its place.
        let labels = &self.parser.info().labels;
        let is_taught =
            |label: &str| !SECONDARY.contains(&label) || labels.iter().any(|known| known == label);
        let targets =
            self.parser.targets(&encoded, row.all_spans().filter(|(label, _)| is_taught(label)), origin)?;
        // The end marker's target is always `O`.
        let outside = targets.last().copied().flatten();
        let tags = targets.iter().map(|&target| match target {
            None => IGNORED,
            Some(_) if target == outside && row.extras.is_none() => UNMARKED,
            Some(tag) => tag as i32,
        });
        let tokens = encoded.ids().iter().zip(encoded.types()).zip(tags);
        Ok(tokens.map(|((&id, &token_type), tag)| [id as i32, token_type.into(), tag]).collect())
    }

    fn hidden_words(&mut self, row: &LabelledRow) -> Option<Range<usize>> {
        if self.dice.random_bool(HIDE_EVERYTHING) {
            return Some(0..row.text.len());
        }
        let &[start, end] = row.spans.get(NOM_COMMUNE)?;
        self.dice.random_bool(HIDE_TOWN).then_some(start..end)
    }
}
