//! What may be sent to a geocoder.

use std::sync::LazyLock;

use crate::country::france::{Communes, is_street_type};
use crate::country::label::{CODE_POSTAL, NOM_COMMUNE, NOM_VOIE, NUMERO};
use crate::model::FRENCH_COMMUNES;
use crate::parser::Address;

const MAX_QUERY_CHARACTERS: usize = 200;

/// The address's query, unless the service would refuse it, or it could be somebody's name.
pub fn query_of(address: &Address) -> Option<&str> {
    let is_a_place = |(label, value): (&String, &String)| match label.as_str() {
        NOM_VOIE => value.split(' ').any(is_street_type),
        NOM_COMMUNE => is_commune(value),
        NUMERO => true,
        CODE_POSTAL => address.query.contains(value),
        _ => false,
    };
    searchable(&address.query).filter(|_| address.normalized.iter().any(is_a_place))
}

pub fn is_commune(name: &str) -> bool {
    static COMMUNES: LazyLock<Communes> = LazyLock::new(|| Communes::new(FRENCH_COMMUNES));
    COMMUNES.has(name)
}

fn searchable(query: &str) -> Option<&str> {
    (3..=MAX_QUERY_CHARACTERS).contains(&query.chars().count()).then_some(query)
}

/// As much of a raw text as the service would take.
pub fn raw_query(text: &str) -> Option<&str> {
    let text = text.trim_start_matches(|c: char| !c.is_alphanumeric());
    searchable(text.char_indices().nth(MAX_QUERY_CHARACTERS).map_or(text, |(end, _)| &text[..end]).trim_end())
}
