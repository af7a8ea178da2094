//! What every kind of input gives.

use indexmap::IndexMap;
use serde_json::value::RawValue;

use super::cell::Cell;

/// Its keys in order, and its values as they were written.
pub type Object = IndexMap<String, Box<RawValue>>;

pub struct Row {
    /// Its line, or its row in a workbook.
    pub number: usize,
    /// The address, or as much of the row as can be shown when `fault` says that it holds none.
    pub text: String,
    pub fault: Option<String>,
    pub(super) record: Record,
}

/// All that the row held, for the output to keep.
pub(super) enum Record {
    /// Nothing but its text.
    Line,
    /// One for each column at least.
    Cells(Vec<Cell>),
    Object(Object),
}

impl Row {
    pub fn line(number: usize, text: String) -> Self {
        Self { number, text, fault: None, record: Record::Line }
    }
}
