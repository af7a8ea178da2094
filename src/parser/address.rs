//! A parsed address that owns its strings.

use std::collections::BTreeMap;

use serde::Serialize;

/// A parsed address.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Address {
    #[serde(skip)]
    pub tokens: Vec<Token>,
    /// In order, never overlapping.
    pub spans: Vec<Span>,
    /// From label to its text as written. Of two spans with one label, the likelier; those of a label
    /// that may repeat, such as `batiment`, are joined with commas.
    pub fields: BTreeMap<String, String>,
    /// The same in canonical form: lower case, with no accents or punctuation, and written out.
    pub normalized: BTreeMap<String, String>,
    /// What to send a geocoder.
    pub query: String,
    /// The probability that the fields are right, leaving aside those that may repeat.
    pub confidence: f32,
    /// The commune's INSEE code, where the town and postcode settle it; else empty.
    pub citycode: String,
    /// ISO 3166 alpha-2, in capitals; empty if unknown.
    pub country: String,
    /// Whether it is outside France, even if its country is unknown.
    pub abroad: bool,
}

/// A word, number or punctuation mark, with its tag.
#[derive(Debug, Clone, PartialEq)]
pub struct Token {
    /// `B-label`, `I-label` or `O`.
    pub tag: String,
    /// In code points of the text.
    pub start: usize,
    pub end: usize,
}

/// A labelled part of the text.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Span {
    pub label: String,
    pub text: String,
    /// In code points of the text.
    pub start: usize,
    pub end: usize,
    /// In bytes of the text.
    pub byte_start: usize,
    pub byte_end: usize,
    /// The share, by weight, of the likely readings that give exactly these words this label.
    pub confidence: f32,
}
