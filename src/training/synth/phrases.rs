//! Weighted lists of phrases that refer to each other. `phrases.txt` holds the built-in ones.

use std::collections::HashMap;

use rand::RngExt;

use super::Dice;

/// For a name that opens with an article or a vowel, put after `de`.
const CONTRACTIONS: [(&str, &str); 8] = [
    (" de Le ", " du "),
    (" de LE ", " du "),
    (" de Les ", " des "),
    (" de LES ", " des "),
    (" de A", " d'A"),
    (" de É", " d'É"),
    (" de I", " d'I"),
    (" de O", " d'O"),
];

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

enum Phrase {
    Template(&'static str),
    /// Text from a user's file, in which braces mean nothing.
    Literal(String),
}

pub struct Phrases {
    lists: HashMap<&'static str, Weighted<Phrase>>,
}

impl Phrases {
    pub fn built_in() -> Self {
        let mut lists = HashMap::<_, Weighted<_>>::new();
        for (list, weight, template) in built_in_entries() {
            lists.entry(list).or_default().push(weight, Phrase::Template(template));
        }
        Self { lists }
    }

    pub fn add(&mut self, list: &'static str, weight: f64, text: &str) {
        self.lists.entry(list).or_default().push(weight, Phrase::Literal(text.to_owned()));
    }

    /// Draws a phrase from `list` and fills in its placeholders.
    pub fn draw(&self, list: &str, dice: &mut Dice) -> String {
        match self.lists.get(list).and_then(|list| list.draw(dice)) {
            Some(Phrase::Template(template)) => self.fill(template, dice),
            Some(Phrase::Literal(text)) => text.clone(),
            None => String::new(),
        }
    }

    fn fill(&self, template: &str, dice: &mut Dice) -> String {
        let mut text = String::new();
        // Splitting at both braces alternates plain text and placeholders.
        for (index, part) in template.split(['{', '}']).enumerate() {
            text += &match part {
                _ if index % 2 == 0 => part.to_owned(),
                "space" => " ".to_owned(),
                _ => number_in(part, dice).unwrap_or_else(|| self.draw(part, dice)),
            };
        }
        CONTRACTIONS.iter().fold(text, |text, (long, short)| text.replace(long, short))
    }
}

/// A number in a range such as `1-20`, at least as wide as the lower bound is written.
fn number_in(range: &str, dice: &mut Dice) -> Option<String> {
    let (low, high) = range.split_once('-')?;
    let number: u32 = dice.random_range(low.parse().ok()?..=high.parse().ok()?);
    Some(format!("{number:0width$}", width = low.len()))
}

/// The weights and unfilled entries of one built-in list.
pub fn built_in(list: &str) -> impl Iterator<Item = (f64, &'static str)> {
    built_in_entries().filter(move |entry| entry.0 == list).map(|(_, weight, entry)| (weight, entry))
}

fn built_in_entries() -> impl Iterator<Item = (&'static str, f64, &'static str)> {
    let lines = include_str!("../../country/france/phrases.txt").lines();
    let mut list = "";
    lines
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
        .filter_map(move |line| match line.strip_prefix('[') {
            Some(header) => {
                list = header.trim_end_matches(']');
                None
            }
            None => Some((list, line)),
        })
        .flat_map(|(list, line)| {
            line.split('|').map(str::trim).map(move |entry| {
                let weighted =
                    entry.split_once('*').and_then(|(weight, rest)| Some((weight.parse().ok()?, rest)));
                let (weight, entry) = weighted.unwrap_or((1.0, entry));
                (list, weight, entry)
            })
        })
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;

    #[test]
    fn every_placeholder_names_a_list_or_a_range() {
        let mut phrases = Phrases::built_in();
        phrases.add("town", 1.0, "Brest");
        let mut dice = Dice::seed_from_u64(0);
        for (list, _, entry) in built_in_entries() {
            for placeholder in entry.split(['{', '}']).skip(1).step_by(2) {
                let filled = phrases.fill(&format!("{{{placeholder}}}"), &mut dice);
                assert!(!filled.is_empty(), "[{list}] refers to {{{placeholder}}}");
            }
        }
    }

    #[test]
    fn braces_in_a_users_list_stay_text() {
        let mut phrases = Phrases::built_in();
        phrases.add("town", 1.0, "{town}");
        assert_eq!(phrases.draw("town", &mut Dice::seed_from_u64(0)), "{town}");
    }
}
