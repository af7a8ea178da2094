//! Tells a person's name after a street from a street that is named after a person.

use super::lexicon::{is_link, is_street_type, is_title};
use super::normalize::normalize;
use super::short_forms::title;
use crate::country::gazetteer::Gazetteer;
use crate::country::label::NOM_VOIE;

/// In nats. The model tags each word on its own, so one doubt about a name counts against both of its words.
const BEFORE_A_PERSON: f32 = 4.0;

/// What to add to the weight of a reading in which `text` has this label. `next` is the few words after it.
pub fn plausibility(gazetteer: &Gazetteer, label: &str, text: &str, next: &str) -> f32 {
    let is_before_a_person = label == NOM_VOIE
        && is_a_person(gazetteer, normalize(NOM_VOIE, next).split(' '))
        && is_a_whole_street(gazetteer, text);
    if is_before_a_person { BEFORE_A_PERSON } else { 0.0 }
}

/// Whether plain words start with a first name and a surname.
pub fn is_a_person<'a>(gazetteer: &Gazetteer, mut words: impl Iterator<Item = &'a str>) -> bool {
    words.next().is_some_and(|first| is_name_word(first) && gazetteer.is_first_name(first))
        && words.next().is_some_and(is_name_word)
}

/// A type and a name. One first name is no whole name yet: `rue Jean`, before `Pierre Timbaud`.
fn is_a_whole_street(gazetteer: &Gazetteer, text: &str) -> bool {
    let street = normalize(NOM_VOIE, text);
    let mut words = street.split_once(' ').map_or("", |(_, name)| name).split(' ');
    words
        .next_back()
        .is_some_and(|last| is_name_word(last) && (!gazetteer.is_first_name(last) || words.any(is_name_word)))
}

fn is_name_word(word: &str) -> bool {
    // The normal form leaves a title short when it is the last word.
    let word = title(word, "");
    let is_other = is_link(word) || is_title(word) || is_street_type(word) || word.starts_with("saint");
    word.len() > 2 && word.chars().all(char::is_alphabetic) && !is_other
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_whole_street_gains_by_ending_before_a_person() {
        let gains =
            |[street, next]: [&str; 2]| plausibility(Gazetteer::built_in(), NOM_VOIE, street, next) > 0.0;
        assert!([["rue Carnot", "Marie Durand"], ["bd Victor Hugo", "Anne Petit"]].into_iter().all(gains));
        for cut in [
            ["rue", "Marie Durand"],
            ["rue Jean", "Pierre Timbaud"],
            ["av. du Gal", "Paul Morel"],
            ["rue Pierre et", "Marie Curie"],
            ["rue du Parc", "St Jean"],
            ["rue Carnot", "Marie 75015"],
        ] {
            assert!(!gains(cut), "{cut:?}");
        }
    }
}
