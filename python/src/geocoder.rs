//! The `Geocoder` class.

use std::ffi::OsStr;
use std::path::PathBuf;

use arrow_array::{BooleanArray, Float64Array};
use facteur::geocode::{self, DEFAULT_CUTOFF, Decisions, IndexError, Location, Position, Reason};
use facteur::{Input, Parse};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyString, PyType};

use crate::address::Address;
use crate::column::Value;
use crate::error::{decisions_error, index_error};
use crate::parser::Parser;
use crate::rows::{Chunk, Outcome, Row, country_argument};
use crate::table::{Columns, Table};

/// Finds addresses in an index that `facteur index` built. Any number of threads can share one.
///
/// `index` is by default the file that `FACTEUR_INDEX` names, or else your own index.
/// `parser` is by default the one that `facteur.parse` uses. `cutoff` is the least score to trust. `decisions` is a
/// file that was saved from a report's page.
#[pyclass(frozen, module = "facteur")]
pub struct Geocoder {
    geocoder: geocode::Geocoder,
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
    #[pyo3(signature = (text, *, country = None))]
    fn geocode<'py>(
        &self,
        text: &Bound<'py, PyString>,
        country: Option<&str>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let parser = self.parser()?;
        let row = Row::new(Value::of_string(text), country_argument(country)?);
        let find = |chunk: &Chunk, parse: Parse| {
            let location = self.locate(parser, row.input(), parse).map_err(index_error)?;
            Ok(Found::new(Address::of_first(chunk), &location))
        };
        text.py().detach(|| parser.map_row(row, find))?.into_location(text.py())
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

    /// Geocodes a column of texts into an Arrow table: the columns of `parse_arrow`, then the `geocode_` ones.
    #[pyo3(signature = (column, *, country = None, normalized = false))]
    fn geocode_arrow(
        &self,
        column: &Bound<PyAny>,
        country: Option<&Bound<PyAny>>,
        normalized: bool,
    ) -> PyResult<Table> {
        let parser = self.parser()?;
        let to_batch = |chunk: &Chunk| {
            let mut columns = Columns::of_parses(chunk, parser.labels(), normalized);
            add_locations(&mut columns, &self.locate_each(parser, chunk)?);
            columns.into_batch()
        };
        Table::new(column, parser.map_column(column, country, to_batch)?)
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
    fn parser(&self) -> PyResult<&Parser> {
        self.parser.as_ref().map_or_else(|| Parser::small(), |parser| Ok(parser.get()))
    }

    fn locate(&self, parser: &Parser, input: Input, parse: Parse) -> Result<Location, IndexError> {
        let found = self.geocoder.locate(&parser.parser, input, parse)?;
        self.geocoder.decide(&self.decisions, input.text, found)
    }

    /// `None` for a missing text.
    fn locate_each(&self, parser: &Parser, chunk: &Chunk) -> PyResult<Vec<Option<Location>>> {
        let locate = |(row, outcome): (&Row, Outcome)| match outcome {
            Outcome::Parsed(parse) => self.locate(parser, row.input(), parse).map(Some),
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

/// It goes through the command's JSON, so that Python's attributes are always that JSON's keys.
struct Found {
    address: Address,
    location_json: String,
}

impl Found {
    fn new(address: Address, location: &Location) -> Self {
        Self { address, location_json: serde_json::to_string(location).expect("its keys are strings") }
    }

    fn into_location(self, py: Python) -> PyResult<Bound<PyAny>> {
        static FROM_JSON: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
        FROM_JSON.import(py, "facteur.location", "_from_json")?.call1((self.address, self.location_json))
    }
}

/// Adds the columns that `facteur geocode` adds to a CSV file.
fn add_locations(columns: &mut Columns, locations: &[Option<Location>]) {
    let locations = || locations.iter().map(Option::as_ref);
    let positions = || locations().map(|location| location?.position.as_ref());
    let texts = |text: fn(&Position) -> &str| positions().map(move |position| position.map(text));
    let numbers = |number: fn(&Position) -> f64| {
        Float64Array::from_iter(positions().map(|position| position.map(number)))
    };

    columns.add_texts("geocode_id", texts(|position| &position.id));
    columns.add_texts("geocode_label", texts(|position| &position.label));
    columns.add_texts("geocode_type", texts(|position| position.kind.name()));
    columns.add("geocode_score", numbers(|position| position.score));
    columns.add("geocode_lat", numbers(|position| position.lat));
    columns.add("geocode_lon", numbers(|position| position.lon));
    columns.add_texts("geocode_citycode", texts(|position| &position.citycode));
    let trusted = locations().map(|location| location.map(Location::is_trusted));
    columns.add("geocode_trusted", BooleanArray::from_iter(trusted));
    let decided = locations().map(|location| location.map(|location| location.is_decided));
    columns.add("geocode_decided", BooleanArray::from_iter(decided));
    columns.add_texts("geocode_reason", locations().map(|location| location?.reason.map(Reason::name)));
    let changes = locations().map(|location| Some(location?.changes.iter().map(|change| change.name())));
    columns.add_lists("geocode_changes", changes);
    columns.add_texts("geocode_number", texts(|position| &position.number));
    columns.add_texts("geocode_street", texts(|position| &position.street));
    columns.add_texts("geocode_postcode", texts(|position| &position.postcode));
    columns.add_texts("geocode_town", texts(|position| &position.town));
    columns.add_texts("geocode_former_town", texts(|position| &position.former_town));
    let candidates =
        locations().map(|location| Some(location?.candidates.iter().map(Position::distinct_label)));
    columns.add_lists("geocode_candidates", candidates);
}
