//! Sends each distinct query of a run once, and keeps what the service answered.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{self, BufReader, BufWriter, Seek};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use anyhow::{Context, anyhow};
use sha2::{Digest, Sha256};

use super::client::{AddokClient, CallFailure};
use super::hit::Hit;
use super::journal::{Journal, Key};
use super::query::AddokQuery;
use crate::country::france::places::CAPITAL;
use crate::geocode::temporary::temporary_file;

const CALLS_AT_ONCE: usize = 8;
/// After so many queries fail in a row, each with all its retries, the service is checked for an outage.
const SUSPECT_FAILURES: usize = CALLS_AT_ONCE;

/// What the service said of each query.
pub struct AddokAnswers {
    client: AddokClient,
    state: Mutex<AnswersState>,
}

struct AnswersState {
    journal: Journal,
    failures: HashMap<Key, CallFailure>,
    failures_in_a_row: usize,
    /// Once it is set, no more calls start.
    fatal_error: Option<anyhow::Error>,
}

/// Why the hits of some queries cannot be given.
pub enum NoHits {
    NotSent(Vec<AddokQuery>),
    Failed(CallFailure),
    Journal(io::Error),
}

/// Distinct queries to send. They wait on disk, so that memory holds only their keys.
pub struct QueryList {
    keys: HashSet<Key>,
    json: BufWriter<File>,
}

impl QueryList {
    pub fn new() -> io::Result<Self> {
        Ok(Self { keys: HashSet::new(), json: BufWriter::new(temporary_file()?) })
    }

    pub fn add(&mut self, query: &AddokQuery, answers: &AddokAnswers) -> io::Result<()> {
        if self.keys.insert(answers.key(query)) {
            serde_json::to_writer(&mut self.json, query)?;
        }
        Ok(())
    }

    pub fn count(&self) -> usize {
        self.keys.len()
    }
}

impl AddokAnswers {
    pub fn new(client: AddokClient, journal: Journal) -> Self {
        let state =
            AnswersState { journal, failures: HashMap::new(), failures_in_a_row: 0, fatal_error: None };
        Self { client, state: Mutex::new(state) }
    }

    /// The service's URL, without any password or key.
    pub fn service_name(&self) -> String {
        self.client.name()
    }

    /// How many queries have an answer in the journal.
    pub fn count(&self) -> usize {
        self.state().journal.count()
    }

    /// `None` if there is no rate limit to estimate it from.
    pub fn time_to_send(&self, queries: &QueryList) -> Option<Duration> {
        Some(self.client.rate_limit.interval.mul_f64(queries.count() as f64)).filter(|time| !time.is_zero())
    }

    /// Calls `progress` after each query. It fails if the service is down, but not if only some queries fail.
    pub fn send(&self, queries: QueryList, progress: impl Fn() + Sync) -> anyhow::Result<()> {
        let earlier_failures = self.state().failures.len();
        let mut file = queries.json.into_inner()?;
        drop(queries.keys);
        file.rewind()?;
        let queries =
            Mutex::new(serde_json::Deserializer::from_reader(BufReader::new(file)).into_iter::<AddokQuery>());
        let next = || queries.lock().unwrap_or_else(PoisonError::into_inner).next();
        let work = || {
            while self.state().fatal_error.is_none()
                && let Some(query) = next()
            {
                if let Err(error) = query.map_err(Into::into).and_then(|query| self.send_one(&query)) {
                    self.state().fatal_error.get_or_insert(error);
                }
                progress();
            }
        };
        thread::scope(|scope| {
            for _ in 1..CALLS_AT_ONCE {
                // Should the system refuse a thread, the others do its share.
                drop(thread::Builder::new().spawn_scoped(scope, work));
            }
            work();
        });

        let mut state = self.state();
        if let Some(error) = state.fatal_error.take() {
            return Err(error);
        }
        // The queries may have run out before there were enough failures in a row to tell.
        if state.failures.len() > earlier_failures {
            self.check_for_outage()?;
        }
        Ok(())
    }

    fn send_one(&self, query: &AddokQuery) -> anyhow::Result<()> {
        let outcome = self.client.search(query);
        let key = self.key(query);
        let mut state = self.state();
        match outcome {
            Ok(hits) => {
                state.failures_in_a_row = 0;
                state.journal.add(key, &hits).context("cannot write the journal")
            }
            Err(failure) if failure.is_long_pause() => Err(self.outage(failure)),
            Err(failure) => {
                state.failures.insert(key, failure);
                state.failures_in_a_row += 1;
                let is_suspect =
                    state.fatal_error.is_none() && state.failures_in_a_row.is_multiple_of(SUSPECT_FAILURES);
                // The lock is held, so that the other threads wait for the outcome.
                if is_suspect && let Err(outage) = self.check_for_outage() {
                    state.fatal_error = Some(outage);
                }
                Ok(())
            }
        }
    }

    /// Tells a service that is down from queries that it cannot answer.
    fn check_for_outage(&self) -> anyhow::Result<()> {
        let query = AddokQuery { text: CAPITAL.to_owned(), filters: Vec::new() };
        self.client.search(&query).map(drop).map_err(|failure| self.outage(failure))
    }

    fn outage(&self, failure: CallFailure) -> anyhow::Error {
        anyhow!(failure).context(format!("{} is not answering", self.client.name()))
    }

    /// Why one of the calls failed, if another run might get more answers.
    pub fn temporary_failure(&self) -> Option<String> {
        self.state()
            .failures
            .values()
            .find(|failure| !failure.is_about_the_query())
            .map(CallFailure::to_string)
    }

    /// Those of each query in turn.
    pub(super) fn hits(&self, queries: &[AddokQuery]) -> Result<Vec<Hit>, NoHits> {
        let mut hits = Vec::new();
        let mut not_sent = Vec::new();
        for query in queries {
            let key = self.key(query);
            let mut state = self.state();
            if let Some(failure) = state.failures.get(&key) {
                return Err(NoHits::Failed(failure.clone()));
            }
            match state.journal.get(&key).map_err(NoHits::Journal)? {
                Some(found) => hits.extend(found),
                None => not_sent.push(query.clone()),
            }
        }
        if not_sent.is_empty() { Ok(hits) } else { Err(NoHits::NotSent(not_sent)) }
    }

    /// Journals on users' disks hold these keys, so a query's key must never change.
    fn key(&self, query: &AddokQuery) -> Key {
        let mut hash = Sha256::new_with_prefix(format!("{} {}", self.client.url, query.text));
        for (name, value) in &query.filters {
            hash.update(format!("\0{name}={value}"));
        }
        let hash = hash.finalize();
        std::array::from_fn(|index| hash[index])
    }

    fn state(&self) -> MutexGuard<'_, AnswersState> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
