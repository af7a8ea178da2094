//! A parsed address that owns its strings.

use std::collections::BTreeMap;
use std::fmt::Display;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::country::Country;
use crate::country::france::Citycode;

/// A parsed address. With serde, it has the form of the command's JSON.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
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
    /// The commune's INSEE code, where the town and postcode settle it.
    #[serde(serialize_with = "code_or_empty", deserialize_with = "read_citycode")]
    pub citycode: Option<Citycode>,
    /// `None` if the text does not say, or if it is none of [`Country::all`].
    #[serde(serialize_with = "code_or_empty", deserialize_with = "read_country")]
    pub country: Option<Country>,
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
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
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

/// JSON has `""` for an unknown code, as protobuf has.
fn code_or_empty<S: Serializer>(code: &Option<impl Display>, serializer: S) -> Result<S::Ok, S::Error> {
    match code {
        Some(code) => serializer.collect_str(code),
        None => serializer.serialize_str(""),
    }
}

fn read_citycode<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Citycode>, D::Error> {
    String::deserialize(deserializer).map(|code| Citycode::new(&code))
}

fn read_country<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Country>, D::Error> {
    String::deserialize(deserializer).map(|code| Country::from_code(&code))
}
