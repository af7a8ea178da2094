//! Weighted lists of phrases that refer to each other: those of a phrase file, and those added from data.

use std::collections::HashMap;

use rand::RngExt;

use super::dice::Dice;
use super::template::{self, PhraseEntry, TemplatePart};

/// A list to draw from, each entry with its own weight.
pub struct Weighted<T> {
    entries: Vec<T>,
    /// For each entry, the sum of the weights up to and including its own. Kept apart, a search reads less memory.
    sums: Vec<f64>,
}

impl<T> Default for Weighted<T> {
    fn default() -> Self {
        Self { entries: Vec::new(), sums: Vec::new() }
    }
}

impl<T> Weighted<T> {
    pub fn push(&mut self, weight: f64, entry: T) {
        self.sums.push(self.total() + weight);
        self.entries.push(entry);
    }

    pub fn draw(&self, dice: &mut Dice) -> Option<&T> {
        let point = dice.random::<f64>() * self.total();
        self.entries.get(self.sums.partition_point(|&sum| sum <= point))
    }

    fn total(&self) -> f64 {
        self.sums.last().copied().unwrap_or(0.0)
    }
}

pub enum Phrase {
    Template(Vec<TemplatePart>),
    /// Text from a user's file, in which braces mean nothing.
    Literal(String),
}

pub struct Phrases {
    entries: Vec<PhraseEntry>,
    lists: HashMap<&'static str, Weighted<Phrase>>,
}

impl Phrases {
    pub fn new(file: &'static str) -> Self {
        let entries = template::entries(file);
        let mut lists = HashMap::<_, Weighted<_>>::new();
        for entry in &entries {
            lists
                .entry(entry.list)
                .or_default()
                .push(entry.weight, Phrase::Template(template::parse(entry.text)));
        }
        Self { entries, lists }
    }

    pub fn add(&mut self, list: &'static str, weight: f64, text: &str) {
        self.lists.entry(list).or_default().push(weight, Phrase::Literal(text.to_owned()));
    }

    /// Cuts `word` before a vowel near its middle, and adds a half to each list: `Kerguelen` gives `Kerg` and `uelen`.
    pub fn add_halves(&mut self, [starts, ends]: [&'static str; 2], word: &str) {
        const SHORTEST_WORD: usize = 5;
        if word.len() < SHORTEST_WORD || !word.chars().all(char::is_alphabetic) {
            return;
        }
        let vowels = word.match_indices(|letter: char| "aeiou".contains(letter.to_ascii_lowercase()));
        let cuts = vowels.map(|(at, _)| at).filter(|&at| at > 1);
        if let Some(cut) = cuts.min_by_key(|at| at.abs_diff(word.len() / 2)) {
            self.add(starts, 1.0, &word[..cut]);
            // The tokenizer would part the halves again at a capital.
            self.add(ends, 1.0, &word[cut..].to_lowercase());
        }
    }

    pub fn list(&self, name: &str) -> Option<&Weighted<Phrase>> {
        self.lists.get(name)
    }

    /// The weights and texts of one list, as the file has them.
    pub fn written(&self, list: &str) -> impl Iterator<Item = (f64, &'static str)> {
        self.entries.iter().filter(move |entry| entry.list == list).map(|entry| (entry.weight, entry.text))
    }

    #[cfg(test)]
    pub fn parts(&self) -> impl Iterator<Item = TemplatePart> {
        self.entries.iter().flat_map(|entry| template::parse(entry.text))
    }
}
