//! Finds the names and postcodes of some texts in the gazetteer.
//!
//! The tables are larger than the processor's cache, so most of the time would go in waiting for memory. Each step is
//! therefore taken for all the words of all the texts before the next, which lets their reads overlap.

use std::hint::{black_box, select_unpredictable};
use std::ops::Range;

use super::format::{NameEntry, NameHash};
use super::tables::Tables;
use crate::country::Country;
use crate::tagging::{Folded, Word, WordKind};

/// A text as it was sent, and its words among the folded ones.
#[derive(Clone)]
pub struct FoldedText<'a> {
    pub text: &'a str,
    pub words: Range<usize>,
}

/// Its buffers are reused.
#[derive(Default)]
pub struct Mentions {
    /// First one for each word of letters, in order. The longer names follow.
    pub names: Vec<NameMention>,
    pub postcodes: Vec<PostcodeMention>,
    /// For each text, its names of one word and its postcodes.
    pub texts: Vec<(Range<usize>, Range<usize>)>,
}

/// Words that may be a name, or the start of one.
pub struct NameMention {
    pub words: Range<usize>,
    pub hash: NameHash,
    /// Empty if the gazetteer does not know it.
    pub entries: Range<usize>,
    /// The first of `entries`, or the default.
    pub first_entry: NameEntry,
    /// The index of the name that goes on with the next word.
    pub longer: Option<usize>,
    /// Where the words of its text end.
    text_end: usize,
}

/// A number that may be a postcode.
#[derive(Clone)]
pub struct PostcodeMention {
    pub words: Range<usize>,
    number: usize,
    /// Empty if it is none.
    pub links: Range<usize>,
    /// Five digits cannot be a postcode of four. Four can be five that lost their leading zero.
    pub has_five_digits: bool,
    /// The index of the first French place that it serves, or one past the table.
    first_french: usize,
    /// That place's entry, or the default.
    pub french_entry: NameEntry,
}

impl Mentions {
    /// Words that start within the code points `hidden` are not looked up.
    pub fn find<'a>(
        &mut self,
        tables: &Tables,
        folded: &Folded,
        texts: impl Iterator<Item = FoldedText<'a>>,
        hidden: &Range<usize>,
    ) {
        self.names.clear();
        self.postcodes.clear();
        self.texts.clear();
        for text in texts {
            self.list_words(folded, text, hidden);
        }
        look_up_postcodes(tables, &mut self.postcodes);
        let mut unread = 0..self.names.len();
        while !unread.is_empty() {
            look_up_names(tables, &mut self.names[unread.clone()]);
            unread.clone().for_each(|name| self.lengthen(name, folded));
            unread = unread.end..self.names.len();
        }
    }

    fn list_words(&mut self, folded: &Folded, text: FoldedText, hidden: &Range<usize>) {
        let first_name = self.names.len();
        let first_postcode = self.postcodes.len();
        for index in text.words.clone() {
            let word = folded.words[index];
            match word.kind {
                _ if hidden.contains(&word.offsets.start.into()) => {}
                WordKind::Letters => {
                    let hash = NameHash::EMPTY.then(folded.plain(index));
                    self.names.push(NameMention::new(index..index + 1, hash, text.words.end));
                }
                WordKind::Digits => {
                    let Some((number, words)) =
                        read_postcode(text.text, &folded.words[index..text.words.end])
                    else {
                        continue;
                    };
                    self.postcodes.push(PostcodeMention {
                        words: index..index + words,
                        number,
                        links: 0..0,
                        first_french: usize::MAX,
                        has_five_digits: word.offsets.bytes().len() != 4,
                        french_entry: NameEntry::default(),
                    });
                }
                WordKind::Punctuation => {}
            }
        }
        self.texts.push((first_name..self.names.len(), first_postcode..self.postcodes.len()));
    }

    /// If the gazetteer has a name that goes on from this one, lists it with the text's next word.
    #[inline]
    fn lengthen(&mut self, name: usize, folded: &Folded) {
        let NameMention { ref words, hash, first_entry, text_end, .. } = self.names[name];
        if !first_entry.has(NameEntry::CONTINUES) {
            return;
        }
        let kind = |word: usize| folded.words[word].kind;
        let joins_words =
            |word| kind(word) == WordKind::Punctuation && matches!(folded.plain(word), "-" | "." | "/");
        let next = (words.end..text_end).find(|&word| !joins_words(word));
        if let Some(next) = next.filter(|&next| kind(next) == WordKind::Letters) {
            let longer = NameMention::new(words.start..next + 1, hash.then(folded.plain(next)), text_end);
            self.names[name].longer = Some(self.names.len());
            self.names.push(longer);
        }
    }
}

impl NameMention {
    #[inline]
    fn new(words: Range<usize>, hash: NameHash, text_end: usize) -> Self {
        Self { words, hash, entries: 0..0, first_entry: NameEntry::default(), longer: None, text_end }
    }
}

fn look_up_postcodes(tables: &Tables, postcodes: &mut [PostcodeMention]) {
    for postcode in &mut *postcodes {
        postcode.links = tables.link_range(postcode.number);
    }
    prefetch(
        postcodes
            .iter()
            .flat_map(|postcode| [postcode.links.start, postcode.links.end])
            .map(|link| tables.link(link).0),
    );
    for postcode in &mut *postcodes {
        let mut french = tables.links(postcode.links.clone()).in_country(Country::FRANCE);
        postcode.first_french = french.next().map_or(usize::MAX, |(entry, _)| entry);
    }
    for postcode in postcodes {
        postcode.french_entry = tables.entry(postcode.first_french);
    }
}

fn look_up_names(tables: &Tables, names: &mut [NameMention]) {
    for name in &mut *names {
        name.entries = tables.bucket(name.hash);
    }
    let ends = names.iter().flat_map(|name| [name.entries.start, name.entries.end]);
    prefetch(ends.map(|entry| tables.entry(entry).0));
    for name in &mut *names {
        name.entries = tables.entries_in(name.entries.clone(), name.hash);
    }
    for name in names {
        let first = tables.entry(name.entries.start);
        name.first_entry = select_unpredictable(name.entries.is_empty(), NameEntry::default(), first);
    }
}

/// Reads values only to bring them into the cache. The shorter a loop, the more of its reads overlap.
#[inline]
fn prefetch(values: impl Iterator<Item = u32>) {
    black_box(values.fold(0, |all, value| all | value));
}

/// The postcode that `words` could open with, as a number, and how many words it takes.
#[inline]
fn read_postcode(text: &str, words: &[Word]) -> Option<(usize, usize)> {
    let digits = |index: usize| {
        let word = words.get(index).filter(|word| word.kind == WordKind::Digits)?;
        Some(&text[word.offsets.bytes()])
    };
    let first = digits(0)?;
    match first.len() {
        4 | 5 => Some((first.parse().ok()?, 1)),
        // As in `75 002`.
        2 => {
            let rest: usize = digits(1).filter(|rest| rest.len() == 3)?.parse().ok()?;
            Some((1000 * first.parse::<usize>().ok()? + rest, 2))
        }
        _ => None,
    }
}
