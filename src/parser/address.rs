//! From tagged words to fields, their normal forms and a geocoder query.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::country::france::normalize;
use crate::country::label::{CEDEX, CODE_POSTAL, NOM_COMMUNE, NOM_VOIE, NUMERO, REP};
use crate::tagging::{Span, Tagged, Token};

/// A parsed address.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Address {
    #[serde(skip)]
    pub tokens: Vec<Token>,
    /// In order, never overlapping.
    pub spans: Vec<Span>,
    /// From label to its text as written. Of two spans with one label, the likelier.
    pub fields: BTreeMap<String, String>,
    /// The same in canonical form: lower case, with no accents or punctuation, and written out.
    pub normalized: BTreeMap<String, String>,
    /// What to send a geocoder.
    pub query: String,
    /// The probability that all of `fields` is right.
    pub confidence: f32,
}

impl From<Tagged> for Address {
    fn from(Tagged { tokens, spans, mut confidence }: Tagged) -> Self {
        let mut likeliest = BTreeMap::<&str, &Span>::new();
        for span in &spans {
            let held = likeliest.entry(&span.label).or_insert(span);
            if span.confidence > held.confidence {
                *held = span;
            }
        }
        let (mut fields, mut normalized) = (BTreeMap::new(), BTreeMap::new());
        for (label, chosen) in likeliest {
            fields.insert(label.to_owned(), chosen.text.clone());
            normalized.insert(label.to_owned(), normalize(label, &chosen.text));
            // Of a label's differing values only one can be right, however sure the model is of each.
            let others = spans.iter().filter(|span| span.label == label && span.text != chosen.text);
            let rivals = others.filter(|span| normalize(label, &span.text) != normalized[label]);
            let rivalry: f32 = rivals.map(|span| span.confidence).sum();
            confidence *= chosen.confidence / (chosen.confidence + rivalry).max(f32::MIN_POSITIVE);
        }
        Self { tokens, spans, fields, query: query(&normalized), normalized, confidence }
    }
}

fn query(normalized: &BTreeMap<String, String>) -> String {
    // With a cedex, the postcode is a sorting office's, which geocoders do not know.
    let is_wanted = |label: &&str| *label != CODE_POSTAL || !normalized.contains_key(CEDEX);
    let mut query = String::new();
    for label in [NUMERO, REP, NOM_VOIE, CODE_POSTAL, NOM_COMMUNE].into_iter().filter(is_wanted) {
        let Some(value) = normalized.get(label) else { continue };
        // The BAN writes `12bis`, and geocoders score by likeness to it.
        let is_glued = query.is_empty() || (label == REP && value.starts_with(char::is_alphabetic));
        query.extend([if is_glued { "" } else { " " }, value]);
    }
    query
}

#[cfg(test)]
mod tests {
    use super::*;

    fn address(spans: &[(&str, &str, f32)]) -> Address {
        let span = |&(label, text, confidence): &(&str, &str, f32)| Span {
            label: label.into(),
            text: text.into(),
            start: 0,
            end: 0,
            byte_start: 0,
            byte_end: 0,
            confidence,
        };
        Tagged { tokens: Vec::new(), spans: spans.iter().map(span).collect(), confidence: 0.5 }.into()
    }

    #[test]
    fn of_two_spans_the_likelier_is_the_field_and_confidence_falls() {
        let address = address(&[(NOM_COMMUNE, "Brest", 0.25), (NOM_COMMUNE, "Caen", 0.75)]);
        assert_eq!(address.fields[NOM_COMMUNE], "Caen");
        assert_eq!(address.confidence, 0.5 * 0.75);
    }

    #[test]
    fn a_repeated_value_costs_no_confidence() {
        assert_eq!(
            address(&[
                (crate::country::label::BP, "BP 12", 1.0),
                (crate::country::label::BP, "B.P. 12", 1.0)
            ])
            .confidence,
            0.5
        );
    }

    #[test]
    fn the_query_is_in_postal_order_whatever_the_texts() {
        let spans = [
            (NOM_COMMUNE, "Tournon", 1.0),
            (CODE_POSTAL, "7300", 1.0),
            (NOM_VOIE, "BD Haut", 1.0),
            (NUMERO, "4", 1.0),
            (REP, "Bis", 1.0),
        ];
        assert_eq!(address(&spans).query, "4bis boulevard haut 07300 tournon");
    }

    #[test]
    fn the_query_has_no_cedex_code_or_box() {
        let spans = [
            (crate::country::label::BP, "BP 4", 1.0),
            (CODE_POSTAL, "14076", 1.0),
            (NOM_COMMUNE, "Caen", 1.0),
            (CEDEX, "Cedex 5", 1.0),
        ];
        assert_eq!(address(&spans).query, "caen");
    }
}
