//! What the cells of French address files look like.

use super::is_street_type;
use super::lexicon::is_link;
use super::places::full_suffix;
use crate::country::digit_runs;
use crate::tagging::plain_words;

/// A French phone number has this many digits. A bank account, a card or a social security number has more.
pub const DIGITS_OF_A_PHONE: usize = 10;

const SHORT_STREET_TYPES: [&str; 8] = ["av", "ave", "bd", "bld", "ch", "imp", "pl", "rte"];

/// Whether a cell holds a street, or a postcode with its town.
pub fn looks_like_address(value: &str) -> bool {
    has_two_words(value, |first, second| is_type(first) || is_postcode_and_town(first, second))
}

pub fn holds_postcode_and_town(value: &str) -> bool {
    has_two_words(value, is_postcode_and_town)
}

pub fn starts_with_house_number(value: &str) -> bool {
    value.starts_with(|c: char| c.is_ascii_digit()) && looks_like_address(value)
}

pub fn starts_with_street_type(value: &str) -> bool {
    plain_words(value).split_once(' ').is_some_and(|(first, _)| is_type(first))
}

/// As `14000 Caen` does.
pub fn starts_with_postcode(value: &str) -> bool {
    value.split_once(' ').is_some_and(|(first, rest)| is_postcode_and_town(first, rest.trim_start()))
}

/// An e-mail address, a web page or a site's name.
pub fn is_online_address(value: &str) -> bool {
    let is_domain = |(_, ending): (&str, &str)| {
        (2..=3).contains(&ending.len()) && ending.bytes().all(|byte| byte.is_ascii_lowercase())
    };
    !value.contains(' ')
        && (value.contains('@')
            || value.contains("://")
            || value.starts_with("www.")
            || value.rsplit_once('.').is_some_and(is_domain))
}

/// Whether its digits are those of one French phone number, and no more.
pub fn is_phone(value: &str) -> bool {
    let digits: String = digit_runs(value).collect();
    ["0", "33"]
        .iter()
        .filter_map(|start| digits.strip_prefix(start))
        .any(|rest| rest.len() == DIGITS_OF_A_PHONE - 1)
}

pub fn is_street_type_alone(value: &str) -> bool {
    let plain = plain_words(value);
    plain == "r" || is_type(&plain)
}

/// Whether a line stops in the middle of a street's name, as `12 rue` and `12 avenue du Maréchal de` do.
pub fn is_unfinished_street(line: &str) -> bool {
    let Some((start, last)) = line.rsplit_once(' ') else { return false };
    // `A` is a building more often than a preposition.
    let is_article = (2..=3).contains(&last.len()) && is_link(&last.trim_end_matches('\'').to_lowercase());
    if is_article { looks_like_address(line) } else { is_house_number(start) && is_street_type_alone(last) }
}

pub fn is_postcode(value: &str) -> bool {
    value.len() == 5 && value.bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether a cell holds a house number alone, such as `12`, `12 bis` or `12-14`.
pub fn is_house_number(value: &str) -> bool {
    let rest = value.trim_start_matches(|c: char| c.is_ascii_digit());
    let suffix =
        rest.trim_start_matches(|c: char| c.is_ascii_digit() || " -/".contains(c)).trim_end_matches(',');
    (1..=4).contains(&(value.len() - rest.len()))
        && value.len() <= 10
        && (suffix.is_empty() || is_suffix(suffix))
}

pub fn is_suffix(value: &str) -> bool {
    value.len() == 1 || full_suffix(value).is_some()
}

/// Whether a plain word is more likely an answer on a form, or the start of a street, than the commune of that name.
/// `Aucun`, `Faux`, `Y` and `Chemin` are all communes.
pub fn is_form_word(word: &str) -> bool {
    word.len() == 1 || word == "aucun" || is_yes_or_no(word) || is_type(word)
}

/// In local data, a `Pays` column may hold an area such as the `Pays de Brest`.
pub fn is_local_area(value: &str) -> bool {
    let plain = plain_words(value);
    plain.starts_with("pays ") && !["pays bas", "pays de galles"].contains(&plain.as_str())
}

pub fn is_yes_or_no(value: &str) -> bool {
    is_one_of(value, &["oui", "non", "vrai", "faux", "yes", "no", "true", "false"])
}

fn is_one_of(value: &str, words: &[&str]) -> bool {
    words.iter().any(|word| value.eq_ignore_ascii_case(word))
}

fn is_type(word: &str) -> bool {
    is_street_type(word) || SHORT_STREET_TYPES.contains(&word)
}

fn is_postcode_and_town(first: &str, second: &str) -> bool {
    is_postcode(first) && second.starts_with(char::is_alphabetic)
}

/// Whether any plain word and the next pass `test`.
fn has_two_words(value: &str, test: impl Fn(&str, &str) -> bool) -> bool {
    let plain = plain_words(value);
    plain.split(' ').zip(plain.split(' ').skip(1)).any(|(first, second)| test(first, second))
}
