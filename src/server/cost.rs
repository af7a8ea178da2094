//! Estimates of how long work takes, for the scheduler. An ordinary address costs `TYPICAL_COST` to parse.

use super::scheduler::TYPICAL_COST;

/// What finding a text in the index adds to its cost: the mean, on the evaluation rows and an index of national size. A
/// long street name in a large town takes five times as long, which the scheduler charges afterwards.
pub const GEOCODE_COST: usize = 6 * TYPICAL_COST;
/// A look-up in the index counts its own work in steps, of about 5 ns each.
const STEPS_PER_COST: usize = 2000 / TYPICAL_COST;
/// The length, in tokens, at which attention takes as long as the rest of the encoder.
const ATTENTION_TOKENS: usize = 400;

/// About how long `text` takes to parse, in tokens of a short text, without tokenising it.
pub fn parse_cost(text: &str) -> usize {
    let separators = text.bytes().filter(|byte| !byte.is_ascii_alphanumeric()).count();
    let tokens = 4 + separators.max(text.len() / 4);
    tokens + tokens * tokens / ATTENTION_TOKENS
}

pub fn lookup_cost(max_steps: usize) -> usize {
    max_steps / STEPS_PER_COST
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_of_many_short_words_costs_more_than_its_length_suggests() {
        assert_eq!(parse_cost("12 rue des Quatre Vents 35400 Saint-Malo, France"), TYPICAL_COST);
        assert!(parse_cost(&"a ".repeat(500)) > 1000);
    }
}
