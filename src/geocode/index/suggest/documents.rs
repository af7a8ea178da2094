//! The inverted index that suggestions search, as the file has it.
//!
//! A document is a town or a whole street. The largest town comes first, then its streets from the largest, then the
//! next town. So the start of any list of documents holds its most important ones.
//!
//! Words are numbered in alphabetical order, so those that begin alike are a range of numbers.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use crate::country::france::main_words::{street_words, town_words};
use crate::geocode::index::error::IndexError;
use crate::geocode::index::format::{Bounds, Section};
use crate::geocode::index::reader::{IndexFile, part_of};
use crate::geocode::index::word_map::WordMap;

/// Its words are the main words of its name, then the minor ones, then its context. A street's context is its former
/// commune and its hamlets. A town's is its postcodes, department, arrondissement and other names.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Document {
    pub town: u32,
    /// The number of the street's first part, or [`Self::TOWN`].
    pub street: u32,
    /// Its words end where the next document's start.
    pub first_word: u32,
    pub importance: f32,
    /// One more than its highest house number, as far as 16 bits go. 0 if it has no houses.
    pub numbers_end: u16,
    pub main_words: u8,
    pub name_words: u8,
}

/// After the last word's record comes one that only ends it.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct WordRecord {
    /// Its postings are the numbers of the documents that have it, in order.
    pub first_posting: u32,
    /// How many documents all earlier words lead to. A town's word leads to its streets too.
    pub documents_before: u32,
}

/// The documents of a town: its own, then its streets'.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct TownDocuments {
    pub start: u32,
    pub end: u32,
}

pub struct Documents<'a> {
    /// From a word to its number.
    pub vocabulary: WordMap<'a>,
    pub all: &'a [Document],
    pub town_bounds: &'a [Bounds],
    words: &'a [WordRecord],
    postings: &'a [u32],
    document_words: &'a [u32],
    towns: &'a [TownDocuments],
}

impl Document {
    pub const TOWN: u32 = u32::MAX;
    /// A name's further words are left out.
    pub const MAX_NAME_WORDS: usize = 32;

    pub fn is_town(&self) -> bool {
        self.street == Self::TOWN
    }

    pub fn may_have(&self, number: u32) -> bool {
        number < self.numbers_end.into() || self.numbers_end == u16::MAX
    }
}

impl<'a> Documents<'a> {
    pub fn new(file: &'a IndexFile) -> Result<Self, IndexError> {
        Ok(Self {
            vocabulary: WordMap::new(file.section(Section::Vocabulary)?).ok_or_else(|| file.damaged())?,
            all: file.section(Section::Documents)?,
            town_bounds: file.section(Section::TownBounds)?,
            words: file.section(Section::Words)?,
            postings: file.section(Section::Postings)?,
            document_words: file.section(Section::DocumentWords)?,
            towns: file.section(Section::TownDocuments)?,
        })
    }

    pub fn words_of(&self, document: u32) -> &'a [u32] {
        part_of(self.document_words, self.all, document as usize, |document| document.first_word)
    }

    pub fn with_word(&self, word: u32) -> &'a [u32] {
        part_of(self.postings, self.words, word as usize, |word| word.first_posting)
    }

    pub fn of_town(&self, town: u32) -> Range<u32> {
        self.towns.get(town as usize).map_or(0..0, |documents| documents.start..documents.end)
    }

    /// How many documents these words lead to. One that has two of them counts twice.
    pub fn count(&self, words: &Range<u32>) -> usize {
        let before = |word: u32| self.words.get(word as usize).map_or(0, |word| word.documents_before);
        before(words.end).saturating_sub(before(words.start)) as usize
    }
}

/// Whether people often leave a word out of a name: a street's type, an article or a preposition.
pub fn is_minor(word: &str) -> bool {
    let before_a_name = [word, " name"].concat();
    street_words(&before_a_name).count() == 1 || town_words(word).next().is_none()
}
