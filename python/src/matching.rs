//! Whether two texts are one address, and the rows of tables that are.

use facteur::Parse;
use facteur::internal::tables::{self, AddressList, Deduped, Matched, Matcher, NoAnswer, Prepared, prepare};
use pyo3::prelude::*;
use pyo3::types::PyString;

use crate::column::Value;
use crate::error::index_error;
use crate::frame::{OpenTable, TableOptions};
use crate::geocoder::Geocoder;
use crate::parser::Parser;
use crate::rows::Row;
use crate::table::Table;

/// How two texts compare. It is true if they are one address.
#[pyclass(frozen, get_all, module = "facteur")]
pub struct Likeness {
    same: bool,
    confidence: f64,
    /// The parts that they have otherwise, such as "number" or "flat".
    differences: Vec<&'static str>,
}

#[pymethods]
impl Likeness {
    fn __bool__(&self) -> bool {
        self.same
    }

    fn __repr__(&self) -> String {
        let Self { same, confidence, differences } = self;
        let same = if *same { "True" } else { "False" };
        format!("Likeness(same={same}, confidence={confidence:?}, differences={differences:?})")
            .replace('"', "'")
    }
}

/// Whether two texts are one address. Raises `ParseError` if either is refused.
#[pyfunction]
#[pyo3(signature = (a, b, *, country = None, parser = None, geocoder = None))]
pub fn compare(
    a: &Bound<PyString>,
    b: &Bound<PyString>,
    country: Option<&str>,
    parser: Option<&Parser>,
    geocoder: Option<&Geocoder>,
) -> PyResult<Likeness> {
    let (parser, matcher) = matcher(parser, geocoder)?;
    let first = Row::of_arguments(Value::of_string(a), country, "", "")?;
    let second = Row::of_arguments(Value::of_string(b), country, "", "")?;
    let likeness = a.py().detach(|| {
        let first = parser.map_row(&first, |_, parse| Ok(parse.to_batch()))?;
        let first = first.get(0).expect("it is the copy of a parse");
        parser.map_row(&second, |_, second: Parse| matcher.compare(first, second).map_err(index_error))
    })?;
    let differences = likeness.differences.iter().map(|difference| difference.name()).collect();
    Ok(Likeness { same: likeness.is_same(), confidence: likeness.confidence, differences })
}

/// Gives a table's columns, followed by those that `facteur dedupe` adds.
#[pyfunction]
#[pyo3(signature = (frame, *, columns = None, country = None, prefix = "", parser = None, geocoder = None))]
pub fn dedupe_table<'py>(
    frame: &Bound<'py, PyAny>,
    columns: Option<&Bound<'py, PyAny>>,
    country: Option<&str>,
    prefix: &str,
    parser: Option<&Parser>,
    geocoder: Option<&Geocoder>,
) -> PyResult<Table> {
    let (parser, matcher) = matcher(parser, geocoder)?;
    let table = open(frame, TableOptions { columns, country, prefix, ..TableOptions::default() }, parser)?;
    let mut list = AddressList::new(matcher.gazetteer);
    let mut duplicates = Vec::new();
    each_prepared(&table, matcher, |row| duplicates.push(list.push(row)))?;
    drop(list);
    table.answer(|row, _| Ok(Deduped(duplicates[row.index()].clone())))
}

/// Gives a table's columns, followed by those that `facteur match` adds.
#[pyfunction]
#[pyo3(signature = (
    frame, against, *, columns = None, against_columns = None, country = None, prefix = "", parser = None, geocoder = None
))]
#[allow(clippy::too_many_arguments)]
pub fn match_table<'py>(
    frame: &Bound<'py, PyAny>,
    against: &Bound<'py, PyAny>,
    columns: Option<&Bound<'py, PyAny>>,
    against_columns: Option<&Bound<'py, PyAny>>,
    country: Option<&str>,
    prefix: &str,
    parser: Option<&Parser>,
    geocoder: Option<&Geocoder>,
) -> PyResult<Table> {
    let (parser, matcher) = matcher(parser, geocoder)?;
    let table = open(frame, TableOptions { columns, country, prefix, ..TableOptions::default() }, parser)?;
    let options = TableOptions { columns: against_columns, country, ..TableOptions::default() };
    let other = open::<NoAnswer>(against, options, parser).inspect_err(|error| {
        let hint = "This is about the second table, whose columns go in against_columns=[...]";
        error.value(frame.py()).call_method1("add_note", (hint,)).ok();
    })?;
    let mut list = AddressList::new(matcher.gazetteer);
    each_prepared(&other, matcher, |row| drop(list.push(row)))?;
    table.answer(|row, parse| {
        Ok(Matched { found: prepare(matcher, row, parse)?.and_then(|row| list.find(&row)) })
    })
}

/// With no parser, a geocoder's own serves.
fn matcher<'a>(
    parser: Option<&'a Parser>,
    geocoder: Option<&'a Geocoder>,
) -> PyResult<(&'a Parser, Matcher<'a>)> {
    let parser = match (parser, geocoder) {
        (Some(parser), _) => parser,
        (None, Some(geocoder)) => geocoder.parser()?,
        (None, None) => Parser::small()?,
    };
    let geocoder = geocoder.map(|geocoder| &geocoder.geocoder);
    Ok((parser, Matcher { gazetteer: parser.parser.gazetteer(), geocoder }))
}

fn open<'a, 'py, A: tables::Answer>(
    frame: &'a Bound<'py, PyAny>,
    options: TableOptions,
    parser: &'a Parser,
) -> PyResult<OpenTable<'a, 'py, A>> {
    OpenTable::new(frame, options, &parser.parser, parser.thread_settings())
}

fn each_prepared<A: tables::Answer>(
    table: &OpenTable<A>,
    matcher: Matcher,
    collect: impl FnMut(Option<Prepared>) + Send,
) -> PyResult<()> {
    table.each(|row, parse| prepare(matcher, row, parse), collect)
}
