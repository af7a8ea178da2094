//! The tables of `gazetteer.safetensors`, which are used as they lie in the file.
//!
//! | Tensor, of `u32` | Holds |
//! | --- | --- |
//! | `buckets` | For each bucket of name hashes, where its entries start; then where the last ends |
//! | `entries` | Pairs of a name's fingerprint and an [`NameEntry`]. Those of one name follow each other, the largest place first |
//! | `postcodes` | For each postcode read as a number, where its links start; then where the last ends |
//! | `links` | Pairs of the index of an entry that the postcode serves, and a [`PostcodeLink`]. Those of one postcode are in the order of their entries |

use super::{Place, PlaceKind};
use crate::country::france::{Citycode, town_word};
use crate::country::{Country, RULES};

pub const TENSORS: [&str; 4] = ["buckets", "entries", "postcodes", "links"];

pub const BUCKET_BITS: u32 = 17;

/// The hash of a name so far, word by word. Spaces do not count, so that `L'Haÿ` is `Lhay`.
#[derive(Clone, Copy)]
pub struct NameHash {
    /// FNV-1a, which is fixed by the file's format.
    state: u64,
    words: usize,
}

impl NameHash {
    pub const EMPTY: Self = Self { state: 0xcbf2_9ce4_8422_2325, words: 0 };

    #[inline]
    pub fn of(plain_name: &str) -> Self {
        plain_name.split_ascii_whitespace().fold(Self::EMPTY, Self::then)
    }

    #[inline]
    pub fn then(self, plain_word: &str) -> Self {
        let bytes = town_word(self.words, plain_word).bytes();
        let state =
            bytes.fold(self.state, |state, byte| (state ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3));
        Self { state, words: self.words + 1 }
    }

    #[inline]
    pub fn short_hash(self) -> u16 {
        self.key().1 as u16
    }

    /// The bucket, then the fingerprint: 49 bits, so that a chance match is one in billions.
    #[inline]
    pub fn key(self) -> (usize, u32) {
        // FNV leaves its last byte poorly spread.
        let mixed = (self.state ^ self.state >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        ((mixed >> (64 - BUCKET_BITS)) as usize, (mixed >> (32 - BUCKET_BITS)) as u32)
    }
}

/// What is known of a name. From the lowest bit: a citycode (17 bits), a country (4), a kind (2), a size (2), and three flags.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct NameEntry(pub u32);

impl NameEntry {
    /// On a name's first entry: a longer name starts with these words.
    pub const CONTINUES: u32 = 1 << 25;
    /// On a name's first entry: it is a person's first name.
    pub const FIRST_NAME: u32 = 1 << 26;
    /// On a name's only entry, which has no kind: it is a French city's name, mistyped.
    pub const MISSPELT_CITY: u32 = 1 << 27;
    /// Kind 0 is an entry that only carries flags.
    const KINDS: [PlaceKind; 3] = [PlaceKind::Current, PlaceKind::Former, PlaceKind::Postal];

    /// `size` is from 0, a village, to 2, a city.
    #[cfg(feature = "training")]
    pub fn new(Place { country, citycode, kind }: Place, size: u32) -> Self {
        Self(
            citycode.map_or(0, Citycode::to_number)
                | u32::from(country.0) << 17
                | (kind as u32 + 1) << 21
                | size << 23,
        )
    }

    #[inline]
    pub fn has(self, flag: u32) -> bool {
        self.0 & flag != 0
    }

    #[inline]
    pub fn kind(self) -> Option<PlaceKind> {
        Self::KINDS.get((self.0 as usize >> 21 & 3).wrapping_sub(1)).copied()
    }

    /// `None` in a file from a release that knows more countries.
    #[inline]
    pub fn country(self) -> Option<Country> {
        Some(Country((self.0 >> 17 & 15) as u8)).filter(|country| usize::from(country.0) < RULES.len())
    }

    #[inline]
    pub fn size(self) -> u8 {
        (self.0 >> 23 & 3).min(2) as u8
    }

    #[inline]
    pub fn citycode(self) -> Option<Citycode> {
        Some(self.0 & 0x1_ffff).filter(|&number| number != 0).map(Citycode::from_number)
    }

    #[inline]
    pub fn place(self) -> Option<Place> {
        Some(Place { country: self.country()?, citycode: self.citycode(), kind: self.kind()? })
    }
}

/// From a postcode to a place. From the lowest bit: the hash of the place's short name (16 bits), its country (4), and a flag.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct PostcodeLink(pub u32);

impl PostcodeLink {
    const CEDEX: u32 = 1 << 20;

    #[cfg(feature = "training")]
    pub fn new(short_name: NameHash, country: Country, is_cedex: bool) -> Self {
        Self(
            u32::from(short_name.short_hash())
                | u32::from(country.0) << 16
                | if is_cedex { Self::CEDEX } else { 0 },
        )
    }

    /// The `short_hash` of the first telling word of the place's name, as `Boulogne` is of `Boulogne-Billancourt`.
    #[inline]
    pub fn short_name(self) -> u16 {
        self.0 as u16
    }

    #[inline]
    pub fn is_in(self, country: Country) -> bool {
        self.0 >> 16 & 15 == u32::from(country.0)
    }

    #[inline]
    pub fn is_cedex(self) -> bool {
        self.0 & Self::CEDEX != 0
    }
}

/// The first word of a name that is no article and no `saint`.
pub fn short_name(plain_name: &str) -> &str {
    const ARTICLES_AND_TITLES: [&str; 7] = ["les", "ste", "san", "los", "las", "bad", "den"];
    let is_telling = |word: &&str| {
        word.len() > 2 && !ARTICLES_AND_TITLES.contains(word) && !town_word(0, word).starts_with("saint")
    };
    plain_name.split(' ').find(is_telling).unwrap_or(plain_name)
}
