//! All that is written of one row.

use crate::envelope::Envelope;
use crate::files::answer::{Answer, RowError};
use crate::files::rows::Row;
use crate::parser::Parse;

pub struct Answered<'a, A> {
    pub row: Row<'a>,
    pub parse: Result<Parse<'a>, &'a RowError>,
    pub answer: A,
}

impl<A: Answer> Answered<'_, A> {
    pub fn envelope(&self) -> Option<Envelope> {
        Some(Envelope::new(self.answer.parse(self.parse.ok()?), self.answer.official_names()))
    }

    pub fn error(&self) -> Option<&RowError> {
        self.parse.err().or(self.answer.error())
    }
}
