//! What names are filed under. The builder and the search must agree on these, so both take them from here.

use sha2::{Digest, Sha256};

use crate::country::france::main_words::{street_words, town_beginnings, town_words};
use crate::country::france::sounds::sound;

/// No commune's name is longer, and the keys for a name's typos grow as the square of its length.
const MAX_TOWN_BYTES: usize = 64;
/// A shorter name is a typo away from too many others.
const MIN_MISTYPED_BYTES: usize = 4;

/// The ways to look a town up. The value is the first byte of each key of that kind.
#[derive(Clone, Copy)]
#[repr(u8)]
pub enum TownKey {
    Postcode = b'p',
    /// The INSEE code of a former commune. Format 1 has none.
    FormerCitycode = b'f',
    /// A name's letters, with no spaces.
    Name = b'n',
    Sound = b's',
    /// A name's letters, less one at most. Two names that are a typo apart share such a key.
    Typo = b't',
    /// A name's first words: `aix` for `aix en provence`.
    Beginning = b'b',
}

impl TownKey {
    /// The key for `text`, which is in normal form.
    pub fn of(self, text: &str) -> String {
        let mut key = String::with_capacity(text.len() + 1);
        key.push(char::from(self as u8));
        match self {
            Self::Postcode | Self::FormerCitycode | Self::Name | Self::Typo => {
                key.extend(text.chars().filter(|&letter| letter != ' '))
            }
            Self::Sound => town_words(text).for_each(|word| sound(word, &mut key)),
            Self::Beginning => key.extend(town_words(text)),
        }
        key
    }
}

pub fn typo_keys(town: &str) -> Vec<String> {
    if !(MIN_MISTYPED_BYTES..=MAX_TOWN_BYTES).contains(&town.len()) {
        return Vec::new();
    }
    let whole = TownKey::Typo.of(town);
    let without =
        |(start, letter): (usize, char)| [&whole[..start], &whole[start + letter.len_utf8()..]].concat();
    whole.char_indices().skip(1).map(without).chain([whole.clone()]).collect()
}

/// Every key that a town with this name is filed under.
pub fn town_keys(town: &str) -> impl Iterator<Item = String> {
    [TownKey::Name.of(town), TownKey::Sound.of(town)]
        .into_iter()
        .chain(typo_keys(town))
        .chain(town_beginnings(town).map(|beginning| TownKey::Beginning.of(beginning)))
}

/// What the BAN's lasting id of a place is filed under, given its usual id.
pub fn ban_id_key(id: &str) -> u64 {
    Sha256::digest(id).first_chunk().copied().map_or(0, u64::from_le_bytes)
}

/// The same for streets whose names sound alike, whatever their types and articles.
pub fn street_key(street: &str) -> u32 {
    let mut sounds = String::with_capacity(street.len());
    street_words(street).for_each(|word| sound(word, &mut sounds));
    crc32fast::hash(sounds.as_bytes())
}

/// A bit for each pair of adjacent letters in a street's name, in either order. Names that are alike share most
/// of their bits, so one pass over a town's signatures finds the few streets that are worth comparing.
pub fn street_signature(street: &str) -> u64 {
    /// 2^32 over the golden ratio, which spreads the pairs evenly.
    const MULTIPLIER: u32 = 0x9e37_79b9;
    let mut signature = 0;
    for word in street_words(street) {
        let mut previous = b' ';
        for letter in word.bytes().chain([b' ']) {
            let pair = u32::from_le_bytes([previous.min(letter), previous.max(letter), 0, 0]);
            signature |= 1 << (pair.wrapping_mul(MULTIPLIER) >> 26);
            previous = letter;
        }
    }
    signature
}
