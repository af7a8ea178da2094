//! One run over a file: `open` sets it up, `pass` parses its rows on all threads, and `write` writes them in order.

mod open;
mod pass;
mod settings;
mod write;

use std::marker::PhantomData;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

pub use self::settings::{JobSettings, OnProgress};
use super::answer::{Answer, RowError};
use super::read::Reader;
use super::rows::Row;
use super::write::{Destination, Renderer};
use crate::country::gazetteer::Gazetteer;
use crate::parser::{Backend, Parse};

/// An input, a parser and an output, to which `A` is added for each row.
pub struct FileJob<A> {
    reader: Reader,
    backend: Box<dyn Backend>,
    renderer: Renderer,
    output_path: Option<PathBuf>,
    /// Until it is written.
    destination: Mutex<Option<Destination>>,
    threads: usize,
    /// How many rows a chunk may have, however many the parser would like.
    chunk_rows: RangeInclusive<usize>,
    progress: Option<fn() -> OnProgress>,
    answers: PhantomData<fn(A)>,
}

pub struct Counts {
    pub rows: usize,
    pub failed_rows: usize,
    /// What the user should know, of what showed only during the pass.
    pub remarks: Vec<String>,
}

/// Each row of a chunk with its parse.
type Parsed<'a, 'b> = &'b mut dyn Iterator<Item = (Row<'a>, Result<Parse<'a>, &'a RowError>)>;

impl<A: Answer> FileJob<A> {
    /// That of the chosen model. A server does not share its own, so the built-in one stands in for it.
    pub fn gazetteer(&self) -> &Gazetteer {
        self.backend.local().map_or(Gazetteer::built_in(), |parser| parser.gazetteer())
    }

    pub fn input_name(&self) -> &str {
        self.reader.name()
    }

    /// What the user should know of how the input is read.
    pub fn remarks(&self) -> &[String] {
        &self.reader.remarks
    }

    /// Whether the run is more than a question at a terminal, or a step in a pipe.
    pub fn is_batch(&self) -> bool {
        self.reader.is_table() || self.output_path.is_some()
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
