//! Lists the distinct queries of a run, then asks for those that the journal lacks.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{self, BufReader, BufWriter, Seek};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use anyhow::{Context, anyhow};
use sha2::{Digest, Sha256};

use super::client::{Client, Failure};
use super::hit::Hit;
use super::journal::{Journal, Key};

const CALLS_AT_ONCE: usize = 8;
/// So many queries in a row, each after all its retries, and then `PROBE`, make an outage.
const OUTAGE: usize = CALLS_AT_ONCE;
const PROBE: &str = "paris";

pub struct Survey {
    findings: Findings,
    seen: HashSet<Key>,
    /// The queries to ask, in JSON.
    unasked: BufWriter<File>,
    pub to_ask: usize,
}

/// What the geocoder said of each query.
pub struct Findings {
    geocoder: Client,
    state: Mutex<State>,
}

struct State {
    journal: Journal,
    failures: HashMap<Key, Failure>,
    failures_in_a_row: usize,
    stop: Option<anyhow::Error>,
}

impl Survey {
    pub fn new(geocoder: Client, journal: Journal) -> io::Result<Self> {
        let state = State { journal, failures: HashMap::new(), failures_in_a_row: 0, stop: None }.into();
        let unasked = BufWriter::new(tempfile::tempfile()?);
        Ok(Self { findings: Findings { geocoder, state }, seen: HashSet::new(), unasked, to_ask: 0 })
    }

    pub fn add(&mut self, query: &str) -> io::Result<()> {
        let key = self.findings.key(query);
        if self.seen.insert(key) && !self.findings.state().journal.has(&key) {
            serde_json::to_writer(&mut self.unasked, query)?;
            self.to_ask += 1;
        }
        Ok(())
    }

    pub fn already_answered(&self) -> usize {
        self.seen.len() - self.to_ask
    }

    /// If the calls are paced.
    pub fn expected_duration(&self) -> Option<Duration> {
        Some(self.findings.geocoder.pace.interval.mul_f64(self.to_ask as f64)).filter(|time| !time.is_zero())
    }

    /// Calls `progress` after each query.
    pub fn ask(self, progress: impl Fn() + Sync) -> anyhow::Result<Findings> {
        let (findings, mut unasked) = (self.findings, self.unasked.into_inner()?);
        drop(self.seen);
        unasked.rewind()?;
        let queries =
            Mutex::new(serde_json::Deserializer::from_reader(BufReader::new(unasked)).into_iter::<String>());
        let next = || queries.lock().unwrap_or_else(PoisonError::into_inner).next();
        let work = || {
            while findings.state().stop.is_none()
                && let Some(query) = next()
            {
                if let Err(error) = query.map_err(Into::into).and_then(|query| findings.ask(&query)) {
                    findings.state().stop.get_or_insert(error);
                }
                progress();
            }
        };
        thread::scope(|scope| {
            // Should the system refuse a thread, the others do its share.
            (1..CALLS_AT_ONCE).for_each(|_| drop(thread::Builder::new().spawn_scoped(scope, work)));
            work();
        });
        let stop = findings.state().stop.take();
        stop.map_or(Ok(findings), Err)
    }
}

impl Findings {
    fn ask(&self, query: &str) -> anyhow::Result<()> {
        let (key, outcome) = (self.key(query), self.geocoder.search(query));
        let mut state = self.state();
        let failure = match outcome {
            Ok(hits) => {
                state.failures_in_a_row = 0;
                return state.journal.add(key, &hits).context("cannot write the journal");
            }
            Err(failure) => failure,
        };
        state.failures.insert(key, failure.clone());
        state.failures_in_a_row += 1;
        // It may be these queries that it cannot answer. The lock is held, so the other threads wait to know.
        let is_suspect = state.stop.is_none() && state.failures_in_a_row.is_multiple_of(OUTAGE);
        if failure.is_lasting() || (is_suspect && self.geocoder.search(PROBE).is_err()) {
            state.stop.get_or_insert(
                anyhow!(failure).context(format!("{} is not answering", self.geocoder.name())),
            );
        }
        Ok(())
    }

    /// Why one of the calls failed, if running again might get more.
    pub fn passing_failure(&self) -> Option<String> {
        self.state().failures.values().find(|failure| !failure.is_about_the_query()).map(Failure::to_string)
    }

    pub(super) fn get(&self, query: &str) -> anyhow::Result<Result<Vec<Hit>, Failure>> {
        let (key, mut state) = (self.key(query), self.state());
        let hits = state.journal.get(&key).context("cannot read the journal")?;
        hits.map(Ok)
            .or_else(|| state.failures.get(&key).cloned().map(Err))
            .context("the input changed during the run")
    }

    fn key(&self, query: &str) -> Key {
        let hash = Sha256::digest(format!("{} {query}", self.geocoder.url));
        std::array::from_fn(|index| hash[index])
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
