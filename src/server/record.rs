//! Counts and logs each call. Nothing here holds a caller's text.

use std::sync::Arc;
use std::time::Instant;

use axum::response::Response;
use http::HeaderMap;
use tonic::{Code, Status};
use tracing::Level;

use super::call::Call;
use super::headers::Trace;
use super::metrics::ServerMetrics;
use crate::client::proto::code_name;

/// Reports its call when it is dropped, however the call ends.
pub struct CallRecord {
    /// It stays `Cancelled` if the call is dropped before the transport sets it.
    pub code: Code,
    metrics: Arc<ServerMetrics>,
    call: Arc<Call>,
    trace: Option<Trace>,
    start: Instant,
}

impl CallRecord {
    pub fn new(metrics: Arc<ServerMetrics>, call: Arc<Call>, trace: Option<Trace>) -> Self {
        Self { code: Code::Cancelled, metrics, call, trace, start: Instant::now() }
    }
}

/// The outcome as far as the response's head tells it. gRPC's trailers may yet change it.
pub fn code_of(response: &Response) -> Code {
    // Only the router's own refusals have no code.
    let by_status = if response.status().is_success() { Code::Ok } else { Code::Unimplemented };
    grpc_status(response.headers()).or(response.extensions().get().copied()).unwrap_or(by_status)
}

pub fn grpc_status(headers: &HeaderMap) -> Option<Code> {
    headers.get(Status::GRPC_STATUS).map(|code| Code::from_bytes(code.as_bytes()))
}

impl Drop for CallRecord {
    fn drop(&mut self) {
        let seconds = self.start.elapsed().as_secs_f64();
        self.metrics.count_call(self.call.method, self.code, seconds);
        if let Some(span) = &self.call.span {
            span.end(self.code);
        }
        macro_rules! log {
            ($level:expr) => {
                tracing::event!(
                    $level,
                    method = self.call.method.name(),
                    code = code_name(self.code),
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
