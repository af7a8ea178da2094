//! The texts of one request, in flat arrays.

use std::ops::Range;

use crate::country::Country;
use crate::parser::{Cell, Input};

/// The cost of a text of 48 bytes.
pub const TYPICAL_COST: usize = 16;
/// The length, in tokens, at which attention takes as long as the rest of the encoder.
const ATTENTION_TOKENS: usize = 400;

/// About how long `text` takes to parse, in tokens of a short text, without tokenising it.
fn cost(text: &str) -> usize {
    let separators = text.bytes().filter(|byte| !byte.is_ascii_alphanumeric()).count();
    let tokens = 4 + separators.max(text.len() / 4);
    tokens + tokens * tokens / ATTENTION_TOKENS
}

/// What to do with each text.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Task {
    #[default]
    Parse,
    /// Parse it, then find it in the index, which takes about as long again.
    Geocode,
}

/// One text that a caller sent.
pub struct Text<'a> {
    pub id: &'a str,
    /// Or why it was refused before parsing.
    pub input: Result<Input<'a>, &'static str>,
    pub omit_tokens: bool,
}

#[derive(Default)]
pub struct Texts {
    task: Task,
    /// Every id and text.
    strings: String,
    cells: Vec<Cell>,
    entries: Vec<Entry>,
    cost: usize,
}

struct Entry {
    id: Range<usize>,
    text: Range<usize>,
    cells: Range<usize>,
    country: Option<Country>,
    refusal: Option<&'static str>,
    omit_tokens: bool,
    cost: usize,
}

impl Texts {
    pub fn new(task: Task) -> Self {
        Self { task, ..Self::default() }
    }

    pub fn task(&self) -> Task {
        self.task
    }

    pub fn push(&mut self, Text { id, input, omit_tokens }: Text) {
        let refusal = input.err();
        let input = input.unwrap_or(Input::from(""));
        let id_start = self.strings.len();
        let text_start = id_start + id.len();
        let cells_start = self.cells.len();
        self.strings.extend([id, input.text]);
        self.cells.extend_from_slice(input.cells);
        let steps = if self.task == Task::Geocode { 2 } else { 1 };
        let cost = steps * cost(input.text) + id.len() / 16;
        self.cost += cost;
        self.entries.push(Entry {
            id: id_start..text_start,
            text: text_start..self.strings.len(),
            cells: cells_start..self.cells.len(),
            country: input.country,
            refusal,
            omit_tokens,
            cost,
        });
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn cost(&self) -> usize {
        self.cost
    }

    pub fn get(&self, index: usize) -> Text<'_> {
        let entry = &self.entries[index];
        let input = Input {
            text: &self.strings[entry.text.clone()],
            country: entry.country,
            cells: &self.cells[entry.cells.clone()],
        };
        Text {
            id: &self.strings[entry.id.clone()],
            input: entry.refusal.map_or(Ok(input), Err),
            omit_tokens: entry.omit_tokens,
        }
    }

    pub fn allocated_bytes(&self) -> usize {
        self.strings.capacity()
            + self.cells.capacity() * size_of::<Cell>()
            + self.entries.capacity() * size_of::<Entry>()
    }

    /// Runs of texts, each with its cost: at most `max_cost`, unless it is a single text.
    pub fn split(&self, max_cost: usize) -> Vec<(Range<usize>, usize)> {
        let mut runs: Vec<(Range<usize>, usize)> = Vec::new();
        for (index, entry) in self.entries.iter().enumerate() {
            match runs.last_mut() {
                Some((run, cost)) if *cost + entry.cost <= max_cost => {
                    run.end += 1;
                    *cost += entry.cost;
                }
                _ => runs.push((index..index + 1, entry.cost)),
            }
        }
        runs
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_of_many_short_words_costs_more_than_its_length_suggests() {
        assert_eq!(cost("12 rue des Quatre Vents 35400 Saint-Malo, France"), TYPICAL_COST);
        assert!(cost(&"a ".repeat(500)) > 1000);
    }
}
