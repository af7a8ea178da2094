//! What is kept of calls and connections: metrics and log lines, which never hold a caller's text.

use std::sync::Arc;
use std::time::Instant;

use http::HeaderMap;
use prometheus::{
    HistogramVec, IntCounter, IntCounterVec, IntGauge, Registry,
    register_histogram_vec_with_registry as histograms, register_int_counter_vec_with_registry as counters,
    register_int_counter_with_registry as counter, register_int_gauge_with_registry as gauge,
};
use tonic::{Code, Status};
use tracing::Level;

use super::headers::Trace;
use crate::client::proto::code_name;
use crate::server::scheduler::seconds_buckets;

pub struct Metrics {
    calls: IntCounterVec,
    durations: HistogramVec,
    pub connections: IntGauge,
    pub refused_connections: IntCounter,
}

impl Metrics {
    pub fn register(registry: &Registry) -> prometheus::Result<Self> {
        Ok(Self {
            calls: counters!(
                "facteur_calls_total",
                "Calls and streams ended.",
                &["method", "code"],
                registry
            )?,
            durations: histograms!(
                "facteur_call_duration_seconds",
                "From a call's headers to its status, for those that succeed.",
                &["method"],
                seconds_buckets()?,
                registry
            )?,
            connections: gauge!("facteur_connections", "Open gRPC connections.", registry)?,
            refused_connections: counter!("facteur_refused_connections_total", "Past the limit.", registry)?,
        })
    }
}

/// Counts and logs its call when it is dropped, however the call ends.
pub struct Record {
    metrics: Arc<Metrics>,
    method: &'static str,
    trace: Option<Trace>,
    start: Instant,
    code: Code,
}

impl Record {
    pub fn new(metrics: Arc<Metrics>, method: &'static str, trace: Option<Trace>) -> Self {
        Self { metrics, method, trace, start: Instant::now(), code: Code::Cancelled }
    }

    pub fn note_status(&mut self, headers: &HeaderMap) {
        if let Some(code) = headers.get(Status::GRPC_STATUS) {
            self.code = Code::from_bytes(code.as_bytes());
        }
    }
}

impl Drop for Record {
    fn drop(&mut self) {
        let (method, code, seconds) = (self.method, code_name(self.code), self.start.elapsed().as_secs_f64());
        self.metrics.calls.with_label_values(&[method, code]).inc();
        // Refusals are instant, and would flatter an overloaded server.
        if self.code == Code::Ok {
            self.metrics.durations.with_label_values(&[method]).observe(seconds);
        }
        macro_rules! log {
            ($level:expr) => {
                tracing::event!(
                    $level,
                    method,
                    code,
                    seconds,
                    trace_id = self.trace.map(|trace| format!("{:032x}", trace.id)),
                    "call"
                )
            };
        }
        match self.trace {
            Some(Trace { is_sampled: true, .. }) => log!(Level::INFO),
            _ => log!(Level::DEBUG),
        }
    }
}
