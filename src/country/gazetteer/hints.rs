//! Turns what the gazetteer knows of each word into a token type, for the model to read.
//!
//! Models are trained on these numbers, so a change here is a new `hints` version in `config.json`.
//! From version 2, a city's name is also known when it is mistyped.

use std::cmp::Reverse;
use std::iter::successors;
use std::ops::Range;

use super::format::NameEntry;
use super::mentions::{FoldedText, Mentions, NameMention, PostcodeMention};
use super::tables::Tables;
use super::{Gazetteer, PlaceKind, Size};
use crate::country::{Country, MAX_COUNTRIES};
use crate::tagging::{Folded, WordKind};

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

/// The token types of some texts. Its buffers are reused.
#[derive(Default)]
pub struct Hints {
    /// One for each folded word.
    pub word_types: Vec<u8>,
    /// That of each text's end marker.
    pub end_types: Vec<u8>,
    mentions: Mentions,
    /// For one text at a time.
    postcodes: Vec<KnownPostcode>,
    places: Vec<KnownPlace>,
    /// Of the places that `postcodes` serve.
    short_names: ShortNames,
}

/// A number that is a postcode somewhere.
struct KnownPostcode {
    mention: PostcodeMention,
    serves_a_place: bool,
}

/// Words that are a place's name.
struct KnownPlace {
    words: Range<usize>,
    /// The largest place of that name, in the country of `postcode` if there is one.
    entry: NameEntry,
    /// The index of a postcode that serves it.
    postcode: Option<usize>,
}

/// A set of 16-bit hashes, with a bit for each.
struct ShortNames(Vec<u64>);

/// The type of the begin marker.
pub fn begin_type(given_country: Option<Country>) -> u8 {
    given_country.map_or(0, |country| GIVEN_COUNTRY + country.0)
}

impl Hints {
    /// Words that start within the code points `hidden` are treated as unknown.
    pub fn set<'a>(
        &mut self,
        gazetteer: &Gazetteer,
        version: u32,
        folded: &Folded,
        texts: impl Iterator<Item = FoldedText<'a>> + Clone,
        hidden: &Range<usize>,
    ) {
        let tables = &gazetteer.tables();
        self.word_types.clear();
        self.word_types.resize(folded.words.len(), 0);
        self.end_types.clear();
        self.mentions.find(tables, folded, texts.clone(), hidden);
        for (index, text) in texts.enumerate() {
            let (names, postcodes) = self.mentions.texts[index].clone();
            let known =
                self.mentions.postcodes[postcodes].iter().filter(|postcode| !postcode.links.is_empty());
            self.postcodes.clear();
            for mention in known.take(MAX_POSTCODES) {
                self.postcodes.push(KnownPostcode { mention: mention.clone(), serves_a_place: false });
            }
            self.mark_words(tables, folded, names.clone());
            self.list_places(tables, names, version >= 2);
            self.mark_places();
            self.mark_departments(folded, &text);
            self.mark_postcodes(tables);
            self.end_types.push(self.end_type());
        }
    }

    /// Marks what each word is by itself: a first name, or the short name of a place that is served.
    fn mark_words(&mut self, tables: &Tables, folded: &Folded, names: Range<usize>) {
        let links =
            self.postcodes.iter().flat_map(|postcode| tables.links(postcode.mention.links.clone()).iter());
        links.clone().for_each(|(_, link)| self.short_names.insert(link.short_name()));
        for NameMention { words, hash, first_entry, .. } in &self.mentions.names[names] {
            let is_short_name =
                self.short_names.contains(hash.short_hash()) & (folded.plain(words.start).len() > 2);
            self.word_types[words.start] = SHORT_NAME * u8::from(is_short_name)
                + FIRST_NAME * u8::from(first_entry.has(NameEntry::FIRST_NAME));
        }
        links.for_each(|(_, link)| self.short_names.remove(link.short_name()));
    }

    /// Lists the places whose names start with one of `first_words`.
    fn list_places(&mut self, tables: &Tables, first_words: Range<usize>, with_misspelt: bool) {
        let names = &self.mentions.names;
        self.places.clear();
        for first_word in &names[first_words] {
            for name in successors(Some(first_word), |name| Some(&names[name.longer?])) {
                let is_misspelt = with_misspelt & name.first_entry.has(NameEntry::MISSPELT_CITY);
                if name.first_entry.kind().is_some() | is_misspelt {
                    let (entry, postcode) = served(tables, &self.postcodes, &name.entries).unzip();
                    let entry = entry.unwrap_or(name.first_entry);
                    self.places.push(KnownPlace { words: name.words.clone(), entry, postcode });
                }
            }
        }
    }

    /// Where names overlap, a served one wins, and then the longest. Leaves in `places` those that won.
    fn mark_places(&mut self) {
        let Self { word_types, postcodes, places, .. } = self;
        places.sort_by_key(|place| (place.postcode.is_none(), Reverse(place.words.len())));
        places.retain(|KnownPlace { words, entry, postcode }| {
            if word_types[words.clone()].iter().any(|&known| known >= PLACE_NAME) {
                return false;
            }
            let class = class(*entry);
            for word in words.clone() {
                let part = 2 * u8::from(word == words.start) + u8::from(word + 1 == words.end);
                let is_served = postcode.is_some() | (word_types[word] & SHORT_NAME != 0);
                let place = (6 * part + class) * 2 + u8::from(is_served);
                word_types[word] = PLACE_NAME + 2 * place + (word_types[word] & FIRST_NAME);
            }
            if let Some(index) = *postcode {
                postcodes[index].serves_a_place = true;
            }
            true
        });
    }

    fn mark_departments(&mut self, folded: &Folded, text: &FoldedText) {
        let served = self.postcodes.iter().map(|postcode| postcode.mention.french_entry);
        let entries = served.chain(self.places.iter().map(|place| place.entry));
        for (word, known) in
            folded.words[text.words.clone()].iter().zip(&mut self.word_types[text.words.clone()])
        {
            if (word.kind == WordKind::Digits) & (2..=3).contains(&word.offsets.bytes().len()) {
                let number = &text.text[word.offsets.bytes()];
                if entries.clone().filter_map(NameEntry::citycode).any(|code| code.is_in_department(number)) {
                    *known = DEPARTMENT;
                }
            }
        }
    }

    fn mark_postcodes(&mut self, tables: &Tables) {
        for KnownPostcode { mention, serves_a_place } in &self.postcodes {
            let mut french = tables.links(mention.links.clone()).in_country(Country::FRANCE).peekable();
            let kind = match french.peek() {
                Some(_) => u8::from(french.all(|(_, link)| link.is_cedex())),
                None => 2,
            };
            for word in mention.words.clone() {
                self.word_types[word] = POSTCODE + 2 * kind + u8::from(*serves_a_place);
            }
        }
    }

    fn end_type(&self) -> u8 {
        let likeliest = self.places.iter().max_by_key(|place| (place.postcode.is_some(), place.words.start));
        match likeliest.and_then(|place| Some((place.entry.country()?, place.postcode))) {
            Some((country, Some(_))) => AGREED_COUNTRY + country.0,
            Some((country, None)) => GUESSED_COUNTRY + country.0,
            None => 0,
        }
    }
}

/// If a postcode serves one of `entries`: the first of them in its country, and that postcode's index.
#[inline]
fn served(
    tables: &Tables,
    postcodes: &[KnownPostcode],
    entries: &Range<usize>,
) -> Option<(NameEntry, usize)> {
    postcodes.iter().enumerate().find_map(|(index, KnownPostcode { mention, .. })| {
        let country = (tables.links(mention.links.clone()).to(entries).iter())
            .filter_map(|(entry, _)| tables.entry(entry).country())
            .find(|country| !mention.has_five_digits || country.rules().postcode_digits == 5)?;
        let mut entries = entries.clone().map(|entry| tables.entry(entry));
        Some((entries.find(|entry| entry.country() == Some(country))?, index))
    })
}

impl Default for ShortNames {
    fn default() -> Self {
        Self(vec![0; (1 << u16::BITS) / 64])
    }
}

impl ShortNames {
    #[inline]
    fn insert(&mut self, hash: u16) {
        self.0[usize::from(hash / 64)] |= 1 << (hash % 64);
    }

    #[inline]
    fn remove(&mut self, hash: u16) {
        self.0[usize::from(hash / 64)] &= !(1 << (hash % 64));
    }

    #[inline]
    fn contains(&self, hash: u16) -> bool {
        self.0[usize::from(hash / 64)] >> (hash % 64) & 1 == 1
    }
}

/// From 0 to 5: a French village, town or city; another French name; a small or a large place abroad.
/// An entry with no kind is a misspelt city.
fn class(entry: NameEntry) -> u8 {
    match entry.kind() {
        _ if entry.country() != Some(Country::FRANCE) => 4 + entry.size().min(1),
        Some(PlaceKind::Current) => entry.size(),
        Some(PlaceKind::Former | PlaceKind::Postal) => 3,
        None => Size::City as u8,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hints(text: &str, hidden: Range<usize>) -> Hints {
        hints_of_version(2, text, hidden)
    }

    fn hints_of_version(version: u32, text: &str, hidden: Range<usize>) -> Hints {
        let mut folded = Folded::default();
        folded.push(text, true);
        let mut hints = Hints::default();
        let texts = [FoldedText { text, words: 0..folded.words.len() }];
        hints.set(Gazetteer::built_in(), version, &folded, texts.into_iter(), &hidden);
        hints
    }

    /// Trained models depend on these very numbers.
    #[test]
    fn each_word_gets_the_type_that_models_were_trained_on() {
        let found = hints("92 xqzwk Nathalie 92100 Boulogne-Billancourt", 0..0);
        assert_eq!(found.word_types, [DEPARTMENT, 0, FIRST_NAME, POSTCODE + 1, 62, 14, 38]);
        assert_eq!(found.end_types[0], AGREED_COUNTRY);
        assert_eq!(hints("92130 Issy xqzwk", 0..0).word_types[1..], [SHORT_NAME, 0]);
        assert_eq!(hints("14 076 Caen", 0..0).word_types, [POSTCODE + 3, POSTCODE + 3, 86]);
    }

    #[test]
    fn a_postcode_says_which_country_a_name_is_in() {
        assert_eq!(
            hints("7000 Mons", 0..0).end_types[0],
            AGREED_COUNTRY + Country::from_code("BE").unwrap().0
        );
        assert_eq!(hints("07000 Mons", 0..0).end_types[0], GUESSED_COUNTRY);
    }

    #[test]
    fn a_misspelt_city_reads_as_the_city_from_version_2_and_is_no_place() {
        assert_eq!(hints("Versaille", 0..0).word_types, hints("Versailles", 0..0).word_types);
        assert_eq!(hints_of_version(1, "Versaille", 0..0).word_types, [0]);
        assert_eq!(Gazetteer::built_in().named("Versaille").count(), 0);
    }

    #[test]
    fn a_hidden_town_reads_as_an_unknown_one() {
        assert_eq!(hints("29200 Brest", 6..11).word_types, hints("29200 Xqzwk", 0..0).word_types);
    }
}
