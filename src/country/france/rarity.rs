//! How many streets have a word in their name. A rare word shows which street is meant, and a common one does not.

use std::sync::LazyLock;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Rarity {
    /// As `gare` and `moulin` are.
    Everywhere,
    Common,
    Uncommon,
    /// It is not in the list, so it may be a typo.
    Unlisted,
}

/// `benches/positions.py words` writes the file: a paragraph for each rarity, from the most common words.
static WORDS: LazyLock<HashMap<&str, Rarity>> = LazyLock::new(|| {
    let paragraphs = include_str!("street_words.txt").split("\n\n");
    let classes = paragraphs.zip([Rarity::Everywhere, Rarity::Common, Rarity::Uncommon]);
    classes
        .flat_map(|(words, rarity)| words.split_ascii_whitespace().map(move |word| (word, rarity)))
        .collect()
});

impl Rarity {
    pub fn of(word: &str) -> Self {
        WORDS.get(word).copied().unwrap_or(Self::Unlisted)
    }
}
