//! Reads `headings.txt`: the words of headings, the ideas that they stand for, and the roles that those ideas speak for.

use std::sync::LazyLock;

use foldhash::HashMap;

use super::role::{Role, RoleWeights};

/// The weight of a role that a rule does not list.
const UNLISTED: i32 = -3;

pub static VOCABULARY: LazyLock<Vocabulary> =
    LazyLock::new(|| Vocabulary::read(include_str!("headings.txt")));

#[derive(Default)]
pub struct Vocabulary {
    pub spellings: HashMap<&'static str, KnownWord>,
    pub owners: Vec<&'static str>,
    /// An idea, and its keyword.
    pub keywords: Vec<(&'static str, &'static str)>,
    pub rules: Vec<Rule>,
}

#[derive(Default)]
pub struct KnownWord {
    pub ideas: Vec<&'static str>,
    may_be_glued: bool,
}

pub struct Rule {
    pub ideas: Vec<&'static str>,
    pub weights: RoleWeights,
}

impl Vocabulary {
    fn read(text: &'static str) -> Self {
        let mut vocabulary = Self::default();
        let mut section = "";
        for line in text.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
            let Some((left, right)) = line.split_once('=').map(|(left, right)| (left.trim(), right.trim()))
            else {
                section = line;
                continue;
            };
            match section {
                "[owners]" => vocabulary.owners.extend(right.split(' ')),
                "[keywords]" => vocabulary.keywords.push((left, right)),
                "[roles]" => vocabulary.rules.push(Rule::read(left, right)),
                _ => {
                    for word in right.split(' ') {
                        let spelling = vocabulary.spellings.entry(word).or_default();
                        spelling.ideas.push(left);
                        // Single letters would fit anywhere.
                        spelling.may_be_glued = section == "[words]" && word.len() > 1;
                    }
                }
            }
        }
        vocabulary
    }

    /// Those of `word`, or of the known words that it is made of, as `adrlibcom` is of three.
    pub fn ideas_of(&self, word: &str) -> Option<Vec<&'static str>> {
        if let Some(spelling) = self.spellings.get(word) {
            return Some(spelling.ideas.clone());
        }
        // For each length, the ideas of the start of that length.
        let mut starts = vec![None; word.len() + 1];
        starts[0] = Some(Vec::new());
        for start in 0..word.len() {
            let Some(before) = starts[start].take() else { continue };
            for (end, ideas) in starts.iter_mut().enumerate().skip(start + 1) {
                let spelling = word.get(start..end).and_then(|part| self.spellings.get(part));
                // `lead` is not `le ad`.
                let fits = |spelling: &&KnownWord| {
                    spelling.may_be_glued && (start > 0 || spelling.ideas != ["filler"])
                };
                if let Some(spelling) = spelling.filter(fits) {
                    ideas.get_or_insert_with(|| [&before[..], &spelling.ideas].concat());
                }
            }
        }
        starts.pop().flatten()
    }
}

impl Rule {
    fn read(ideas: &'static str, weights: &str) -> Self {
        let mut rule =
            Self { ideas: ideas.split_whitespace().collect(), weights: RoleWeights::all(UNLISTED) };
        if weights.is_empty() {
            rule.weights = RoleWeights::RULED_OUT;
        }
        for entry in weights.split_terminator(", ") {
            let (role, weight) = entry
                .split_once(' ')
                .and_then(|(role, weight)| Role::from_name(role).zip(weight.parse().ok()))
                .expect("the tests read the same file");
            rule.weights.0[role as usize] = weight;
        }
        rule
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rules_use_only_ideas_that_some_word_has() {
        let is_spelt = |idea| VOCABULARY.spellings.values().any(|spelling| spelling.ideas.contains(idea));
        for idea in VOCABULARY.rules.iter().flat_map(|rule| &rule.ideas).chain(&VOCABULARY.owners) {
            assert!(*idea == "digit" || is_spelt(idea), "{idea}");
        }
        assert!(Role::NAMED.iter().enumerate().all(|(index, &(role, _))| role as usize == index));
    }
}
