//! The `Geocoder` class.

use std::ffi::OsStr;
use std::path::PathBuf;

use facteur::Parse;
use facteur::geocode::{
    self, DEFAULT_CUTOFF, Decisions, IndexError, Location, MAX_RADIUS, Reason, SuggestOptions,
};
use facteur::internal::tables::{Geocoded, NoParser, ResultColumns, ResultOptions, Reversed};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyDict, PyString, PyType};

use crate::address::Address;
use crate::column::{Value, is_missing};
use crate::error::{decisions_error, index_error};
use crate::frame::{TableOptions, answer_table};
use crate::lookup;
use crate::parser::Parser;
use crate::rows::{Chunk, Outcome, Row};
use crate::table::Table;

/// Finds addresses in an index that `facteur index` built. Any number of threads can share one.
///
/// `index` is by default the file that `FACTEUR_INDEX` names, or else your own index.
/// `parser` is by default the one that `facteur.parse` uses. `cutoff` is the least score to trust. `decisions` is a
/// file that was saved from a report's page.
#[pyclass(frozen, module = "facteur")]
pub struct Geocoder {
    pub geocoder: geocode::Geocoder,
    decisions: Decisions,
    /// The arguments as they were given. A pickle holds them, and not the index.
    index: PathBuf,
    parser: Option<Py<Parser>>,
    cutoff: f64,
    decisions_path: Option<PathBuf>,
}

#[pymethods]
impl Geocoder {
    #[new]
    #[pyo3(signature = (index = None, parser = None, cutoff = DEFAULT_CUTOFF, decisions = None))]
    fn new(
        index: Option<PathBuf>,
        parser: Option<Py<Parser>>,
        cutoff: f64,
        decisions: Option<PathBuf>,
    ) -> PyResult<Self> {
        if !(0.0..=1.0).contains(&cutoff) {
            return Err(PyValueError::new_err("cutoff must be from 0 to 1"));
        }
        let index = index.map_or_else(geocode::default_index, Ok).map_err(index_error)?;
        let geocoder = geocode::Geocoder::open(&index).map_err(index_error)?.with_cutoff(cutoff);
        let decisions_path = decisions;
        let open = |path| Decisions::open(path).map_err(|error| decisions_error(&error, path));
        let decisions = decisions_path.as_deref().map(open).transpose()?.unwrap_or_default();
        Ok(Self { geocoder, decisions, index, parser, cutoff, decisions_path })
    }

    /// Parses one address and finds where it is. Raises `ParseError` if the text is refused.
    ///
    /// `postcode` and `citycode`, an INSEE code, are read as a table's cells would be.
    #[pyo3(signature = (text, *, postcode = None, citycode = None, country = None))]
    fn geocode<'py>(
        &self,
        text: &Bound<'py, PyString>,
        postcode: Option<&Bound<PyAny>>,
        citycode: Option<&Bound<PyAny>>,
        country: Option<&str>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let parser = self.parser()?;
        let row = Row::of_arguments(Value::of_string(text), country, &cell(postcode)?, &cell(citycode)?)?;
        let find = |chunk: &Chunk, parse: Parse| {
            let location = self.locate(parser, row.input().text, parse).map_err(index_error)?;
            Ok(Found::new(Address::of_first(chunk), &location))
        };
        text.py().detach(|| parser.map_row(&row, find))?.into_location(text.py())
    }

    /// Geocodes texts, in order. A missing text gives `None`, and a refused one has the reason "error".
    #[pyo3(signature = (texts, *, country = None))]
    fn geocode_many<'py>(
        &self,
        texts: &Bound<'py, PyAny>,
        country: Option<&Bound<PyAny>>,
    ) -> PyResult<Vec<Option<Bound<'py, PyAny>>>> {
        let parser = self.parser()?;
        let chunks = parser.map_column(texts, country, |chunk| self.find_each(parser, chunk))?;
        let to_location =
            |found: Option<Found>| found.map(|found| found.into_location(texts.py())).transpose();
        chunks.into_iter().flatten().map(to_location).collect()
    }

    /// Geocodes a column of texts into an Arrow table: the `geocode_` columns, then those of `parse_arrow`.
    #[pyo3(signature = (column, *, country = None, normalized = false))]
    fn geocode_arrow(
        &self,
        column: &Bound<PyAny>,
        country: Option<&Bound<PyAny>>,
        normalized: bool,
    ) -> PyResult<Table> {
        let parser = self.parser()?;
        let options = ResultOptions { with_normalized: normalized, ..ResultOptions::default() };
        let results = ResultColumns::new::<Geocoded>(parser.labels(), &options);
        let to_batch = |chunk: &Chunk| {
            let locations = self.locate_each(parser, chunk)?.into_iter();
            let answers: Vec<_> = locations.map(|location| location.map(Geocoded::from)).collect();
            chunk.to_batch(&results, &answers)
        };
        Table::new(column, parser.map_column(column, country, to_batch)?)
    }

    /// Finds a table's address as the command does, and gives its columns followed by those of `geocode_arrow`.
    #[pyo3(signature = (frame, *, columns = None, country = None, prefix = "", normalized = false, postal_lines = false))]
    fn geocode_table<'py>(
        &self,
        frame: &Bound<'py, PyAny>,
        columns: Option<&Bound<'py, PyAny>>,
        country: Option<&str>,
        prefix: &str,
        normalized: bool,
        postal_lines: bool,
    ) -> PyResult<Table> {
        let parser = self.parser()?;
        let options = TableOptions { columns, country, prefix, normalized, postal_lines };
        answer_table(frame, options, &parser.parser, parser.thread_settings(), |row, parse| {
            let location = match parse {
                Ok(parse) => self.locate(parser, &row.whole_address(), parse)?,
                Err(_) => Location::nowhere(Reason::Error),
            };
            Ok(Geocoded::from(location))
        })
    }

    /// The places that a person who has typed `text` so far may mean, best first.
    ///
    /// `near` is a latitude and a longitude. The filters are `type`, `postcode`, `citycode`, `department` and `town`.
    #[pyo3(signature = (text, *, limit = 5, near = None, autocomplete = true, **filters))]
    fn suggest<'py>(
        &self,
        text: &Bound<'py, PyString>,
        limit: usize,
        near: Option<[f64; 2]>,
        autocomplete: bool,
        filters: Option<&Bound<PyDict>>,
    ) -> PyResult<Vec<Bound<'py, PyAny>>> {
        let options = SuggestOptions {
            limit: lookup::limit(limit)?,
            near: near.map(|[lat, lon]| lookup::point(lat, lon)).transpose()?,
            autocomplete,
            filters: lookup::filters(filters)?,
            ..SuggestOptions::default()
        };
        let typed = text.to_string_lossy();
        lookup::features(text.py(), &self.geocoder, |geocoder| geocoder.suggest(&typed, &options))
    }

    /// The addresses nearest to a point, within `radius` metres, nearest first. It takes the filters of `suggest`.
    #[pyo3(signature = (lat, lon, *, limit = 1, radius = MAX_RADIUS, **filters))]
    fn reverse<'py>(
        &self,
        py: Python<'py>,
        lat: f64,
        lon: f64,
        limit: usize,
        radius: f64,
        filters: Option<&Bound<PyDict>>,
    ) -> PyResult<Vec<Bound<'py, PyAny>>> {
        let (point, options) = (lookup::point(lat, lon)?, lookup::reverse_options(limit, radius, filters)?);
        lookup::features(py, &self.geocoder, |geocoder| geocoder.reverse(point, &options))
    }

    /// Gives a table's columns, followed by those that `facteur reverse` adds. `lat` and `lon` name its columns.
    #[pyo3(signature = (frame, *, lat = "lat", lon = "lon", radius = MAX_RADIUS, prefix = "", **filters))]
    fn reverse_table(
        &self,
        frame: &Bound<PyAny>,
        lat: &str,
        lon: &str,
        radius: f64,
        prefix: &str,
        filters: Option<&Bound<PyDict>>,
    ) -> PyResult<Table> {
        let reverse = lookup::reverse_options(1, radius, filters)?;
        let columns = [lat, lon].into_pyobject(frame.py())?;
        let options = TableOptions { columns: Some(&columns), prefix, ..TableOptions::default() };
        answer_table(frame, options, &NoParser, self.parser()?.thread_settings(), |row, _| {
            Reversed::of(row, &self.geocoder, &reverse)
        })
    }

    /// The date of the base, as a `datetime.date`. `None` if the index was built without one.
    #[getter]
    fn base_date<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyAny>>> {
        let class = py.import("datetime")?.getattr("date")?;
        self.geocoder
            .base_date()
            .map(|date| class.call_method1("fromisoformat", (date.as_str(),)))
            .transpose()
    }

    fn __repr__(&self) -> String {
        format!("<facteur.Geocoder of {}>", self.index.display())
    }

    #[allow(clippy::type_complexity)]
    fn __reduce__<'py>(
        &self,
        py: Python<'py>,
    ) -> (Bound<'py, PyType>, (&OsStr, Option<&Py<Parser>>, f64, Option<&PathBuf>)) {
        (
            py.get_type::<Self>(),
            (self.index.as_os_str(), self.parser.as_ref(), self.cutoff, self.decisions_path.as_ref()),
        )
    }
}

impl Geocoder {
    pub fn parser(&self) -> PyResult<&Parser> {
        self.parser.as_ref().map_or_else(|| Parser::small(), |parser| Ok(parser.get()))
    }

    fn locate(&self, parser: &Parser, address: &str, parse: Parse) -> Result<Location, IndexError> {
        let found = self.geocoder.locate_parse(parser.parser.gazetteer(), parse)?;
        self.geocoder.decide(&self.decisions, address, found)
    }

    /// `None` for a missing text.
    fn locate_each(&self, parser: &Parser, chunk: &Chunk) -> PyResult<Vec<Option<Location>>> {
        let locate = |(row, outcome): (&Row, Outcome)| match outcome {
            Outcome::Parsed(parse) => self.locate(parser, row.input().text, parse).map(Some),
            Outcome::Refused(_) => Ok(Some(Location::nowhere(Reason::Error))),
            Outcome::Missing => Ok(None),
        };
        chunk.rows.iter().zip(chunk.outcomes()).map(locate).collect::<Result<_, _>>().map_err(index_error)
    }

    fn find_each(&self, parser: &Parser, chunk: &Chunk) -> PyResult<Vec<Option<Found>>> {
        let found =
            |(address, location): (Option<Address>, Option<Location>)| Some(Found::new(address?, &location?));
        Ok(Address::of_each(chunk).into_iter().zip(self.locate_each(parser, chunk)?).map(found).collect())
    }
}

/// A code may be a number, or missing in any of pandas' ways.
fn cell(value: Option<&Bound<PyAny>>) -> PyResult<String> {
    match value {
        Some(value) if !is_missing(value)? => value.str()?.extract(),
        _ => Ok(String::new()),
    }
}

/// It goes through the command's JSON, so that Python's attributes are always that JSON's keys.
struct Found {
    address: Address,
    location_json: String,
}

impl Found {
    fn new(address: Address, location: &Location) -> Self {
        let address = location.corrected_parse().map_or(address, Address::of_batch);
        Self { address, location_json: serde_json::to_string(location).expect("its keys are strings") }
    }

    fn into_location(self, py: Python) -> PyResult<Bound<PyAny>> {
        static FROM_JSON: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
        FROM_JSON.import(py, "facteur.location", "_from_json")?.call1((self.address, self.location_json))
    }
}
