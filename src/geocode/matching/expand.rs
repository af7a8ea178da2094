//! The few normal forms on which two spellings of one address meet.

use super::entry::{ListedAddress, words};
use crate::country::france::lexicon::{is_link, is_title, meanings};
use crate::country::france::places::has_unique_street_names;
use crate::country::gazetteer::Gazetteer;
use crate::country::plain_form;
use crate::geocode::wanted::Wanted;
use crate::parser::Parse;

/// The first is the whole address. The others drop articles, then titles, and have the commune's INSEE code for its
/// postcode and name.
pub fn expand(parse: Parse, gazetteer: &Gazetteer) -> Vec<String> {
    let Some(entry) =
        ListedAddress::new(&Wanted::new(parse, gazetteer), None).filter(|entry| !entry.street.is_empty())
    else {
        let plain = plain_form(parse.text());
        return Vec::from_iter((!plain.is_empty()).then_some(plain));
    };
    let house = entry.house();
    let written_place = words([&entry.postcode, &entry.town]);
    let place = match &entry.communes[..] {
        // A form for each of several communes would make different addresses meet.
        [commune] => {
            // Marseille has streets of one name in several arrondissements.
            let arrondissement = entry.arrondissement.filter(|_| !has_unique_street_names(*commune));
            words([arrondissement.unwrap_or(*commune).as_str(), &entry.former_town])
        }
        [] if entry.is_abroad && !entry.postcode.is_empty() => entry.postcode.to_string(),
        _ => written_place.clone(),
    };

    let name: Vec<_> = entry.street.split(' ').collect();
    let is_last = |index: usize| index + 1 == name.len();
    let street = |is_dropped: fn(&str) -> bool| {
        let kept = name.iter().enumerate().filter(|&(index, word)| is_last(index) || !is_dropped(word));
        let in_full = kept.map(|(index, &word)| match meanings(word) {
            [meaning, ..] if !is_last(index) && (index == 0 || word.len() > 1) => meaning.word,
            _ => word,
        });
        in_full.collect::<Vec<_>>().join(" ")
    };
    let mut forms = vec![words([&house, &entry.street, &written_place])];
    for street in [street(is_link), street(|word| is_link(word) || is_title(word))] {
        forms.push(words([&house, &street, &place]));
    }
    forms.dedup();
    forms
}
