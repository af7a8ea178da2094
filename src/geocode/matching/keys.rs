//! Which rows are worth comparing: those in one place, at one number, whose streets have a word that starts or ends
//! alike. A slip spoils only one end of a word.

use super::entry::ListedAddress;
use super::hash::hash;
use crate::country::france::lexicon::{is_link, is_street_type, is_title};

const LETTERS_AT_AN_END: usize = 3;
/// The last ones, which tell most.
const WORDS_WITH_KEYS: usize = 3;

pub struct Keys {
    /// Of the whole entry.
    pub exact: u64,
    pub shared: Vec<u64>,
    pub letter_pairs: LetterPairs,
}

impl Keys {
    pub fn of(entry: &ListedAddress) -> Self {
        let all = entry.street.split_ascii_whitespace();
        let mut words: Vec<_> = all.clone().filter(|word| is_telling(word)).map(str::as_bytes).collect();
        if words.is_empty() {
            words.extend(all.chain([&*entry.post_box]).map(str::as_bytes));
        }
        // The whole name comes first, so that it is found however many streets share an end of a word.
        let mut pieces = vec![hash(&words)];
        for word in words.iter().rev().take(WORDS_WITH_KEYS) {
            let length = word.len().min(LETTERS_AT_AN_END);
            pieces.extend([hash(&word[..length]), hash(&word[word.len() - length..])]);
        }

        let mut places: Vec<_> = entry.communes.iter().map(hash).collect();
        if places.is_empty() || entry.has_unknown_town {
            let names = [&entry.postcode, &entry.town];
            places.extend(names.into_iter().filter(|name| !name.is_empty() || !entry.has_place()).map(hash));
        }
        let house = hash((entry.number, &entry.suffix));
        let shared =
            places.iter().flat_map(|place| pieces.iter().map(move |piece| hash((place, house, piece))));
        Self {
            exact: hash(entry),
            shared: entry.in_base.map(|base| base.place).into_iter().chain(shared).collect(),
            letter_pairs: LetterPairs::of(&words),
        }
    }
}

fn is_telling(word: &str) -> bool {
    !is_link(word) && !is_street_type(word) && !is_title(word) && !word.starts_with("saint")
}

/// A bit for each pair of neighbouring letters in a name. It spares comparing names that share a key by chance.
#[derive(Debug, Clone, Copy)]
pub struct LetterPairs(u128);

impl LetterPairs {
    fn of(words: &[&[u8]]) -> Self {
        let pairs = words.iter().flat_map(|word| word.windows(2));
        Self(pairs.fold(0, |bits, pair| bits | 1 << (hash(pair) % u64::from(u128::BITS))))
    }

    /// Whether half of the shorter name's pairs are in the other.
    pub fn resemble(self, other: Self) -> bool {
        2 * (self.0 & other.0).count_ones() >= self.0.count_ones().min(other.0.count_ones())
    }
}
