//! A street's name, taken apart.

use super::{is_link, is_title};
use crate::country::france::normalize::ORDINALS;
use crate::country::france::numbers::number_in_words;
use crate::country::france::{ROMAN_NUMERALS, is_street_type};

const ORDINAL_ENDINGS: [&str; 8] = ["e", "er", "ere", "re", "em", "eme", "ieme", "me"];

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Word<'a> {
    Text(&'a str),
    /// In digits, in words or in Roman numerals.
    Number(usize),
}

#[derive(Default)]
pub struct Street<'a> {
    /// Its type, such as `rue`.
    pub kind: Option<&'a str>,
    /// Its articles and prepositions.
    pub links: Vec<&'a str>,
    pub titles: Vec<&'a str>,
    pub words: Vec<Word<'a>>,
}

impl<'a> Street<'a> {
    pub fn new(name: &'a str) -> Self {
        let all: Vec<_> = name.strip_prefix("lieu dit ").unwrap_or(name).split(' ').collect();
        let mut street = Self::default();
        let mut rest = &all[..];
        if let [first, _, ..] = *rest
            && is_street_type(first)
        {
            street.kind = Some(first);
            rest = &rest[1..];
        }
        // `Grande Rue` is also written `rue Grande` and `rue Grande Rue`.
        if let [first @ ("grande" | "grand"), "rue"] = *rest {
            return Self { kind: street.kind.or(Some("rue")), words: vec![Word::Text(first)], ..street };
        }
        while let [word, after @ ..] = rest {
            if let Some((number, length)) = leading_number(rest) {
                street.words.push(Word::Number(number));
                rest = &rest[length..];
                continue;
            }
            // A last word is part of the name, even in `allée A`.
            match word {
                _ if !after.is_empty() && is_link(word) => street.links.push(word),
                _ if !after.is_empty() && is_title(word) => street.titles.push(word),
                _ => street.words.push(Word::Text(word)),
            }
            rest = after;
        }
        street
    }

    /// Whether it is `Grande Rue`, in one of its forms.
    pub fn is_main_street(&self) -> bool {
        matches!(self.words[..], [Word::Text("grande" | "grand")])
    }
}

/// The name with no spaces, and its numbers in digits: the same for `2eme db` and `deuxieme d b`.
pub fn with_numbers_in_digits(name: &str) -> String {
    let words: Vec<_> = name.split(' ').collect();
    let mut rest = &words[..];
    let mut written = String::with_capacity(name.len());
    while let Some(word) = rest.first() {
        let number = leading_number(rest);
        match number {
            Some((number, _)) => written.push_str(itoa::Buffer::new().format(number)),
            None => written.push_str(word),
        }
        rest = &rest[number.map_or(1, |(_, length)| length)..];
    }
    written
}

/// The number that `words` begin with, and how many of them spell it.
fn leading_number(words: &[&str]) -> Option<(usize, usize)> {
    let first = *words.first()?;
    let ending = first.trim_start_matches(|c: char| c.is_ascii_digit());
    if let Ok(number) = first[..first.len() - ending.len()].parse() {
        let has_ending_apart = words.get(1).is_some_and(|next| ORDINAL_ENDINGS.contains(next));
        let is_number = ending.is_empty() || ORDINAL_ENDINGS.contains(&ending);
        return is_number.then_some((number, 1 + usize::from(has_ending_apart)));
    }
    if matches!(first, "ier" | "premiere") {
        return Some((1, 1));
    }
    if let Some(index) = ORDINALS.iter().position(|&ordinal| ordinal == first) {
        return Some((index + 1, 1));
    }
    // Before a name, a single letter is an initial.
    let roman = ROMAN_NUMERALS.iter().position(|&numeral| numeral == first);
    if let Some(index) = roman.filter(|_| first.len() > 1 || words.len() == 1) {
        return Some((index + 1, 1));
    }
    let spelt =
        (1..=words.len()).map_while(|length| Some((number_in_words(&words[..length].join(" "))?, length)));
    spelt.filter(|&(_, length)| words[length - 1] != "et").last()
}
