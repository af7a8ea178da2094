//! The ways people shorten and mistype a name.

use std::collections::HashMap;

use encoding_rs::WINDOWS_1252;
use rand::RngExt;
use rand::seq::IteratorRandom;

use super::dice::Dice;
use super::odds;
use super::phrases::Weighted;
use crate::country::france::synth::is_saint;
use crate::tagging::plain_words;

pub fn abbreviate(
    text: &str,
    short_forms: &HashMap<String, Weighted<String>>,
    is_street: bool,
    dice: &mut Dice,
) -> String {
    // A street type may hold a dash (`Rond-Point`); elsewhere a dash parts words (`Saint-Malo`).
    let first_word = if is_street { text.find(' ').map_or(text.len(), |space| space + 1) } else { 0 };
    let (street_type, rest) = text.split_at(first_word);
    let mut shortened = String::new();
    for (index, chunk) in std::iter::once(street_type).chain(rest.split_inclusive([' ', '-'])).enumerate() {
        let word = chunk.trim_end_matches([' ', '-']);
        let plain = plain_words(word);
        let chance = match index {
            0 => odds::ABBREVIATE_FIRST_WORD,
            _ if is_saint(&plain) => odds::ABBREVIATE_SAINT,
            _ => odds::ABBREVIATE_OTHER_WORD,
        };
        match short_forms.get(&plain).filter(|_| dice.random_bool(chance)).and_then(|forms| forms.draw(dice))
        {
            Some(short) => {
                let dot = if dice.random_bool(odds::DOT_AFTER_ABBREVIATION) { "." } else { "" };
                shortened.extend([short, dot, &chunk[word.len()..]]);
            }
            None => shortened += chunk,
        }
    }
    shortened
}

pub fn replace_a_space(text: &str, instead: &str, dice: &mut Dice) -> String {
    match text.match_indices(' ').choose(dice) {
        Some((at, _)) => [&text[..at], instead, &text[at + 1..]].concat(),
        None => text.to_owned(),
    }
}

/// Drops, swaps, doubles, replaces or adds one character.
pub fn mistype(text: &str, dice: &mut Dice) -> String {
    let mut characters: Vec<char> = text.chars().collect();
    if characters.len() < 4 {
        return text.to_owned();
    }
    let at = dice.random_range(0..characters.len());
    let letter = dice.random_range('a'..='z');
    match dice.random_range(0..10) {
        0..5 => drop(characters.remove(at)),
        5 | 6 => characters.swap(at, at.saturating_sub(1)),
        7 => characters.insert(at, characters[at]),
        8 => characters[at] = letter,
        _ => characters.insert(at, letter),
    }
    characters.into_iter().collect()
}

/// What accents become in a file read with the wrong encoding.
pub fn damage_accents(text: &str, dice: &mut Dice) -> String {
    let as_windows_1252 =
        |text: &str| WINDOWS_1252.decode_without_bom_handling(text.as_bytes()).0.into_owned();
    match dice.random_range(0..8) {
        0 => text.replace(|c: char| !c.is_ascii(), "?"),
        1 => text.replace(|c: char| !c.is_ascii(), "\u{fffd}"),
        2 => text.bytes().map(char::from).filter(|c| !c.is_control()).collect(),
        3 | 4 => as_windows_1252(&text.to_uppercase()),
        _ => as_windows_1252(text),
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;

    #[test]
    fn a_capital_is_damaged_as_windows_reads_it() {
        let mut dice = Dice::seed_from_u64(0);
        assert!((0..50).any(|_| damage_accents("Église", &mut dice) == "Ã‰glise"));
    }

    #[test]
    fn abbreviating_keeps_the_other_words_and_their_separators() {
        let mut short_forms = HashMap::<String, Weighted<String>>::new();
        short_forms.entry("rond point".into()).or_default().push(1.0, "rpt".into());
        short_forms.entry("saint".into()).or_default().push(1.0, "st".into());
        let mut dice = Dice::seed_from_u64(0);
        let written: Vec<_> =
            (0..50).map(|_| abbreviate("Rond-Point Saint-Éloi", &short_forms, true, &mut dice)).collect();
        assert!(written.iter().any(|street| street == "rpt st-Éloi"));
        assert!(written.iter().all(|street| street.ends_with("-Éloi")));
    }
}
