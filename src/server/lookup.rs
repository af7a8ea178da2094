//! A suggestion, a search or a reverse look-up, as a task for the scheduler.
//!
//! A look-up may take only the steps that it is charged for. Most need few, so each is first tried with few, and
//! only one that this cuts short is queued again at the full cost.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use tonic::Status;

use super::requests::Text;
use super::scheduler::{Pipeline, TYPICAL_COST, Task};
use super::texts::{GEOCODE_COST, index_failure, parse_cost};
use crate::geocode::{
    Coordinates, DEFAULT_MAX_STEPS, Filters, Found, Geocoder, IndexError, MAX_LIMIT, ReverseOptions,
    SuggestOptions,
};
use crate::parser::{Input, Parse};

/// A step takes about 5 ns, and `TYPICAL_COST` 10 µs.
pub const STEPS_PER_COST: usize = 2000 / TYPICAL_COST;
pub const FIRST_SUGGEST_STEPS: usize = 48_000;
pub const FIRST_REVERSE_STEPS: usize = 2000;
/// For finding a result's properties and writing them.
const RESULT_COST: usize = 4;
const RESULT_BYTES: usize = 700;

pub enum Query {
    Suggest(String, SuggestOptions),
    /// A text to complete, and what to geocode for it.
    Search(String, Text, SuggestOptions),
    Reverse(Coordinates, ReverseOptions),
}

/// Appends the answer in the form that the caller wants.
pub type WriteFound = dyn Fn(&Found, &Geocoder, &mut Vec<u8>) -> Result<(), IndexError> + Send + Sync;

pub struct Lookup {
    query: Query,
    geocoder: Arc<Geocoder>,
    write: Box<WriteFound>,
    is_answered: AtomicBool,
}

pub struct Attempt {
    lookup: Arc<Lookup>,
    max_steps: usize,
}

/// `limit`, if a look-up can give so many results.
pub fn checked_limit(limit: usize) -> Result<usize, Status> {
    match limit {
        1..=MAX_LIMIT => Ok(limit),
        _ => Err(Status::invalid_argument(format!("`limit` must be from 1 to {MAX_LIMIT}"))),
    }
}

pub fn checked_point(lat: f64, lon: f64) -> Result<Coordinates, Status> {
    Coordinates::new(lat, lon).ok_or_else(|| {
        Status::invalid_argument("a point needs a `lat` from -90 to 90, and a `lon` from -180 to 180")
    })
}

impl Query {
    fn limit_and_filters(&self) -> (usize, &Filters) {
        match self {
            Self::Suggest(_, options) | Self::Search(.., options) => (options.limit, &options.filters),
            Self::Reverse(_, options) => (options.limit, &options.filters),
        }
    }
}

impl Lookup {
    pub fn new(query: Query, geocoder: Arc<Geocoder>, write: Box<WriteFound>) -> Result<Arc<Self>, Status> {
        geocoder.check_lookups().map_err(index_failure)?;
        Ok(Arc::new(Self { query, geocoder, write, is_answered: AtomicBool::new(false) }))
    }

    pub fn first_attempt(self: &Arc<Self>) -> Attempt {
        let is_reverse = matches!(self.query, Query::Reverse(..));
        let max_steps = if is_reverse { FIRST_REVERSE_STEPS } else { FIRST_SUGGEST_STEPS };
        Attempt { lookup: self.clone(), max_steps }
    }

    /// `None` if the first attempt gave the answer.
    pub fn second_attempt(self: Arc<Self>) -> Option<Attempt> {
        (!self.is_answered.load(Relaxed)).then_some(Attempt { lookup: self, max_steps: DEFAULT_MAX_STEPS })
    }
}

impl Attempt {
    fn find(&self, parse: Option<Parse>, pipeline: &Pipeline) -> Result<Found<'_>, IndexError> {
        let Lookup { query, geocoder, .. } = &*self.lookup;
        let max_steps = self.max_steps;
        match (query, parse) {
            (Query::Search(text, _, options), Some(parse)) => {
                let location = geocoder.locate_parse(pipeline.parser.gazetteer(), parse)?;
                geocoder.best_matches(&location, Some(text), &SuggestOptions { max_steps, ..options.clone() })
            }
            (Query::Suggest(text, options) | Query::Search(text, _, options), _) => {
                geocoder.suggest(text, &SuggestOptions { max_steps, ..options.clone() })
            }
            (Query::Reverse(point, options), _) => {
                geocoder.reverse(*point, &ReverseOptions { max_steps, ..options.clone() })
            }
        }
    }
}

impl Task for Attempt {
    fn items(&self) -> usize {
        1
    }

    fn cost(&self, item: usize) -> usize {
        let (limit, _) = self.lookup.query.limit_and_filters();
        let geocoding = self.input(item).map_or(0, |input| parse_cost(input.text) + GEOCODE_COST);
        geocoding + self.max_steps / STEPS_PER_COST + limit * RESULT_COST
    }

    fn memory(&self) -> usize {
        let (limit, filters) = self.lookup.query.limit_and_filters();
        let lists = [&filters.postcodes, &filters.citycodes, &filters.departments, &filters.towns];
        let values: usize = lists.into_iter().flatten().map(|value| size_of::<String>() + value.len()).sum();
        values + (1 + limit) * RESULT_BYTES
    }

    fn input(&self, _: usize) -> Option<Input<'_>> {
        let Query::Search(_, text, _) = &self.lookup.query else { return None };
        Some(Input { text: &text.text, country: text.country, cells: &text.cells })
    }

    fn answer(
        &self,
        _: usize,
        parse: Result<Option<Parse>, Status>,
        pipeline: &Pipeline,
        output: &mut Vec<u8>,
    ) -> Result<(), Status> {
        let Lookup { geocoder, write, is_answered, .. } = &*self.lookup;
        let found = self.find(parse?, pipeline).map_err(index_failure)?;
        if found.is_complete || self.max_steps == DEFAULT_MAX_STEPS {
            write(&found, geocoder, output).map_err(index_failure)?;
            is_answered.store(true, Relaxed);
        }
        Ok(())
    }
}
