//! What may be sent to a geocoder.

use std::sync::LazyLock;

use crate::address::label::{NOM_COMMUNE, NOM_VOIE};
use crate::address::{Address, Communes, is_street_type};
use crate::model::FRENCH_COMMUNES;

const MAX_QUERY_CHARACTERS: usize = 200;

/// The address's query, unless the service would refuse it, or it could be somebody's name.
pub fn query_of(address: &Address) -> Option<&str> {
    static COMMUNES: LazyLock<Communes> = LazyLock::new(|| Communes::new(FRENCH_COMMUNES));
    let is_a_place = |(label, value): (&String, &String)| match label.as_str() {
        NOM_VOIE => value.split(' ').any(is_street_type),
        NOM_COMMUNE => COMMUNES.has(value),
        _ => true,
    };
    searchable(&address.query).filter(|_| address.normalized.iter().any(is_a_place))
}

fn searchable(query: &str) -> Option<&str> {
    (3..=MAX_QUERY_CHARACTERS).contains(&query.chars().count()).then_some(query)
}

/// As much of a raw text as the service would take.
pub fn raw_query(text: &str) -> Option<&str> {
    let text = text.trim_start_matches(|c: char| !c.is_alphanumeric());
    searchable(text.char_indices().nth(MAX_QUERY_CHARACTERS).map_or(text, |(end, _)| &text[..end]).trim_end())
}
