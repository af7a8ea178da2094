//! Turns what the gazetteer knows of each word into a token type, for the model to read.
//!
//! Models are trained on these numbers, so a change here is a new `hints` version in `config.json`.

use std::cmp::Reverse;
use std::ops::Range;

use super::format::{NameEntry, NameHash};
use super::{Gazetteer, PlaceKind};
use crate::country::france::Citycode;
use crate::country::{Country, MAX_COUNTRIES};
use crate::tagging::{Folded, Word, WordKind};

/// The `type_vocab_size` of a model that takes hints.
pub const HINT_TYPES: usize = 160;

// Type 0 says that nothing is known.
/// Added to the type of a word that is also a first name.
const FIRST_NAME: u8 = 1;
/// A word that shortens the name of a place which a postcode in the text serves.
const SHORT_NAME: u8 = 2;
/// The first of 96: a word's part in a place's name, the place's class, whether it is served, and `FIRST_NAME`.
const PLACE_NAME: u8 = 4;
/// The first of 6: a French postcode, a cedex code or a foreign postcode, and whether it serves a place in the text.
const POSTCODE: u8 = 100;
/// The number of the department of a postcode or place in the text.
const DEPARTMENT: u8 = 106;
/// For the begin marker, and one for each country: the caller says so.
const GIVEN_COUNTRY: u8 = 112;
/// For the end marker: the text has a postcode of that country and a place that it serves.
const AGREED_COUNTRY: u8 = GIVEN_COUNTRY + MAX_COUNTRIES as u8;
/// For the end marker: the text's last place is in that country.
const GUESSED_COUNTRY: u8 = AGREED_COUNTRY + MAX_COUNTRIES as u8;

/// More postcodes than this make no address, and would cost a comparison with every word.
const MAX_POSTCODES: usize = 8;

/// The token types of a text. Its buffers serve for one text after another.
#[derive(Default)]
pub struct Hints {
    pub begin_type: u8,
    /// One for each word.
    pub word_types: Vec<u8>,
    pub end_type: u8,
    postcodes: Vec<PostcodeMention>,
    /// Of the places that `postcodes` serve.
    short_names: Vec<u16>,
    lookups: Vec<NameLookup>,
    mentions: Vec<Mention>,
}

/// A word that could start a name.
struct NameLookup {
    word: usize,
    name: NameHash,
    entries: Range<usize>,
}

/// A number that is a postcode somewhere.
struct PostcodeMention {
    words: Range<usize>,
    number: usize,
    /// Five digits cannot be a postcode of four. Four can be five that lost their leading zero.
    has_five_digits: bool,
    serves_a_mention: bool,
}

/// Words that are a place's name.
struct Mention {
    words: Range<usize>,
    /// The largest place of that name, in the country of `postcode` if there is one.
    entry: NameEntry,
    /// The index of a postcode that serves it.
    postcode: Option<usize>,
}

impl Hints {
    /// Words that start within the code points `hidden` are treated as unknown.
    pub fn set(
        &mut self,
        gazetteer: &Gazetteer,
        text: &str,
        folded: &Folded,
        country: Option<Country>,
        hidden: Range<usize>,
    ) {
        let is_shown = |word: &Word| !hidden.contains(&word.extent.start.into());
        self.begin_type = country.map_or(0, |country| GIVEN_COUNTRY + country.0);
        self.word_types.clear();
        self.word_types.resize(folded.words.len(), 0);

        // The table is larger than the cache. Taking each step for all the words lets their reads overlap.
        self.lookups.clear();
        for (index, word) in folded.words.iter().enumerate() {
            if word.kind == WordKind::Letters && is_shown(word) {
                let name = NameHash::EMPTY.then(folded.plain(*word));
                self.lookups.push(NameLookup { word: index, name, entries: gazetteer.bucket(name) });
            }
        }
        for NameLookup { name, entries, .. } in &mut self.lookups {
            *entries = gazetteer.entries_in(entries.clone(), *name);
        }
        self.find_postcodes(gazetteer, text, &folded.words, is_shown);
        self.mentions.clear();
        for lookup in 0..self.lookups.len() {
            self.find_names_from(lookup, gazetteer, folded);
        }
        self.mark_mentions();
        self.mark_numbers(gazetteer, text, &folded.words);
    }

    fn find_postcodes(
        &mut self,
        gazetteer: &Gazetteer,
        text: &str,
        words: &[Word],
        is_shown: impl Fn(&Word) -> bool,
    ) {
        self.postcodes.clear();
        self.short_names.clear();
        for (index, word) in words.iter().enumerate() {
            if word.kind != WordKind::Digits || !is_shown(word) || self.postcodes.len() == MAX_POSTCODES {
                continue;
            }
            let digits = &text[word.extent.bytes()];
            let next = words.get(index + 1).filter(|next| next.kind == WordKind::Digits);
            let (number, length) = match (digits.len(), next.map(|next| &text[next.extent.bytes()])) {
                (4 | 5, _) => (digits.parse().ok(), 1),
                // As in `75 002`.
                (2, Some(rest)) if rest.len() == 3 => (
                    digits
                        .parse::<usize>()
                        .ok()
                        .zip(rest.parse::<usize>().ok())
                        .map(|(high, low)| 1000 * high + low),
                    2,
                ),
                _ => continue,
            };
            let Some(number) = number else { continue };
            let postcode = PostcodeMention {
                words: index..index + length,
                number,
                has_five_digits: digits.len() != 4,
                serves_a_mention: false,
            };
            if gazetteer.links(number).next().is_some() {
                self.postcodes.push(postcode);
                self.short_names.extend(gazetteer.links(number).map(|(_, link)| link.short_name()));
            }
        }
    }

    /// Marks what the word of one of `lookups` is by itself, and lists the names that start with it.
    fn find_names_from(&mut self, lookup: usize, gazetteer: &Gazetteer, folded: &Folded) {
        let NameLookup { word: start, mut name, ref entries } = self.lookups[lookup];
        let mut entries = entries.clone();
        if self.short_names.contains(&name.short_hash()) && folded.plain(folded.words[start]).len() > 2 {
            self.word_types[start] = SHORT_NAME;
        }
        let mut rest = folded.words.iter().enumerate().skip(start + 1).filter(|&(_, &word)| {
            word.kind != WordKind::Punctuation || !matches!(folded.plain(word), "-" | "." | "/")
        });
        let mut last = start;
        while !entries.is_empty() {
            let first = gazetteer.entry(entries.start);
            if last == start && first.has(NameEntry::FIRST_NAME) {
                self.word_types[start] += FIRST_NAME;
            }
            if first.kind().is_some() {
                let (entry, postcode) = self.served(gazetteer, &entries).unzip();
                self.mentions.push(Mention {
                    words: start..last + 1,
                    entry: entry.unwrap_or(first),
                    postcode,
                });
            }
            match first.has(NameEntry::CONTINUES).then(|| rest.next()).flatten() {
                Some((index, &word)) if word.kind == WordKind::Letters => {
                    last = index;
                    name = name.then(folded.plain(word));
                    entries = gazetteer.entries(name);
                }
                _ => return,
            }
        }
    }

    /// If a postcode serves one of `entries`: the first of them in its country, and that postcode's index.
    fn served(&self, gazetteer: &Gazetteer, entries: &Range<usize>) -> Option<(NameEntry, usize)> {
        self.postcodes.iter().enumerate().find_map(|(index, postcode)| {
            let served = gazetteer.links(postcode.number).filter(|(entry, _)| entries.contains(entry));
            let country = served
                .filter_map(|(entry, _)| gazetteer.entry(entry).country())
                .find(|country| !postcode.has_five_digits || country.rules().postcode_digits == 5)?;
            let entry = entries
                .clone()
                .map(|entry| gazetteer.entry(entry))
                .find(|entry| entry.country() == Some(country))?;
            Some((entry, index))
        })
    }

    /// Where names overlap, a served one wins, and then the longest. Leaves in `mentions` those that won.
    fn mark_mentions(&mut self) {
        let Self { word_types, postcodes, mentions, .. } = self;
        mentions.sort_by_key(|mention| (mention.postcode.is_none(), Reverse(mention.words.len())));
        mentions.retain(|Mention { words, entry, postcode }| {
            if word_types[words.clone()].iter().any(|&known| known >= PLACE_NAME) {
                return false;
            }
            for word in words.clone() {
                let part = 2 * u8::from(word == words.start) + u8::from(word + 1 == words.end);
                let is_served = postcode.is_some() || word_types[word] & SHORT_NAME != 0;
                let place = (6 * part + class(*entry)) * 2 + u8::from(is_served);
                word_types[word] = PLACE_NAME + 2 * place + (word_types[word] & FIRST_NAME);
            }
            postcode.iter().for_each(|&index| postcodes[index].serves_a_mention = true);
            true
        });
        let likeliest =
            mentions.iter().max_by_key(|mention| (mention.postcode.is_some(), mention.words.start));
        let country =
            likeliest.and_then(|mention| Some((mention.entry.country()?, mention.postcode.is_some())));
        self.end_type = match country {
            Some((country, true)) => AGREED_COUNTRY + country.0,
            Some((country, false)) => GUESSED_COUNTRY + country.0,
            None => 0,
        };
    }

    fn mark_numbers(&mut self, gazetteer: &Gazetteer, text: &str, words: &[Word]) {
        let french_links = |postcode: &PostcodeMention| {
            gazetteer.links(postcode.number).filter(|(_, link)| link.is_in(Country::FRANCE))
        };
        for (word, known) in words.iter().zip(&mut self.word_types) {
            if word.kind != WordKind::Digits || !(2..=3).contains(&word.extent.bytes().len()) {
                continue;
            }
            let served = self.postcodes.iter().filter_map(|postcode| french_links(postcode).next());
            let entries = served
                .map(|(entry, _)| gazetteer.entry(entry))
                .chain(self.mentions.iter().map(|mention| mention.entry));
            let is_its_department = |code: Citycode| code.department() == &text[word.extent.bytes()];
            if entries.filter_map(NameEntry::citycode).any(is_its_department) {
                *known = DEPARTMENT;
            }
        }
        for postcode in &self.postcodes {
            let kind = match french_links(postcode).map(|(_, link)| link.is_cedex()).min() {
                Some(false) => 0,
                Some(true) => 1,
                None => 2,
            };
            self.word_types[postcode.words.clone()]
                .fill(POSTCODE + 2 * kind + u8::from(postcode.serves_a_mention));
        }
    }
}

/// From 0 to 5: a French village, town or city; another French name; a small or a large place abroad.
fn class(entry: NameEntry) -> u8 {
    match entry.kind() {
        _ if entry.country() != Some(Country::FRANCE) => 4 + entry.size().min(1),
        Some(PlaceKind::Current) => entry.size(),
        _ => 3,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hints(text: &str, hidden: Range<usize>) -> Hints {
        let mut folded = Folded::default();
        folded.set(text, true);
        let mut hints = Hints::default();
        hints.set(Gazetteer::built_in(), text, &folded, None, hidden);
        hints
    }

    /// Trained models depend on these very numbers.
    #[test]
    fn each_word_gets_the_type_that_models_were_trained_on() {
        let found = hints("92 xqzwk Nathalie 92100 Boulogne-Billancourt", 0..0);
        assert_eq!(found.word_types, [DEPARTMENT, 0, FIRST_NAME, POSTCODE + 1, 62, 14, 38]);
        assert_eq!(found.end_type, AGREED_COUNTRY);
        assert_eq!(hints("92130 Issy xqzwk", 0..0).word_types[1..], [SHORT_NAME, 0]);
        assert_eq!(hints("14 076 Caen", 0..0).word_types, [POSTCODE + 3, POSTCODE + 3, 86]);
    }

    #[test]
    fn a_postcode_says_which_country_a_name_is_in() {
        assert_eq!(hints("7000 Mons", 0..0).end_type, AGREED_COUNTRY + Country::from_code("BE").unwrap().0);
        assert_eq!(hints("07000 Mons", 0..0).end_type, GUESSED_COUNTRY);
    }

    #[test]
    fn a_hidden_town_reads_as_an_unknown_one() {
        assert_eq!(hints("29200 Brest", 6..11).word_types, hints("29200 Xqzwk", 0..0).word_types);
    }
}
