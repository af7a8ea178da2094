//! What a command adds to each row after its parse.

use std::io;

use serde::Serialize;

use super::value::Value;
use crate::parser::ParseError;

/// Its JSON is an object, whose members join the row's.
pub trait Answer: Serialize + Send {
    /// Every key that its JSON can have.
    const KEYS: &[&str];
    /// Its columns in a table.
    const COLUMNS: &[&str];
    /// Whether it can be written as GeoJSON.
    const HAS_POINT: bool;

    /// One for each of `COLUMNS`.
    fn cells(&self) -> impl Iterator<Item = Value<'_>>;
    /// For a person, under the parse.
    fn describe(&self, output: &mut Vec<u8>) -> io::Result<()>;
    /// What failed after the parse.
    fn error(&self) -> Option<&RowError>;
    /// Longitude and latitude.
    fn point(&self) -> Option<[f64; 2]>;
}

/// `parse` adds nothing.
#[derive(Serialize)]
pub struct NoAnswer {}

impl Answer for NoAnswer {
    const KEYS: &[&str] = &[];
    const COLUMNS: &[&str] = &[];
    const HAS_POINT: bool = false;

    fn cells(&self) -> impl Iterator<Item = Value<'_>> {
        std::iter::empty()
    }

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
        Self { code: error.code(), message: error.to_string() }
    }
}
