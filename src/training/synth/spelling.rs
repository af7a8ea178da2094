//! The ways people shorten and mistype a name.

use std::collections::HashMap;

use rand::RngExt;
use rand::seq::IteratorRandom;

use super::phrases::Weighted;
use super::{Dice, odds};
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
        let chance = match plain.as_str() {
            _ if index == 0 => odds::ABBREVIATE_FIRST_WORD,
            "saint" | "sainte" => odds::ABBREVIATE_SAINT,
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

/// `de la Gare` becomes `Gare`.
pub fn drop_article(name: &str) -> &str {
    let articles = ["de la ", "de l'", "de l ", "des ", "du ", "de ", "d'", "d "];
    let opens =
        |article: &&str| name.get(..article.len()).is_some_and(|start| start.eq_ignore_ascii_case(article));
    articles.into_iter().find(opens).map_or(name, |article| &name[article.len()..])
}

/// `Boulogne-Billancourt` becomes `Boulogne`, and `Saint-Maur-des-Fossés` becomes `Saint-Maur`.
pub fn shorten_town(name: &str) -> &str {
    let mut start = 0;
    for chunk in name.split_inclusive([' ', '-']) {
        let word = chunk.trim_end_matches([' ', '-']);
        if word.len() > 2 && !["les", "saint", "sainte", "ste"].contains(&plain_words(word).as_str()) {
            return &name[..start + word.len()];
        }
        start += chunk.len();
    }
    name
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
    match dice.random_range(0..4) {
        0 => text.replace(|c: char| !c.is_ascii(), "?"),
        1 => text.replace(|c: char| !c.is_ascii(), "\u{fffd}"),
        _ => text.bytes().map(char::from).filter(|c| !c.is_control()).collect(),
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;

    #[test]
    fn a_shortened_town_keeps_its_first_telling_word() {
        let names = ["Aix-en-Provence", "Saint-Maur-des-Fossés", "Le Puy-en-Velay", "Eu"];
        assert_eq!(names.map(shorten_town), ["Aix", "Saint-Maur", "Le Puy", "Eu"]);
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
