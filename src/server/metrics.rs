//! The metrics of calls, connections, memory and the process, and the routes of `--metrics-listen`.

use std::sync::Arc;

use axum::Router;
use axum::routing::get;
use http::StatusCode;
use http::header::CONTENT_TYPE;
use prometheus::{
    Histogram, HistogramVec, IntCounter, IntCounterVec, IntGauge, PullingGauge, Registry, TEXT_FORMAT,
    TextEncoder, register_histogram_vec_with_registry as histograms,
    register_int_counter_vec_with_registry as counters, register_int_counter_with_registry as counter,
    register_int_gauge_with_registry as gauge,
};
use tokio::sync::watch;
use tonic::Code;

use super::budget::MemoryBudget;
use super::method::Method;
use super::scheduler::seconds_buckets;
use crate::client::proto::code_name;

const CODES: usize = Code::Unauthenticated as usize + 1;

/// Every series is made at the start, so that a rate can be taken from the first event.
pub struct ServerMetrics {
    /// By method, then by code.
    calls: [[IntCounter; CODES]; Method::ALL.len()],
    durations: [Histogram; Method::ALL.len()],
    pub connections: IntGauge,
    pub refused_connections: IntCounter,
    pub failed_handshakes: IntCounter,
    pub budget_refusals: IntCounter,
    pub reloads: IntCounterVec,
}

impl ServerMetrics {
    pub fn register(registry: &Registry) -> prometheus::Result<Self> {
        #[cfg(target_os = "linux")]
        registry.register(Box::new(prometheus::process_collector::ProcessCollector::for_self()))?;
        let calls: IntCounterVec =
            counters!("facteur_calls_total", "Calls and streams ended.", &["method", "code"], registry)?;
        let durations: HistogramVec = histograms!(
            "facteur_call_duration_seconds",
            "From a call's headers to its status, for those that succeed.",
            &["method"],
            seconds_buckets()?,
            registry
        )?;
        let reloads: IntCounterVec = counters!(
            "facteur_reloads_total",
            "Reloads, which fail if any file is refused.",
            &["result"],
            registry
        )?;
        for result in ["ok", "failed"] {
            reloads.with_label_values(&[result]);
        }
        let by_code = |method: Method| {
            std::array::from_fn(|code| {
                calls.with_label_values(&[method.name(), code_name((code as i32).into())])
            })
        };
        Ok(Self {
            calls: Method::ALL.map(by_code),
            durations: Method::ALL.map(|method| durations.with_label_values(&[method.name()])),
            connections: gauge!("facteur_connections", "Open connections.", registry)?,
            refused_connections: counter!("facteur_refused_connections_total", "Past the limit.", registry)?,
            failed_handshakes: counter!(
                "facteur_failed_handshakes_total",
                "TLS handshakes that failed.",
                registry
            )?,
            budget_refusals: counter!(
                "facteur_memory_refusals_total",
                "Times that the budget had no room for a call or its data.",
                registry
            )?,
            reloads,
        })
    }

    pub fn count_call(&self, method: Method, code: Code, seconds: f64) {
        self.calls[method as usize][code as usize].inc();
        // Refusals are instant, and would flatter an overloaded server.
        if code == Code::Ok {
            self.durations[method as usize].observe(seconds);
        }
    }
}

/// A gauge that is read at each scrape.
pub fn register_gauge(
    registry: &Registry,
    name: &str,
    help: &str,
    value: impl Fn() -> f64 + Send + Sync + 'static,
) -> prometheus::Result<()> {
    registry.register(Box::new(PullingGauge::new(name, help, Box::new(value))?))
}

pub fn register_budget(
    registry: &Registry,
    budget: Arc<MemoryBudget>,
    limit: usize,
) -> prometheus::Result<()> {
    register_gauge(registry, "facteur_memory_limit_bytes", "The memory budget.", move || limit as f64)?;
    let open_calls = budget.clone();
    register_gauge(registry, "facteur_open_calls", "Calls and streams.", move || {
        open_calls.open_calls() as f64
    })?;
    register_gauge(registry, "facteur_memory_used_bytes", "The part in use.", move || budget.used() as f64)
}

/// For scrapers and probes that have neither TLS nor the token.
pub fn routes(registry: Registry, is_serving: watch::Receiver<bool>) -> Router {
    let metrics = move || async move {
        let page = TextEncoder.encode_to_string(&registry.gather());
        page.map(|page| ([(CONTENT_TYPE, TEXT_FORMAT)], page)).map_err(|_| StatusCode::INTERNAL_SERVER_ERROR)
    };
    let health = move || async move {
        match *is_serving.borrow() {
            true => (StatusCode::OK, "SERVING\n"),
            false => (StatusCode::SERVICE_UNAVAILABLE, "NOT_SERVING\n"),
        }
    };
    Router::new()
        .route("/metrics", get(metrics))
        .route("/health", get(health))
        .fallback((StatusCode::NOT_FOUND, "try /metrics or /health\n"))
}
