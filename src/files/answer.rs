//! What is appended to each row: a parse, or why there is none.

use std::io::{self, Write};

use serde::Serialize;

use super::cell::Cell;
use crate::parser::Address;

/// Its JSON is an object, whose keys join the row's.
pub trait Answer: Serialize {
    /// Every key that its JSON can have.
    const KEYS: &[&str];

    fn columns(labels: &[String]) -> Vec<String>;
    /// One for each column.
    fn cells(&self, labels: &[String]) -> Vec<Cell>;
    /// For a person, under the row's text.
    fn describe(&self, output: &mut Vec<u8>) -> io::Result<()>;
    fn has_failed(&self) -> bool;
}

/// The same shape as over gRPC.
#[derive(Debug, Clone, Serialize)]
pub struct RowError {
    pub code: i32,
    pub message: String,
}

impl RowError {
    pub fn invalid(message: String) -> Self {
        const INVALID_ARGUMENT: i32 = 3;
        Self { code: INVALID_ARGUMENT, message }
    }
}

/// It has both when something failed after the parse.
#[derive(Serialize)]
pub struct Parsed {
    #[serde(flatten)]
    pub address: Option<Address>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<RowError>,
}

impl From<Result<Address, RowError>> for Parsed {
    fn from(result: Result<Address, RowError>) -> Self {
        Self { error: result.as_ref().err().cloned(), address: result.ok() }
    }
}

impl Answer for Parsed {
    const KEYS: &[&str] = &["spans", "fields", "normalized", "query", "confidence", "error"];

    fn columns(labels: &[String]) -> Vec<String> {
        labels.iter().cloned().chain(["query", "confidence", "error"].map(String::from)).collect()
    }

    fn cells(&self, labels: &[String]) -> Vec<Cell> {
        let (address, text) =
            (self.address.as_ref(), |text: Option<&String>| text.cloned().map_or(Cell::Empty, Cell::Text));
        let fields = labels.iter().map(|label| text(address.and_then(|address| address.fields.get(label))));
        let confidence = address.map_or(Cell::Empty, |address| Cell::share(address.confidence.into()));
        let error = text(self.error.as_ref().map(|error| &error.message));
        fields.chain([text(address.map(|address| &address.query)), confidence, error]).collect()
    }

    fn describe(&self, output: &mut Vec<u8>) -> io::Result<()> {
        if let Some(Address { spans, query, confidence, .. }) = &self.address {
            let spans =
                spans.iter().map(|span| (span.label.as_str(), printable(&span.text), span.confidence));
            let rows: Vec<_> = spans.chain([("query", printable(query), *confidence)]).collect();
            let width = rows.iter().map(|(_, value, _)| value.chars().count()).max().unwrap_or(0);
            for (label, value, confidence) in rows {
                writeln!(output, "  {label:16}{value:width$}  {confidence:.2}")?;
            }
        }
        self.error.iter().try_for_each(|error| writeln!(output, "  error: {}", printable(&error.message)))
    }

    fn has_failed(&self) -> bool {
        self.error.is_some()
    }
}

/// Escapes control characters, which a terminal would obey.
pub fn printable(text: &str) -> String {
    text.chars()
        .map(|c| if c.is_control() { c.escape_default().to_string() } else { c.to_string() })
        .collect()
}
