//! Splits what has been typed so far into a house number and words. The parser has no part in it: it was trained on
//! whole addresses, and costs more than a whole suggestion.

use crate::country::france::places::full_suffix;
use crate::country::france::{is_street_type, normalize};
use crate::country::label::NOM_VOIE;
use crate::tagging::plain_words;

/// The rest of a longer text is ignored.
pub const MAX_CHARACTERS: usize = 200;
const MAX_WORDS: usize = 16;
const POSTCODE_DIGITS: usize = 5;

#[derive(Debug, Default, PartialEq)]
pub struct Typed {
    pub number: Option<u32>,
    pub suffix: String,
    /// In normal form.
    pub words: Vec<String>,
    /// Whether more letters of the last word may follow.
    pub is_cut: bool,
}

impl Typed {
    /// `Mme Martin, 12 bis av. Foc` gives 12, `bis`, and the words `avenue` and `foc`, the last of which is cut.
    pub fn new(text: &str) -> Self {
        let text: String = text.chars().take(MAX_CHARACTERS).collect();
        let plain = plain_words(&text);
        let words: Vec<_> = plain.split_ascii_whitespace().collect();
        let mut houses =
            (0..words.len()).filter_map(|start| Some((start, TypedHouse::read(&words[start..])?)));
        let before_a_street =
            houses.clone().find(|(_, house)| house.rest.first().is_some_and(|word| is_type(word)));
        let leading = houses.next().filter(|(start, house)| *start == 0 && !house.may_be_a_postcode);
        let house = before_a_street.or(leading).map(|(_, house)| house);
        let rest = house.as_ref().map_or(&words[..], |house| house.rest);
        // A lone word is left as it is, since `al` may become `Albi` as well as `allée`.
        let rest = if let [word] = rest { (*word).to_owned() } else { normalize(NOM_VOIE, &rest.join(" ")) };
        Self {
            number: house.as_ref().map(|house| house.number),
            suffix: house.map_or("", |house| house.suffix).to_owned(),
            words: rest.split_ascii_whitespace().take(MAX_WORDS).map(str::to_owned).collect(),
            is_cut: !text.ends_with(char::is_whitespace),
        }
    }

    pub fn postcode(&self) -> Option<&str> {
        self.words.iter().map(String::as_str).find(|word| word.len() == POSTCODE_DIGITS && is_number(word))
    }
}

struct TypedHouse<'a> {
    number: u32,
    suffix: &'a str,
    may_be_a_postcode: bool,
    /// The words that follow it. There is one at least.
    rest: &'a [&'a str],
}

impl<'a> TypedHouse<'a> {
    fn read(words: &'a [&'a str]) -> Option<Self> {
        let (first, rest) = words.split_first()?;
        let glued = first.trim_start_matches(|character: char| character.is_ascii_digit());
        let digits = &first[..first.len() - glued.len()];
        let (suffix, rest) = match rest {
            [word, rest @ ..] if glued.is_empty() && is_suffix(word, rest) => (*word, rest),
            // The end of a range, as in `12-14 rue Haute`.
            [end, next, ..] if is_number(end) && is_type(next) => (glued, &rest[1..]),
            _ => (glued, rest),
        };
        let number = digits.parse().ok().filter(|_| digits.len() <= POSTCODE_DIGITS && !rest.is_empty())?;
        Some(Self { number, suffix, may_be_a_postcode: digits.len() == POSTCODE_DIGITS, rest })
    }
}

/// `bis`, or whatever short word stands between a number and a street's type.
fn is_suffix(word: &str, rest: &[&str]) -> bool {
    let Some(next) = rest.first() else { return false };
    let is_short = word.trim_end_matches(|character: char| character.is_ascii_digit()).len() == 1;
    // `r` is for `rue`, and `l` and `d` are articles.
    full_suffix(word).is_some() || (is_short && (is_type(next) || !["r", "l", "d"].contains(&word)))
}

fn is_type(word: &str) -> bool {
    is_street_type(&normalize(NOM_VOIE, word))
}

pub fn is_number(word: &str) -> bool {
    word.bytes().all(|byte| byte.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_house_number_is_told_from_other_numbers() {
        for (text, expected) in [
            ("Mme Martin, appt 3, 12 bis av. Foc", "12|bis|avenue foc"),
            ("12B r du 8 Mai", "12|b|rue du 8 mai"),
            ("12 r du Gal Lecl", "12||rue du general lecl"),
            ("12-14 rue Haute", "12||rue haute"),
            ("5 A1 rue Haute", "5|a1|rue haute"),
            ("3 l'Ermitage", "3||l ermitage"),
            ("10250 route de Redon", "10250||route de redon"),
            ("rue du 8 mai", "||rue du 8 mai"),
            ("35170 Bruz", "||35170 bruz"),
            ("351", "||351"),
            ("12 b", "12||b"),
            ("al", "||al"),
            ("", "||"),
        ] {
            let Typed { number, suffix, words, .. } = Typed::new(text);
            let number = number.map(|number| number.to_string()).unwrap_or_default();
            assert_eq!([number, suffix, words.join(" ")].join("|"), expected);
        }
    }
}
