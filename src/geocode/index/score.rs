//! How well a candidate matches the text, from 0 to 1.
//!
//! The score is a product of one factor for each part of the address. It is 1 when nothing had to be corrected, stays
//! over the usual cutoff of 0.7 whatever was, and is under it for another street or another town.

use super::reader::Directory;
use crate::country::france::main_words::street_words;
use crate::country::france::names::{Likeness, is_title};
use crate::country::france::places::same_suffix;
use crate::geocode::candidate::Candidate;
use crate::geocode::trust::{TownFit, Wanted};

/// The most that another street or another town can score.
pub const MISMATCH: f64 = 0.65;
/// For a town's centre, when the text asks for more.
pub const TOWN_ONLY: f64 = 0.4;
const INCOMPLETE_STREET: f64 = 0.93;
const MISSPELT_STREET: f64 = 0.9;
const CORRECTED_TOWN: f64 = 0.95;
const OTHER_POSTCODE: f64 = 0.95;
const MISSING_NUMBER: f64 = 0.95;
const OTHER_SUFFIX: f64 = 0.98;
const COMMON_WORD_FREQUENCY: f64 = 1.0 / 20_000.0;

/// `normal_form` is that of the candidate's street.
pub fn street_factor(
    wanted: &Wanted,
    candidate: &Candidate,
    normal_form: &str,
    directory: &Directory,
) -> f64 {
    let asked = wanted.street.unwrap_or_default();
    if asked == normal_form {
        return 1.0;
    }
    let is_real = |typo| is_real_word(directory, wanted, typo);
    let matched = wanted.street_match(candidate).filter(|matched| !matched.typo.is_some_and(is_real));
    match matched.map(|matched| matched.likeness) {
        Some(Likeness::Same) => 1.0,
        Some(Likeness::Incomplete) => INCOMPLETE_STREET,
        Some(Likeness::Misspelt | Likeness::Extended) => MISSPELT_STREET,
        None => MISMATCH * strsim::normalized_levenshtein(asked, normal_form),
    }
}

/// Whether a word of the wanted street is one in its own right, and so no typo of another.
///
/// If it is the whole name, one street with that word is enough: `rue Balard` is not `rue Bayard`. Beside other words
/// that match, it must be common: `rue Prim Levi` is `rue Primo Levi`, though some street is named Prim.
pub fn is_real_word(directory: &Directory, wanted: &Wanted, word: &str) -> bool {
    let is_whole_name =
        street_words(wanted.street.unwrap_or_default()).filter(|word| !is_title(word)).count() == 1;
    let least = if is_whole_name { 0.0 } else { COMMON_WORD_FREQUENCY };
    word.len() > 1 && directory.word_frequency(word) > least
}

/// Of the town and the postcode.
pub fn town_factor(wanted: &Wanted, candidate: &Candidate) -> f64 {
    let name = match wanted.town_fit(candidate).filter(|_| wanted.is_in_department(candidate)) {
        Some(TownFit::Same) => 1.0,
        Some(_) => CORRECTED_TOWN,
        None => return MISMATCH,
    };
    let has_postcode = match wanted.postcode {
        Some(postcode) if !wanted.is_cedex && !candidate.postcode.is_empty() => {
            postcode == candidate.postcode
        }
        Some(_) => wanted.postcode_serves(candidate),
        None => true,
    };
    if has_postcode { name } else { name * OTHER_POSTCODE }
}

pub fn number_factor(wanted: &Wanted, candidate: &Candidate) -> f64 {
    match (wanted.number, candidate.number) {
        (None, _) => 1.0,
        (Some(_), None) => MISSING_NUMBER,
        _ if same_suffix(wanted.suffix.unwrap_or_default(), candidate.suffix) => 1.0,
        _ => OTHER_SUFFIX,
    }
}

/// To three decimals, since more would mean nothing.
pub fn rounded(score: f64) -> f64 {
    (score * 1000.0).round() / 1000.0
}
