//! Whether two names are those of one town.

use std::cmp::Ordering;

use super::spelling::{is_typo, letters};
use crate::country::france::lexicon::is_town_link;

/// Enough to tell `saint barth` from `saint`.
const LEAST_LETTERS_OF_A_CUT_NAME: usize = 10;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TownMatch {
    /// Whatever their spaces and articles.
    Same,
    Misspelt,
    /// As `Aix` is for `Aix-en-Provence`.
    Shortened,
    /// As `Cannes la Bocca` is for `Cannes`.
    Extended,
}

pub fn compare_towns(asked: &str, found: &str) -> Option<TownMatch> {
    if letters(asked).eq(letters(found)) {
        return Some(TownMatch::Same);
    }
    let [asked_words, found_words] = [asked, found]
        .map(|name| name.split_whitespace().filter(|word| !is_town_link(word)).collect::<Vec<_>>());
    let pairs = asked_words.iter().zip(&found_words);
    if pairs.clone().all(|(a, b)| a == b) && pairs.clone().any(|(word, _)| !word.starts_with("saint")) {
        return Some(match asked_words.len().cmp(&found_words.len()) {
            Ordering::Less => TownMatch::Shortened,
            Ordering::Equal => TownMatch::Same,
            Ordering::Greater => TownMatch::Extended,
        });
    }
    let is_misspelt = is_typo(&asked_words.concat(), &found_words.concat())
        || is_typo(&asked.replace(' ', ""), &found.replace(' ', ""));
    if is_misspelt {
        return Some(TownMatch::Misspelt);
    }
    let is_cut_short = asked.len() >= LEAST_LETTERS_OF_A_CUT_NAME && found.starts_with(asked);
    is_cut_short.then_some(TownMatch::Shortened)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_town_can_be_misspelt_shortened_or_extended() {
        for (asked, found, expected) in [
            ("neuilly s seine", "neuilly sur seine", Some(TownMatch::Same)),
            ("bergerak", "bergerac", Some(TownMatch::Misspelt)),
            ("aix", "aix en provence", Some(TownMatch::Shortened)),
            ("cannes la bocca", "cannes", Some(TownMatch::Extended)),
            ("saint barth", "saint barthelemy", Some(TownMatch::Shortened)),
            ("saint", "saint denis", None),
            ("beaune", "montagny les beaune", None),
        ] {
            assert_eq!(compare_towns(asked, found), expected, "{asked}");
        }
    }
}
