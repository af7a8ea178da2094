//! Keeps the streets, surnames and rows of validation apart from those of training.

use sha2::{Digest, Sha256};

use crate::tagging::plain_words;

const STREETS_FOR_EACH_HELD_OUT: u8 = 32;
const SURNAMES_FOR_EACH_HELD_OUT: u8 = 16;
const ROWS_FOR_EACH_HELD_OUT: u8 = 16;

/// Which side of the split examples are drawn from. The split does not depend on the seed.
#[derive(Debug, Default, Clone, Copy, PartialEq)]
pub enum Split {
    #[default]
    All,
    Training,
    Validation,
}

impl Split {
    /// `place` gives a street and its commune, so that all of a street's numbers fall on one side.
    pub(super) fn streets<T>(self, streets: Vec<T>, place: impl Fn(&T) -> String) -> Vec<T> {
        self.side(streets, STREETS_FOR_EACH_HELD_OUT, place)
    }

    pub(super) fn surnames(self, surnames: Vec<String>) -> Vec<String> {
        self.side(surnames, SURNAMES_FOR_EACH_HELD_OUT, String::clone)
    }

    pub(super) fn rows<T>(self, rows: Vec<T>, text: impl Fn(&T) -> String) -> Vec<T> {
        self.side(rows, ROWS_FOR_EACH_HELD_OUT, text)
    }

    /// Items too few to fill both sides serve for both.
    fn side<T>(self, mut items: Vec<T>, one_in: u8, key: impl Fn(&T) -> String) -> Vec<T> {
        let is_held_out = |item: &T| Sha256::digest(plain_words(&key(item)))[0].is_multiple_of(one_in);
        if self != Self::All && items.iter().any(is_held_out) && !items.iter().all(is_held_out) {
            items.retain(|item| is_held_out(item) == (self == Self::Validation));
        }
        items
    }
}
