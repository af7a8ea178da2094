//! Parses a whole table, with the command's own column detection and cell rules.

use std::fmt::Display;

use arrow_array::RecordBatch;
use facteur::Parse;
use facteur::geocode::IndexError;
use facteur::internal::Backend;
use facteur::internal::tables::{self, Answer, FileError, Frame, ReadOptions, ResultOptions, RowError};
use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::column::import_table;
use crate::error::index_error;
use crate::rows::known_country;
use crate::table::Table;
use crate::threads::Threads;

/// The keyword arguments of `parse_table` and `geocode_table`.
#[derive(Default)]
pub struct TableOptions<'a, 'py> {
    pub columns: Option<&'a Bound<'py, PyAny>>,
    pub country: Option<&'a str>,
    pub prefix: &'a str,
    pub normalized: bool,
    pub postal_lines: bool,
}

/// The table's columns, then the results, with what `answer` adds to each row's parse.
pub fn answer_table<A: Answer>(
    table: &Bound<PyAny>,
    options: TableOptions,
    parser: &dyn Backend,
    threads: Threads,
    answer: impl Fn(tables::Row, Result<Parse, &RowError>) -> Result<A, IndexError> + Sync,
) -> PyResult<Table> {
    OpenTable::new(table, options, parser, threads)?.answer(answer)
}

/// A table whose address was found, cut into chunks.
pub struct OpenTable<'a, 'py, A> {
    table: &'a Bound<'py, PyAny>,
    frame: Frame<A>,
    /// Each with the number of rows before it. There is always at least one.
    chunks: Vec<(RecordBatch, usize)>,
    parser: &'a dyn Backend,
    threads: Threads,
}

impl<'a, 'py, A: Answer> OpenTable<'a, 'py, A> {
    pub fn new(
        table: &'a Bound<'py, PyAny>,
        options: TableOptions,
        parser: &'a dyn Backend,
        threads: Threads,
    ) -> PyResult<Self> {
        let reading = ReadOptions {
            columns: options.columns.map(column_arguments).transpose()?.unwrap_or_default(),
            country: options.country.map(known_country).transpose()?,
            has_points: !A::HAS_PARSE,
            ..ReadOptions::default()
        };
        let results = ResultOptions {
            prefix: options.prefix.into(),
            with_normalized: options.normalized,
            with_postal_lines: options.postal_lines,
        };
        let (schema, batches) = import_table(table)?;
        let frame =
            Frame::open(schema.clone(), &batches, &reading, &results, parser.labels()).map_err(refusal)?;

        let chunk_rows = threads.chunk_rows(batches.iter().map(RecordBatch::num_rows).sum());
        let mut chunks = Vec::new();
        let mut rows_before = 0;
        for batch in &batches {
            let chunk =
                |start| (batch.slice(start, chunk_rows.min(batch.num_rows() - start)), rows_before + start);
            chunks.extend((0..batch.num_rows()).step_by(chunk_rows).map(chunk));
            rows_before += batch.num_rows();
        }
        if chunks.is_empty() {
            chunks.push((RecordBatch::new_empty(schema), 0));
        }
        Ok(Self { table, frame, chunks, parser, threads })
    }

    pub fn answer(
        &self,
        answer: impl Fn(tables::Row, Result<Parse, &RowError>) -> Result<A, IndexError> + Sync,
    ) -> PyResult<Table> {
        let Self { table, frame, chunks, parser, threads } = self;
        let answer_chunk = |(chunk, rows_before): &(RecordBatch, usize)| {
            frame.answer(chunk, *rows_before, *parser, &answer).map_err(|error| failure(error.downcast()))
        };
        let answered = table.py().detach(|| threads.map(chunks.iter(), answer_chunk))?;
        Ok(Table::new(table, answered)?.with_address_columns(frame.address_columns()))
    }

    /// `work` gets each row on any thread, and `collect` its results, in order.
    pub fn each<Done>(
        &self,
        work: impl Fn(tables::Row, Result<Parse, &RowError>) -> Result<Done, IndexError> + Sync,
        mut collect: impl FnMut(Done) + Send,
    ) -> PyResult<()> {
        let Self { table, frame, chunks, parser, threads } = self;
        let map_chunk = |(chunk, rows_before): &(RecordBatch, usize)| {
            frame.map(chunk, *rows_before, *parser, &work).map_err(|error| failure(error.downcast()))
        };
        table
            .py()
            .detach(|| threads.each(chunks.iter(), map_chunk, |done| done.into_iter().for_each(&mut collect)))
    }
}

/// From an index's error, or any other.
fn failure(error: Result<IndexError, impl Display>) -> PyErr {
    error.map_or_else(|other| PyRuntimeError::new_err(format!("{other:#}")), index_error)
}

/// From one name, a list of what `--column` takes, or a dict from roles to names.
fn column_arguments(columns: &Bound<PyAny>) -> PyResult<Vec<String>> {
    let names = |names: &Bound<PyAny>| names.extract().map(|name| vec![name]).or_else(|_| names.extract());
    let Ok(roles) = columns.cast::<PyDict>() else { return names(columns) };
    let mut arguments = Vec::new();
    for (role, own) in roles {
        arguments.extend(names(&own)?.iter().map(|name: &String| format!("{role}={name}")));
    }
    Ok(arguments)
}

fn refusal(error: FileError) -> PyErr {
    PyValueError::new_err(match error {
        FileError::CloseCall(call) => {
            let choices: String =
                call.choices.iter().map(|values| format!("\n  columns={values:?}")).collect();
            format!("cannot use the table: {call}. Choose one of:{choices}")
        }
        other => {
            format!("cannot use the table: {other}. In Python, the values of --column go in columns=[...]")
        }
    })
}
