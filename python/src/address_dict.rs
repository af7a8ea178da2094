//! An address as a Python dict, with the keys of the command's JSON. Pickles hold this form.

use std::collections::BTreeMap;

use facteur::{Address, Parse, Span};
use pyo3::prelude::*;

#[derive(PartialEq, FromPyObject, IntoPyObject)]
#[pyo3(from_item_all)]
pub struct AddressDict {
    pub text: String,
    spans: Vec<SpanDict>,
    fields: BTreeMap<String, String>,
    normalized: BTreeMap<String, String>,
    query: String,
    confidence: f32,
    citycode: String,
    country: String,
    abroad: bool,
    #[pyo3(default)]
    pub error: Option<String>,
}

#[derive(Clone, PartialEq, FromPyObject, IntoPyObject)]
#[pyo3(from_item_all)]
struct SpanDict {
    label: String,
    text: String,
    start: usize,
    end: usize,
    byte_start: usize,
    byte_end: usize,
    confidence: f32,
}

impl AddressDict {
    pub fn new(parse: Parse, error: Option<String>) -> Self {
        let Address { spans, fields, normalized, query, confidence, citycode, country, abroad, .. } =
            parse.to_address();
        let text = parse.text().to_owned();
        let spans = spans.into_iter().map(SpanDict::from).collect();
        Self { text, spans, fields, normalized, query, confidence, citycode, country, abroad, error }
    }

    pub fn to_address(&self) -> Address {
        let mut address = Address::default();
        address.spans = self.spans.iter().cloned().map(Span::from).collect();
        address.fields = self.fields.clone();
        address.normalized = self.normalized.clone();
        address.query = self.query.clone();
        address.confidence = self.confidence;
        address.citycode = self.citycode.clone();
        address.country = self.country.clone();
        address.abroad = self.abroad;
        address
    }
}

impl From<Span> for SpanDict {
    fn from(Span { label, text, start, end, byte_start, byte_end, confidence }: Span) -> Self {
        Self { label, text, start, end, byte_start, byte_end, confidence }
    }
}

impl From<SpanDict> for Span {
    fn from(SpanDict { label, text, start, end, byte_start, byte_end, confidence }: SpanDict) -> Self {
        Self { label, text, start, end, byte_start, byte_end, confidence }
    }
}
