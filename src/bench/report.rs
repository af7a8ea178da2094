//! What a run measured.

use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use hdrhistogram::Histogram;
use serde::Serialize;
use tonic::{Code, Status};

use crate::client::proto::code_name;

pub enum RequestFailure {
    Status(Code),
    Mismatch,
    NotSent,
}

impl From<Status> for RequestFailure {
    fn from(status: Status) -> Self {
        Self::Status(status.code())
    }
}

impl RequestFailure {
    fn name(self) -> &'static str {
        match self {
            Self::Status(code) => code_name(code),
            Self::Mismatch => "answers lost or out of order",
            Self::NotSent => "not sent, with too many requests out",
        }
    }
}

pub struct Tally {
    addresses: usize,
    microseconds: Histogram<u64>,
    errors: BTreeMap<&'static str, usize>,
}

impl Default for Tally {
    fn default() -> Self {
        let microseconds = Histogram::new(3).expect("three significant figures are allowed");
        Self { addresses: 0, microseconds, errors: BTreeMap::new() }
    }
}

impl Tally {
    /// `outcome` is the number of addresses answered.
    pub fn add(&mut self, outcome: Result<usize, RequestFailure>, latency: Duration) {
        match outcome {
            Ok(addresses) => {
                self.addresses += addresses;
                self.microseconds.record(latency.as_micros() as u64).ok();
            }
            Err(failure) => *self.errors.entry(failure.name()).or_default() += 1,
        }
    }

    pub fn report(&self, elapsed: Duration) -> LoadReport {
        let at = |quantile| self.microseconds.value_at_quantile(quantile) as f64 / 1000.0;
        let requests = self.microseconds.len();
        let seconds = elapsed.as_secs_f64();
        LoadReport {
            seconds,
            requests,
            requests_per_second: requests as f64 / seconds,
            addresses: self.addresses,
            addresses_per_second: self.addresses as f64 / seconds,
            latency_ms: (requests > 0).then(|| Latency {
                p50: at(0.5),
                p90: at(0.9),
                p99: at(0.99),
                max: at(1.0),
            }),
            errors: self.errors.clone(),
        }
    }
}

/// All but `errors` is of the requests that succeeded.
#[derive(Serialize)]
pub struct LoadReport {
    seconds: f64,
    requests: u64,
    requests_per_second: f64,
    addresses: usize,
    addresses_per_second: f64,
    latency_ms: Option<Latency>,
    pub errors: BTreeMap<&'static str, usize>,
}

#[derive(Serialize)]
struct Latency {
    p50: f64,
    p90: f64,
    p99: f64,
    max: f64,
}

impl fmt::Display for LoadReport {
    fn fmt(&self, output: &mut fmt::Formatter) -> fmt::Result {
        writeln!(output, "seconds     {:.1}", self.seconds)?;
        writeln!(output, "requests    {} ({:.0}/s)", self.requests, self.requests_per_second)?;
        writeln!(output, "addresses   {} ({:.0}/s)", self.addresses, self.addresses_per_second)?;
        if let Some(Latency { p50, p90, p99, max }) = self.latency_ms {
            writeln!(output, "latency, ms p50 {p50:.2}, p90 {p90:.2}, p99 {p99:.2}, max {max:.2}")?;
        }
        write!(output, "errors      {}", self.errors.values().sum::<usize>())?;
        self.errors.iter().try_for_each(|(name, count)| write!(output, "\n  {name}: {count}"))
    }
}
