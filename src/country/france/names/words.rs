//! A street's name, cut into words that know their meaning and their place in the text.

use std::cell::OnceCell;
use std::ops::Range;

use super::spelling::sound_of;
use crate::country::france::ROMAN_NUMERALS;
use crate::country::france::lexicon::{Meaning, WordRole, meanings};
use crate::country::france::normalize::ORDINALS;
use crate::country::france::numbers::{UNITS, number_in_words};
use crate::country::france::rarity::Rarity;
use crate::country::gazetteer::Gazetteer;
use crate::country::write_plain_form;

const ORDINAL_ENDINGS: [&str; 9] = ["e", "er", "ere", "re", "em", "eme", "ieme", "me", "nd"];
const NUMBER_SIGNS: [&str; 4] = ["n", "no", "num", "numero"];
/// No street has more, and comparing two names takes the product of their lengths.
const MAX_WORDS: usize = 20;
/// Of the words around a name, so many may turn out to be part of it.
const MAX_WORDS_AROUND: usize = 6;
/// `zone d activites`
const MAX_WORDS_IN_A_FORM: usize = 3;

#[derive(Debug, Clone)]
pub struct NameWord {
    /// Plain. A form of several words, such as `rond point`, is one word with no space.
    pub text: String,
    /// Its value, if it is in digits, in words or in Roman numerals.
    pub number: Option<usize>,
    pub meanings: &'static [Meaning],
    pub bytes: Range<usize>,
    /// It follows a dash or a bracket, where an official name goes on with a remark or a second name.
    pub is_remark: bool,
    pub is_year: bool,
    sound: OnceCell<String>,
}

#[derive(Debug, Clone)]
pub struct StreetName {
    pub(super) words: Vec<NameWord>,
    /// Those that are taken to be the name. The others stand before or after it in the text.
    pub(super) own: Range<usize>,
}

/// How well the words that two names share single a street out.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct SharedWords {
    /// That of the rarest.
    pub rarity: Rarity,
    pub has_several_words: bool,
    /// They start with a title or a first name.
    pub name_a_person: bool,
}

impl SharedWords {
    pub(super) fn new<'a>(words: impl Iterator<Item = &'a NameWord> + Clone, gazetteer: &Gazetteer) -> Self {
        let rarity = words.clone().map(NameWord::rarity).max().unwrap_or(Rarity::Everywhere);
        let has_several_words = words.clone().count() > 1;
        let name_a_person = has_several_words && words.take(1).any(|first| first.is_of_a_person(gazetteer));
        Self { rarity, has_several_words, name_a_person }
    }
}

impl NameWord {
    fn new(text: &str, bytes: Range<usize>) -> Self {
        let singular = || text.strip_suffix('s').filter(|stem| stem.len() > 2).map_or(&[][..], meanings);
        let listed = Some(meanings(text)).filter(|listed| !listed.is_empty()).unwrap_or_else(singular);
        Self {
            text: text.split(' ').collect(),
            number: None,
            meanings: listed,
            bytes,
            is_remark: false,
            is_year: false,
            sound: OnceCell::new(),
        }
    }

    pub fn has(&self, role: WordRole) -> bool {
        self.meanings.iter().any(|meaning| meaning.role == role)
    }

    /// A short form that can mean something else does not count: `col` is more often a pass than a colonel.
    pub fn is_title(&self) -> bool {
        let is_written = |meaning: &Meaning| meaning.is_sure || self.text.starts_with(meaning.word);
        self.meanings.iter().any(|meaning| meaning.role == WordRole::Title && is_written(meaning))
    }

    /// Whether it is what comes before a surname.
    pub fn is_of_a_person(&self, gazetteer: &Gazetteer) -> bool {
        let is_initial = self.text.len() <= 2 && self.number.is_none();
        !self.has(WordRole::Contrast)
            && (self.is_title() || is_initial || gazetteer.is_first_name(&self.text))
    }

    pub fn is_link(&self) -> bool {
        self.has(WordRole::Link)
    }

    /// Its family of street types, if it is one.
    pub fn street_type(&self) -> Option<WordRole> {
        self.meanings.iter().map(|meaning| meaning.role).find(|role| role.is_street_type())
    }

    /// Whether the two are one word, in full or short, or one number.
    pub fn is_same_as(&self, other: &Self) -> bool {
        let shares_a_meaning =
            || self.meanings.iter().any(|own| other.meanings.iter().any(|meaning| meaning.word == own.word));
        self.text == other.text
            || (self.number.is_some() && self.number == other.number)
            || shares_a_meaning()
    }

    pub fn sounds_like(&self, other: &Self) -> bool {
        let [own, other] = [self, other].map(|word| word.sound.get_or_init(|| sound_of(&word.text)));
        own == other && !own.is_empty()
    }

    pub fn rarity(&self) -> Rarity {
        match (self.number, self.meanings) {
            (Some(_), _) => Rarity::Common,
            (None, []) => Rarity::of(&self.text),
            (None, _) => Rarity::Everywhere,
        }
    }
}

impl StreetName {
    pub fn new(name: &str) -> Self {
        Self::within(name, 0..name.len(), 0..name.len())
    }

    /// The name at `own` in `text`, which may in truth reach as far as `around`.
    pub fn within(text: &str, own: Range<usize>, around: Range<usize>) -> Self {
        let mut words = read_words(text, around.start..own.start, false);
        words.drain(..words.len().saturating_sub(MAX_WORDS_AROUND));
        let start = words.len();
        words.extend(read_words(text, own.clone(), true).into_iter().take(MAX_WORDS));
        let end = words.len();
        words.extend(read_words(text, own.end..around.end, false).into_iter().take(MAX_WORDS_AROUND));
        for index in 1..words.len() {
            if words[index - 1].has(WordRole::Month) && words[index].number.is_some() {
                // `8 mai 45` is `8 mai 1945`.
                words[index].number = words[index].number.map(|year| year % 100);
                words[index].is_year = true;
            }
        }
        Self { words, own: start..end }
    }

    /// The index of its street type among its words.
    pub(super) fn type_index(&self) -> Option<usize> {
        let has_type = self.own.len() > 1 && self.words[self.own.start].street_type().is_some();
        has_type.then_some(self.own.start)
    }

    pub fn has_type(&self) -> bool {
        self.type_index().is_some()
    }

    /// Whether its type is a street's or a lane's, and not a square's or an area's.
    pub fn is_a_way(&self) -> bool {
        let family = self.type_index().and_then(|index| self.words[index].street_type());
        family.is_some_and(|family| !matches!(family, WordRole::Square | WordRole::Area))
    }

    /// As `RN 7` and `route départementale 14` are.
    pub fn is_road(&self) -> bool {
        matches!(self.without_type(), [class, number, ..] if class.has(WordRole::Road) && number.number.is_some())
    }

    fn without_type(&self) -> &[NameWord] {
        &self.words[self.own.start + usize::from(self.has_type())..self.own.end]
    }

    pub fn shared_with_itself(&self, gazetteer: &Gazetteer) -> SharedWords {
        SharedWords::new(self.without_type().iter().filter(|word| !word.is_link()), gazetteer)
    }

    /// What to look for among a base's names, besides the name as it was written: its words in full, with its numbers
    /// in digits and then in words, and its most telling word alone.
    pub fn search_forms(&self) -> [String; 3] {
        let name = self.without_type();
        let written = |word: &NameWord, in_words: bool| match (word.number, word.meanings) {
            (Some(number), _) if word.is_year || !in_words => number.to_string(),
            (Some(number), _) => {
                let names = if word.text.ends_with('e') { &ORDINALS[..] } else { &UNITS[..] };
                names.get(number.wrapping_sub(1)).map_or_else(|| word.text.clone(), |&name| name.to_owned())
            }
            (None, [meaning, ..]) if !word.is_link() => meaning.word.to_owned(),
            (None, _) => word.text.clone(),
        };
        let whole = |in_words| name.iter().map(|word| written(word, in_words)).collect::<Vec<_>>().join(" ");
        let is_telling = |word: &&NameWord| !word.is_link() && word.number.is_some() == self.is_road();
        let telling = name.iter().filter(is_telling).max_by_key(|word| word.rarity());
        [whole(false), whole(true), telling.map(|word| written(word, false)).unwrap_or_default()]
    }
}

/// A run of letters or of digits, in plain form, and the word of the text that it is in.
struct Piece<'a> {
    text: &'a str,
    /// This piece and all that follow, with a space between any two.
    onwards: &'a str,
    bytes: Range<usize>,
}

/// The pieces' texts are kept in `joined`.
fn read_pieces<'a>(text: &str, range: Range<usize>, joined: &'a mut String) -> Vec<Piece<'a>> {
    // Other characters stay with their word, since a damaged accent may look like punctuation.
    let is_separator = |c: char| (c.is_ascii() && !c.is_ascii_alphanumeric()) || "’‘–—".contains(c);
    let mut places = Vec::new();
    let mut plain = String::new();
    for word in text.get(range).unwrap_or_default().split(is_separator).filter(|word| !word.is_empty()) {
        let start = word.as_ptr().addr() - text.as_ptr().addr();
        plain.clear();
        write_plain_form(word, &mut plain);
        for mut rest in plain.split(' ') {
            while let Some(first) = rest.chars().next() {
                let end = rest.find(|c: char| c.is_ascii_digit() != first.is_ascii_digit());
                let (run, after) = rest.split_at(end.unwrap_or(rest.len()));
                places.push((joined.len()..joined.len() + run.len(), start..start + word.len()));
                joined.extend([run, " "]);
                rest = after;
            }
        }
    }
    let joined = &*joined;
    let piece =
        |(run, bytes): (Range<usize>, _)| Piece { onwards: &joined[run.start..], text: &joined[run], bytes };
    places.into_iter().map(piece).collect()
}

/// `opens_name` says that a street's name starts there.
fn read_words(text: &str, range: Range<usize>, opens_name: bool) -> Vec<NameWord> {
    let written = text.get(range.clone()).unwrap_or_default();
    if !written.contains(char::is_alphanumeric) {
        return Vec::new();
    }
    let remark = [" -", "- ", "("].into_iter().filter_map(|mark| written.find(mark)).min();
    let mut plain = String::with_capacity(2 * written.len());
    let pieces = read_pieces(text, range.clone(), &mut plain);
    let mut words = Vec::with_capacity(pieces.len() + 1);
    let mut rest = &pieces[..];
    if opens_name && let Some((class, length)) = leading_road(rest) {
        words.extend(["route", class].map(|word| NameWord::new(word, extent(&rest[..length]))));
        rest = &rest[length..];
    }
    while !rest.is_empty() {
        let (mut word, length) = leading_word(rest);
        word.is_remark = remark.is_some_and(|remark| word.bytes.start > range.start + remark);
        rest = &rest[length..];
        let is_sign = NUMBER_SIGNS.contains(&&*word.text) && rest.first().is_some_and(Piece::is_digits);
        let is_lieu_dit = !rest.is_empty() && word.meanings.iter().any(|meaning| meaning.word == "lieu dit");
        if !is_sign && !is_lieu_dit {
            words.push(word);
        }
    }
    // `Grande Rue` is `rue Grande`.
    if let [first, second, ..] = &mut words[..]
        && opens_name
        && first.has(WordRole::Qualifier)
        && second.street_type().is_some()
    {
        std::mem::swap(first, second);
    }
    words
}

impl Piece<'_> {
    fn is_digits(&self) -> bool {
        self.text.starts_with(|c: char| c.is_ascii_digit())
    }
}

fn joined<'a>(pieces: &[Piece<'a>]) -> &'a str {
    let [first, .., last] = pieces else { return pieces.first().map_or("", |only| only.text) };
    &first.onwards[..first.onwards.len() - last.onwards.len() + last.text.len()]
}

fn extent(pieces: &[Piece]) -> Range<usize> {
    pieces[0].bytes.start..pieces[pieces.len() - 1].bytes.end
}

/// The class of the numbered road that `pieces` begin with, and how many of them spell it.
fn leading_road(pieces: &[Piece]) -> Option<(&'static str, usize)> {
    let number =
        pieces.iter().take(MAX_WORDS_IN_A_FORM + 1).position(Piece::is_digits).unwrap_or(pieces.len());
    let has_sign = number > 1 && NUMBER_SIGNS.contains(&pieces[number - 1].text);
    let lengths = [number, number - usize::from(has_sign)];
    lengths.into_iter().filter(|&length| length <= MAX_WORDS_IN_A_FORM).find_map(|length| {
        let road =
            meanings(joined(&pieces[..length])).iter().find(|meaning| meaning.role == WordRole::Road)?;
        Some((road.word, length))
    })
}

/// The word that `pieces` begin with, and how many of them spell it.
fn leading_word(pieces: &[Piece]) -> (NameWord, usize) {
    let number = leading_number(pieces);
    let listed_form = || {
        let is_listed = |&length: &usize| {
            meanings(joined(&pieces[..length])).iter().any(|meaning| meaning.role != WordRole::Road)
        };
        (2..=pieces.len().min(MAX_WORDS_IN_A_FORM)).rev().find(is_listed)
    };
    let length = number.map(|(_, length)| length).or_else(listed_form).unwrap_or(1);
    let word = NameWord::new(joined(&pieces[..length]), extent(&pieces[..length]));
    (NameWord { number: number.map(|(value, _)| value), ..word }, length)
}

/// The number that `pieces` begin with, and how many of them spell it.
fn leading_number(pieces: &[Piece]) -> Option<(usize, usize)> {
    let first = pieces[0].text;
    if let Ok(number) = first.parse() {
        let has_ending = pieces.get(1).is_some_and(|next| ORDINAL_ENDINGS.contains(&next.text));
        return Some((number, 1 + usize::from(has_ending)));
    }
    if matches!(first, "ier" | "premier" | "premiere") {
        return Some((1, 1));
    }
    // Before a name, a single letter is an initial.
    let roman = roman_number(first).filter(|_| first.len() > 1 || pieces.len() == 1);
    let spelt = || {
        let values = (1..=pieces.len()).map_while(|length| Some((spelt_number(&pieces[..length])?, length)));
        values.filter(|&(_, length)| pieces[length - 1].text != "et").last()
    };
    roman.map(|number| (number, 1)).or_else(spelt)
}

/// Up to `XXX`, for popes and kings.
fn roman_number(word: &str) -> Option<usize> {
    let value =
        |numeral: &str| ROMAN_NUMERALS.iter().position(|&listed| listed == numeral).map(|index| index + 1);
    value(word).or_else(|| Some(10 + value(word.strip_prefix('x')?).filter(|&rest| rest > 10)?))
}

/// A cardinal or an ordinal.
fn spelt_number(pieces: &[Piece]) -> Option<usize> {
    let words = joined(pieces);
    let Some(stem) = words.strip_suffix("ieme") else { return number_in_words(words) };
    let stem = stem.replace("cinqu", "cinq").replace("neuv", "neuf");
    number_in_words(&stem).or_else(|| number_in_words(&(stem + "e")))
}
