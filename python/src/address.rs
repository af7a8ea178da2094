//! The `Address` and `Span` classes.

use std::sync::Arc;

use facteur::internal::tables::Envelope;
use facteur::{Citycode, Country, Field, Parse, Parses, SpanRef};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{IntoPyDict, PyDict, PyString, PyTuple, PyType};
use serde::Deserialize;
use serde_json::json;

use crate::rows::{Chunk, Outcome};

/// A parsed address. It cannot be changed: its dicts and lists are new at each access.
// It reads its batch in place, so that only what the caller looks at becomes Python objects.
#[pyclass(frozen, module = "facteur")]
pub struct Address {
    parses: Arc<Parses>,
    /// Of a result that is no error.
    index: usize,
    /// Why the text was refused, in which case the rest is empty. `None` if it was parsed.
    #[pyo3(get)]
    error: Option<String>,
}

/// What `Address::to_json` writes.
#[derive(Deserialize)]
struct AddressJson {
    text: String,
    #[serde(flatten)]
    address: facteur::Address,
    error: Option<String>,
}

impl Address {
    /// The chunk's first row must have been parsed.
    pub fn of_first(chunk: &Chunk) -> Self {
        Self::of_batch(chunk.parses)
    }

    /// The first of `parses`, which must be no error.
    pub fn of_batch(parses: &Parses) -> Self {
        Self { parses: Arc::new(parses.clone()), index: 0, error: None }
    }

    pub fn of_each(chunk: &Chunk) -> Vec<Option<Self>> {
        let parses = Arc::new(chunk.parses.clone());
        let address = |(index, outcome)| match outcome {
            Outcome::Parsed(_) => Some(Self { parses: parses.clone(), index, error: None }),
            Outcome::Refused(error) => {
                Some(Self::alone(chunk.rows[index].input().text, &Default::default(), Some(error)))
            }
            Outcome::Missing => None,
        };
        chunk.outcomes().enumerate().map(address).collect()
    }

    fn alone(text: &str, address: &facteur::Address, error: Option<String>) -> Self {
        let mut parses = Parses::default();
        parses.push(text, address);
        Self { parses: Arc::new(parses), index: 0, error }
    }

    fn parse(&self) -> Parse<'_> {
        self.parses.get(self.index).expect("an address is only made of a result that is no error")
    }

    fn to_json(&self) -> String {
        let mut json = format!(r#"{{"text":{},"#, json!(self.text())).into_bytes();
        self.parse().write_json_members(&mut json);
        format!(r#"{},"error":{}}}"#, String::from_utf8_lossy(&json), json!(self.error))
    }
}

#[pymethods]
impl Address {
    /// The text that was parsed.
    #[getter]
    fn text(&self) -> &str {
        self.parse().text()
    }

    /// The labelled parts of the text, in order.
    #[getter]
    fn spans(&self) -> Vec<Span> {
        let span = |SpanRef { label, text, start, end, confidence, .. }| {
            Span::new(label.into(), text.into(), start, end, confidence)
        };
        self.parse().spans().map(span).collect()
    }

    /// From each label that was found to its text, as written.
    #[getter]
    fn fields<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        self.parse().fields().map(|Field { label, text, .. }| (label, text)).into_py_dict(py)
    }

    /// The same in canonical form: lower case, with no accents or punctuation, and written out.
    #[getter]
    fn normalized<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        self.parse().fields().map(|Field { label, normalized, .. }| (label, normalized)).into_py_dict(py)
    }

    /// The lines of its envelope that are not empty.
    #[getter]
    fn postal_lines(&self) -> Vec<String> {
        Envelope::new(self.parse(), None).filled_lines().into_iter().map(str::to_owned).collect()
    }

    /// What is amiss with those lines: "too_long", "words_left_out" or "incomplete".
    #[getter]
    fn postal_warnings(&self) -> Vec<&'static str> {
        Envelope::new(self.parse(), None).warning_names()
    }

    /// What to send a geocoder.
    #[getter]
    fn query(&self) -> &str {
        self.parse().query()
    }

    /// The probability that the fields are right, leaving aside those that may repeat.
    #[getter]
    fn confidence(&self) -> f32 {
        self.parse().confidence()
    }

    /// The commune's INSEE code, where the town and postcode settle it; else empty.
    #[getter]
    fn citycode(&self) -> &str {
        self.parse().citycode().map_or("", Citycode::as_str)
    }

    /// ISO 3166 alpha-2, in capitals; empty if unknown.
    #[getter]
    fn country(&self) -> &str {
        self.parse().country().map_or("", Country::code)
    }

    /// Whether it is outside France, even if its country is unknown.
    #[getter]
    fn abroad(&self) -> bool {
        self.parse().is_abroad()
    }

    /// Its attributes as plain dicts, lists, strings and numbers, as in the command's JSON.
    fn to_dict<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        static LOADS: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
        LOADS.import(py, "json", "loads")?.call1((self.to_json(),))
    }

    /// The reverse of `to_dict`.
    #[staticmethod]
    fn from_dict(members: &Bound<PyDict>) -> PyResult<Self> {
        static DUMPS: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
        Self::_from_json(DUMPS.import(members.py(), "json", "dumps")?.call1((members,))?.extract()?)
    }

    /// Pickles call this.
    #[staticmethod]
    fn _from_json(json: &str) -> PyResult<Self> {
        // serde's own message could quote the address.
        let AddressJson { text, address, error } = serde_json::from_str(json)
            .map_err(|_| PyValueError::new_err("expected the keys and types that `to_dict` gives"))?;
        Ok(Self::alone(&text, &address, error))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyAny>, (String,))> {
        Ok((py.get_type::<Self>().getattr("_from_json")?, (self.to_json(),)))
    }

    fn __eq__(&self, other: &Self) -> bool {
        self.to_json() == other.to_json()
    }

    fn __hash__(&self, py: Python) -> PyResult<isize> {
        PyString::new(py, self.text()).hash()
    }

    fn __repr__(&self, py: Python) -> PyResult<String> {
        if let Some(error) = &self.error {
            return Ok(format!("Address(error={:?})", PyString::new(py, error)));
        }
        let mut fields: Vec<_> = self.parse().fields().collect();
        fields.sort_by_key(|field| self.parse().spans().position(|span| span.label == field.label));
        let fields =
            fields.iter().map(|field| format!("{}={:?}, ", field.label, PyString::new(py, field.text)));
        let abroad = if self.abroad() { "abroad=True, " } else { "" };
        Ok(format!("Address({}{abroad}confidence={:.2})", fields.collect::<String>(), self.confidence()))
    }
}

/// A labelled part of a text: `text[start:end]`.
#[pyclass(frozen, eq, get_all, module = "facteur")]
#[derive(PartialEq)]
pub struct Span {
    label: String,
    text: String,
    start: usize,
    end: usize,
    /// The probability that exactly these words have this label.
    confidence: f32,
}

#[pymethods]
impl Span {
    #[new]
    fn new(label: String, text: String, start: usize, end: usize, confidence: f32) -> Self {
        Self { label, text, start, end, confidence }
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyType>, Bound<'py, PyTuple>)> {
        let arguments = (&self.label, &self.text, self.start, self.end, self.confidence);
        Ok((py.get_type::<Self>(), arguments.into_pyobject(py)?))
    }

    fn __hash__(&self, py: Python) -> PyResult<isize> {
        (&self.label, &self.text, self.start).into_pyobject(py)?.hash()
    }

    fn __repr__(&self, py: Python) -> String {
        let Self { start, end, confidence, .. } = self;
        let [label, text] = [&self.label, &self.text].map(|text| PyString::new(py, text));
        format!("Span(label={label:?}, text={text:?}, start={start}, end={end}, confidence={confidence:.2})")
    }
}
