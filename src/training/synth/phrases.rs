//! Weighted lists of phrases that refer to each other: those of a phrase file, and those added from data.

use std::collections::HashMap;

use rand::RngExt;

use super::Dice;
use super::template::{self, Entry, Part};

/// A list to draw from, each entry with its own weight.
pub struct Weighted<T> {
    /// Each entry with the sum of the weights up to and including its own.
    entries: Vec<(f64, T)>,
}

impl<T> Default for Weighted<T> {
    fn default() -> Self {
        Self { entries: Vec::new() }
    }
}

impl<T> Weighted<T> {
    pub fn push(&mut self, weight: f64, entry: T) {
        self.entries.push((self.total() + weight, entry));
    }

    pub fn draw(&self, dice: &mut Dice) -> Option<&T> {
        let point = dice.random::<f64>() * self.total();
        let index = self.entries.partition_point(|(sum, _)| *sum <= point);
        self.entries.get(index).map(|(_, entry)| entry)
    }

    fn total(&self) -> f64 {
        self.entries.last().map_or(0.0, |(sum, _)| *sum)
    }
}

pub enum Phrase {
    Template(Vec<Part>),
    /// Text from a user's file, in which braces mean nothing.
    Literal(String),
}

pub struct Phrases {
    entries: Vec<Entry>,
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

    pub fn list(&self, name: &str) -> Option<&Weighted<Phrase>> {
        self.lists.get(name)
    }

    /// The weights and texts of one list, as the file has them.
    pub fn written(&self, list: &str) -> impl Iterator<Item = (f64, &'static str)> {
        self.entries.iter().filter(move |entry| entry.list == list).map(|entry| (entry.weight, entry.text))
    }

    #[cfg(test)]
    pub fn parts(&self) -> impl Iterator<Item = Part> {
        self.entries.iter().flat_map(|entry| template::parse(entry.text))
    }
}
