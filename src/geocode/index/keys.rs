//! What names are filed under. The builder and the search must agree on these, so both take them from here.

use crate::country::france::is_street_type;
use crate::country::france::names::is_link;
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
            Self::Postcode | Self::Name | Self::Typo => {
                key.extend(text.chars().filter(|&letter| letter != ' '))
            }
            Self::Sound => main_words(text).for_each(|word| sound(word, &mut key)),
            Self::Beginning => key.extend(main_words(text)),
        }
        key
    }
}

pub fn typo_keys(town: &str) -> Vec<String> {
    let whole = TownKey::Typo.of(town);
    if !(MIN_MISTYPED_BYTES..=MAX_TOWN_BYTES).contains(&town.len()) {
        return Vec::new();
    }
    let without =
        |(start, letter): (usize, char)| [&whole[..start], &whole[start + letter.len_utf8()..]].concat();
    whole.char_indices().skip(1).map(without).chain([whole.clone()]).collect()
}

/// Every key that a town with this name is filed under.
pub fn town_keys(town: &str) -> impl Iterator<Item = String> {
    let beginnings = town.match_indices(' ').map(|(end, _)| &town[..end]).filter(|beginning| {
        let last_word = beginning.rsplit(' ').next().unwrap_or_default();
        !is_link(last_word) && !last_word.starts_with("saint")
    });
    [TownKey::Name.of(town), TownKey::Sound.of(town)]
        .into_iter()
        .chain(typo_keys(town))
        .chain(beginnings.map(|beginning| TownKey::Beginning.of(beginning)))
}

/// The key for a word of a street's name. It sorts after every town's.
pub fn word_key(word: &str) -> String {
    ["w", word].concat()
}

/// Without articles and prepositions. A last word is kept, as in `allee a`.
pub fn main_words(name: &str) -> impl Iterator<Item = &str> {
    let mut words = name.split_ascii_whitespace();
    let last = words.next_back();
    words.filter(|word| !is_link(word)).chain(last)
}

/// A street's normal form without its type.
pub fn bare_name(street: &str) -> &str {
    let street = street.strip_prefix("lieu dit ").unwrap_or(street);
    street.split_once(' ').filter(|(first, _)| is_street_type(first)).map_or(street, |(_, name)| name)
}

/// The same for streets whose names sound alike, whatever their types and articles.
pub fn street_key(street: &str) -> u32 {
    let mut sounds = String::with_capacity(street.len());
    main_words(bare_name(street)).for_each(|word| sound(word, &mut sounds));
    crc32fast::hash(sounds.as_bytes())
}

/// A bit for each pair of adjacent letters in a street's name. Names that are alike share most of their bits, so
/// one pass over a town's signatures finds the few streets that are worth comparing.
pub fn street_signature(street: &str) -> u64 {
    /// 2^32 over the golden ratio, which spreads the pairs evenly.
    const MULTIPLIER: u32 = 0x9e37_79b9;
    let mut signature = 0;
    for word in main_words(bare_name(street)) {
        let mut previous = b' ';
        for letter in word.bytes().chain([b' ']) {
            let pair = u32::from_le_bytes([previous, letter, 0, 0]);
            signature |= 1 << (pair.wrapping_mul(MULTIPLIER) >> 26);
            previous = letter;
        }
    }
    signature
}
