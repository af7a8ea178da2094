//! Lets the base say which words are a street's name.
//!
//! The parser stops at what looks like a hamlet, a building or a remark. In `Route de Borgo Village` and
//! `Rue du Courbaril Voie 4`, that is more of the name. And what it takes for a building, such as
//! `Résidence des Pins`, is sometimes a street of the base.

use super::error::IndexError;
use super::keys::street_key;
use super::reader::Directory;
use crate::country::france::normalize;
use crate::country::label::{BATIMENT, CEDEX, CODE_POSTAL, NOM_COMMUNE, NOM_VOIE, NUMERO};
use crate::geocode::trust::Wanted;

const MAX_ADDED_WORDS: usize = 6;

/// The normal form of a street of `towns` that the text spells out exactly, and that the parser did not label whole.
pub fn street_in_base<'a>(
    directory: &Directory<'a>,
    wanted: &Wanted,
    towns: &[u32],
) -> Result<Option<&'a str>, IndexError> {
    let Some(parsed) = wanted.street else {
        let Some(building) = wanted.parse.field(BATIMENT) else { return Ok(None) };
        return find(directory, towns, &normalize(NOM_VOIE, building.text));
    };
    let Some(line) = street_and_what_follows(wanted) else { return Ok(None) };
    let Some(added) = line.strip_prefix(parsed) else { return Ok(None) };
    let word_ends = added.match_indices(' ').map(|(end, _)| end).chain([added.len()]).filter(|&end| end > 0);
    let mut longest = None;
    for end in word_ends.take(MAX_ADDED_WORDS) {
        longest = find(directory, towns, &line[..parsed.len() + end])?.or(longest);
    }
    Ok(longest)
}

fn find<'a>(directory: &Directory<'a>, towns: &[u32], name: &str) -> Result<Option<&'a str>, IndexError> {
    let key = street_key(name);
    for &town in towns {
        let streets = directory.streets(town)?;
        let mut names = streets.with_key(key).map(|number| streets.get(number).normal_form);
        if let Some(found) = names.find(|&found| found == name) {
            return Ok(Some(found));
        }
    }
    Ok(None)
}

/// In normal form, up to the next part of the address. `None` if no word follows the street.
fn street_and_what_follows(wanted: &Wanted) -> Option<String> {
    let text = wanted.parse.text();
    let mut spans = wanted.parse.spans();
    let street = spans.find(|span| span.label == NOM_VOIE)?;
    let next = spans.find(|span| matches!(span.label, NUMERO | NOM_VOIE | CODE_POSTAL | NOM_COMMUNE | CEDEX));
    let end = next.map_or(text.len(), |span| span.byte_start);
    let has_more = text.get(street.byte_end..end)?.contains(char::is_alphanumeric);
    has_more.then(|| normalize(NOM_VOIE, &text[street.byte_start..end]))
}
