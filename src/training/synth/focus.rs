//! Thins out the examples that teach little.

use rand::{RngExt, SeedableRng};

use super::dice::Dice;
use super::odds;
use crate::parser::Parser;
use crate::training::labelled::LabelledRow;

const JUDGED_TOGETHER: usize = 128;
const SURE: f32 = 0.98;

/// Drops most of the examples that `judge` is sure of. Their labels play no part in the choice, so
/// the odds of each reading of an ambiguous text stay as the generator has them.
pub fn focus(
    mut examples: impl Iterator<Item = LabelledRow>,
    judge: Parser,
    seed: u64,
) -> impl Iterator<Item = LabelledRow> {
    let mut dice = Dice::seed_from_u64(!seed);
    let judged = std::iter::from_fn(move || {
        let mut rows: Vec<_> = examples.by_ref().take(JUDGED_TOGETHER).collect();
        let mut parses = judge.parse_batch(&rows.iter().map(|row| &row.text).collect::<Vec<_>>()).into_iter();
        let is_last = rows.is_empty();
        rows.retain(|_| {
            let is_sure = parses.next().and_then(Result::ok).is_some_and(|parse| parse.confidence >= SURE);
            !is_sure || dice.random_bool(odds::KEEP_EASY_EXAMPLE)
        });
        (!is_last).then_some(rows)
    });
    judged.flatten()
}
