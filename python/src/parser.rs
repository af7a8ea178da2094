//! The `Parser` class, which runs the library without the GIL.

use std::cell::RefCell;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use facteur::internal::Backend;
use facteur::internal::tables::{NoAnswer, ResultColumns, ResultOptions};
use facteur::{Device, Model, ModelError, Parse, Parses};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyString, PyType};

use crate::address::Address;
use crate::column::{Column, Value};
use crate::error::{ParseError, device_error, model_error};
use crate::frame::{TableOptions, answer_table};
use crate::rows::{Chunk, Outcome, Row};
use crate::table::Table;
use crate::threads::Threads;

const MAX_THREADS: usize = 1024;

thread_local! {
    /// Its buffers serve for one chunk after another.
    static PARSES: RefCell<Parses> = RefCell::default();
}

/// An address parser. Any number of threads can share one.
///
/// `model` is "small", "base" or a model directory. `device` is "cpu", "auto", "cuda" or "cuda:N".
/// `threads` is how many a call on many texts uses: by default, one for each core.
#[pyclass(frozen, module = "facteur")]
pub struct Parser {
    pub parser: facteur::Parser,
    /// The arguments as they were given. A pickle holds them, and not the weights.
    model: PathBuf,
    device: String,
    threads: Option<usize>,
}

#[pymethods]
impl Parser {
    #[new]
    #[pyo3(
        signature = (model = "small".into(), device = "cpu", threads = None),
        text_signature = "(model='small', device='cpu', threads=None)"
    )]
    pub fn new(model: PathBuf, device: &str, threads: Option<isize>) -> PyResult<Self> {
        let chosen =
            device.parse().map_err(|hint| PyValueError::new_err(format!("unknown device; {hint}")))?;
        if threads.is_some_and(|threads| !(1..=MAX_THREADS as isize).contains(&threads)) {
            return Err(PyValueError::new_err(format!("threads must be from 1 to {MAX_THREADS}")));
        }
        let parser = Self::load(&model, chosen).map_err(|error| model_error(&error))?;
        Ok(Self { device: device.to_owned(), threads: threads.map(isize::unsigned_abs), ..parser })
    }

    /// Parses one address. Raises `ParseError` if the text is refused.
    #[pyo3(signature = (text, *, country = None))]
    pub fn parse(&self, text: &Bound<PyString>, country: Option<&str>) -> PyResult<Address> {
        let row = Row::of_arguments(Value::of_string(text), country, "", "")?;
        text.py().detach(|| self.map_row(&row, |chunk, _| Ok(Address::of_first(chunk))))
    }

    /// Parses texts, in order. A missing text gives `None`, and a refused one an address with an `error`.
    #[pyo3(signature = (texts, *, country = None))]
    pub fn parse_many(
        &self,
        texts: &Bound<PyAny>,
        country: Option<&Bound<PyAny>>,
    ) -> PyResult<Vec<Option<Address>>> {
        let chunks = self.map_column(texts, country, |chunk| Ok(Address::of_each(chunk)))?;
        Ok(chunks.into_iter().flatten().collect())
    }

    /// Parses a column of texts into an Arrow table, with a column for each label.
    #[pyo3(signature = (column, *, country = None, normalized = false))]
    pub fn parse_arrow(
        &self,
        column: &Bound<PyAny>,
        country: Option<&Bound<PyAny>>,
        normalized: bool,
    ) -> PyResult<Table> {
        let options = ResultOptions { with_normalized: normalized, ..ResultOptions::default() };
        let results = ResultColumns::new::<NoAnswer>(self.labels(), &options);
        Table::new(
            column,
            self.map_column(column, country, |chunk| chunk.to_batch::<NoAnswer>(&results, &[]))?,
        )
    }

    /// Finds a table's address as the command does, and gives its columns followed by those of `parse_arrow`.
    #[pyo3(signature = (frame, *, columns = None, country = None, prefix = "", normalized = false, postal_lines = false))]
    pub fn parse_table<'py>(
        &self,
        frame: &Bound<'py, PyAny>,
        columns: Option<&Bound<'py, PyAny>>,
        country: Option<&str>,
        prefix: &str,
        normalized: bool,
        postal_lines: bool,
    ) -> PyResult<Table> {
        let options = TableOptions { columns, country, prefix, normalized, postal_lines };
        answer_table(frame, options, &self.parser, self.thread_settings(), |_, _| Ok(NoAnswer {}))
    }

    /// The model's name.
    #[getter]
    fn model(&self) -> &str {
        &self.parser.info().name
    }

    /// What it runs on, such as "cpu (avx2)".
    #[getter]
    fn device(&self) -> &str {
        &self.parser.info().device
    }

    #[getter]
    fn threads(&self) -> usize {
        self.thread_settings().count()
    }

    /// The model's labels, in the order of a table's columns.
    #[getter]
    pub fn labels(&self) -> &[String] {
        &self.parser.info().labels
    }

    fn __repr__(&self) -> String {
        format!("<facteur.Parser {} on {}>", self.model(), self.device())
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> (Bound<'py, PyType>, (&OsStr, &str, Option<usize>)) {
        (py.get_type::<Self>(), (self.model.as_os_str(), &self.device, self.threads))
    }
}

impl Parser {
    /// The parser behind the module's functions, loaded at its first use.
    pub fn small() -> PyResult<&'static Self> {
        static SMALL: LazyLock<Result<Parser, ModelError>> =
            LazyLock::new(|| Parser::load("small".as_ref(), Device::Cpu));
        SMALL.as_ref().map_err(model_error)
    }

    /// Call it with the GIL held. No thread can then fork, and leave its child waiting on a half-made static.
    fn load(model: &Path, device: Device) -> Result<Self, ModelError> {
        let parser = facteur::Parser::on_device(&Model::load(model)?, device, None)?;
        Ok(Self { parser, model: model.into(), device: "cpu".to_owned(), threads: None })
    }

    /// Parses one row, and has `convert` read the result. A refused text is an error.
    pub fn map_row<T>(&self, row: &Row, convert: impl FnOnce(&Chunk, Parse) -> PyResult<T>) -> PyResult<T> {
        self.map_chunk(std::slice::from_ref(row), |chunk| match chunk.outcome(0) {
            Outcome::Parsed(parse) => convert(chunk, parse),
            Outcome::Refused(error) => Err(ParseError::new_err(error)),
            Outcome::Missing => Err(ParseError::new_err("the text is missing")),
        })
    }

    /// Parses a column without the GIL, and has `convert` read each chunk of results. There is always at least one.
    pub fn map_column<T: Send>(
        &self,
        texts: &Bound<PyAny>,
        country: Option<&Bound<PyAny>>,
        convert: impl Fn(&Chunk) -> PyResult<T> + Sync,
    ) -> PyResult<Vec<T>> {
        let column = Column::read(texts)?;
        let rows = Row::all(&column, country)?;
        let threads = self.thread_settings();
        texts.py().detach(|| {
            if rows.is_empty() {
                return Ok(vec![self.map_chunk(&[], &convert)?]);
            }
            threads.map(rows.chunks(threads.chunk_rows(rows.len())), |rows| self.map_chunk(rows, &convert))
        })
    }

    pub fn thread_settings(&self) -> Threads {
        Threads { wanted: self.threads, least_chunk_rows: self.parser.batch_texts() }
    }

    fn map_chunk<T>(&self, rows: &[Row], convert: impl FnOnce(&Chunk) -> PyResult<T>) -> PyResult<T> {
        PARSES.with_borrow_mut(|parses| {
            self.parser.parse_into(rows.iter().map(Row::input), parses).map_err(device_error)?;
            convert(&Chunk { rows, parses })
        })
    }
}
