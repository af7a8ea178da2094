//! A suggestion, a search or a reverse look-up, as a task for the scheduler.
//!
//! Most look-ups need few steps, and some need a hundred times more. So each is first admitted with a low limit.
//! If it reaches that limit it writes nothing, and is queued again with the full limit, at the full cost.

use std::sync::Arc;

use tonic::Status;

use super::cost::{GEOCODE_COST, lookup_cost, parse_cost};
use super::index_error::index_failure;
use super::lookup_query::LookupQuery;
use super::responses::WriteFound;
use super::scheduler::{Pipeline, Task};
use crate::geocode::{DEFAULT_MAX_STEPS, Found, Geocoder, IndexError, ReverseOptions, SuggestOptions};
use crate::parser::{Input, Parse};

/// For finding a result's properties and writing them.
const RESULT_COST: usize = 4;
const RESULT_BYTES: usize = 700;

/// The steps that one attempt at a look-up may take.
#[derive(Clone, Copy)]
pub struct StepLimit(pub usize);

impl StepLimit {
    pub const FIRST_SUGGEST: Self = Self(48_000);
    pub const FIRST_REVERSE: Self = Self(2000);
    pub const FULL: Self = Self(DEFAULT_MAX_STEPS);

    /// Whether this limit cut the look-up short, and the full one would go further.
    pub fn needs_retry(self, found: &Found) -> bool {
        !found.is_complete && self.0 < Self::FULL.0
    }
}

pub struct IndexLookup {
    pub query: LookupQuery,
    pub geocoder: Arc<Geocoder>,
    pub write: Box<WriteFound>,
}

pub struct LookupAttempt {
    lookup: Arc<IndexLookup>,
    steps: StepLimit,
}

impl IndexLookup {
    pub fn first_attempt(self: Arc<Self>) -> LookupAttempt {
        let steps = match self.query {
            LookupQuery::Reverse(..) => StepLimit::FIRST_REVERSE,
            _ => StepLimit::FIRST_SUGGEST,
        };
        LookupAttempt { lookup: self, steps }
    }

    pub fn retry(self: Arc<Self>) -> LookupAttempt {
        LookupAttempt { lookup: self, steps: StepLimit::FULL }
    }
}

impl LookupAttempt {
    fn find(&self, parse: Option<Parse>, pipeline: &Pipeline) -> Result<Found<'_>, IndexError> {
        let IndexLookup { query, geocoder, .. } = &*self.lookup;
        let StepLimit(max_steps) = self.steps;
        match (query, parse) {
            (LookupQuery::Search(text, _, options), Some(parse)) => {
                let location = geocoder.locate_parse(pipeline.parser.gazetteer(), parse)?;
                geocoder.best_matches(&location, Some(text), &SuggestOptions { max_steps, ..options.clone() })
            }
            (LookupQuery::Suggest(text, options) | LookupQuery::Search(text, _, options), _) => {
                geocoder.suggest(text, &SuggestOptions { max_steps, ..options.clone() })
            }
            (LookupQuery::Reverse(point, options), _) => {
                geocoder.reverse(*point, &ReverseOptions { max_steps, ..options.clone() })
            }
        }
    }
}

impl Task for LookupAttempt {
    fn items(&self) -> usize {
        1
    }

    fn cost(&self, item: usize) -> usize {
        let (limit, _) = self.lookup.query.limit_and_filters();
        let geocoding = self.input(item).map_or(0, |input| parse_cost(input.text) + GEOCODE_COST);
        geocoding + lookup_cost(self.steps.0) + limit * RESULT_COST
    }

    fn memory(&self) -> usize {
        let (limit, filters) = self.lookup.query.limit_and_filters();
        let lists = [&filters.postcodes, &filters.citycodes, &filters.departments, &filters.towns];
        let values: usize = lists.into_iter().flatten().map(|value| size_of::<String>() + value.len()).sum();
        values + (1 + limit) * RESULT_BYTES
    }

    fn input(&self, _: usize) -> Option<Input<'_>> {
        let LookupQuery::Search(_, text, _) = &self.lookup.query else { return None };
        text.input()
    }

    fn answer(
        &self,
        _: usize,
        parse: Result<Option<Parse>, Status>,
        pipeline: &Pipeline,
        output: &mut Vec<u8>,
    ) -> Result<(), Status> {
        let found = self.find(parse?, pipeline).map_err(index_failure)?;
        if self.steps.needs_retry(&found) {
            return Ok(());
        }
        (self.lookup.write)(&found, &self.lookup.geocoder, output).map_err(index_failure)
    }
}
