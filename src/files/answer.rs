//! What a command adds to each row after its parse.

use std::io;

use serde::Serialize;

use super::value::{ColumnType, Value};
use crate::envelope::OfficialNames;
use crate::parser::{Parse, ParseError};

/// Its JSON is an object, whose members join the row's.
pub trait Answer: Serialize + Send + Sized + 'static {
    /// Every key that its JSON can have.
    const KEYS: &[&str];
    /// Its columns in any table, which come before the parse's.
    const COLUMNS: &[AnswerColumn<Self>];
    /// Whether it can be written as GeoJSON or GeoParquet.
    const HAS_POINT: bool;
    /// Whether the row's parse is written too.
    const HAS_PARSE: bool = true;

    /// For a person, under the parse.
    fn describe(&self, output: &mut Vec<u8>) -> io::Result<()>;
    /// The parse to write with it, which it may have corrected.
    fn parse<'a>(&'a self, original: Parse<'a>) -> Parse<'a> {
        original
    }
    /// What a base calls its address, if that was found and trusted.
    fn official_names(&self) -> Option<OfficialNames<'_>> {
        None
    }
    /// What failed after the parse.
    fn error(&self) -> Option<&RowError>;
    /// Longitude and latitude, if it belongs on a map.
    fn point(&self) -> Option<[f64; 2]>;
}

/// One column of an answer.
pub struct AnswerColumn<A> {
    pub name: &'static str,
    pub kind: ColumnType,
    /// `None` is an empty cell.
    pub value: fn(&A) -> Option<Value<'_>>,
}

impl<A> AnswerColumn<A> {
    pub const fn new(name: &'static str, kind: ColumnType, value: fn(&A) -> Option<Value<'_>>) -> Self {
        Self { name, kind, value }
    }
}

/// `parse` adds nothing.
#[derive(Serialize)]
pub struct NoAnswer {}

impl Answer for NoAnswer {
    const KEYS: &[&str] = &[];
    const COLUMNS: &[AnswerColumn<Self>] = &[];
    const HAS_POINT: bool = false;

    fn describe(&self, _: &mut Vec<u8>) -> io::Result<()> {
        Ok(())
    }

    fn error(&self) -> Option<&RowError> {
        None
    }

    fn point(&self) -> Option<[f64; 2]> {
        None
    }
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

impl From<&ParseError> for RowError {
    fn from(error: &ParseError) -> Self {
        const INTERNAL: i32 = 13;
        let message = error.to_string();
        if error.is_bad_input() { Self::invalid(message) } else { Self { code: INTERNAL, message } }
    }
}
