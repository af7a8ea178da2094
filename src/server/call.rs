//! What surrounds every call, in any protocol: its memory, its time limits and the token.

use std::future::pending;
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::Router;
use axum::body::Body;
use axum::response::Response;
use http::Request;
use http::request::Parts;
use tokio::sync::Notify;
use tokio::time::{sleep_until, timeout};
use tonic::Status;
use tower::ServiceExt;

use super::memory::{Account, Budget};
use super::method::Method;
use super::metrics::Metrics;
use super::record::CallRecord;
use super::scheduler::{Answers, Client};
use super::security::Security;
use super::service::Service;
use super::traces::{CallSpan, Traces};
use super::{headers, web};

/// About what a call takes in tasks and tables, besides its headers.
const CALL_BYTES: usize = 6 << 10;
/// The same for health and reflection, for which tonic keeps buffers.
const TONIC_CALL_BYTES: usize = 32 << 10;
/// A stream gets one more idle timeout for each so many bytes that it has been sent, up to `MAX_IDLE_TIMEOUTS`.
const BYTES_PER_IDLE_TIMEOUT: usize = 256 << 10;
const MAX_IDLE_TIMEOUTS: usize = 10;

/// What the calls of one connection share.
pub struct Peer {
    pub client: Arc<Client>,
    /// Notified when the client has stopped reading or sending, so that it gives up its connection.
    pub stalled: Notify,
}

/// Routes find it among a request's extensions.
pub struct Call {
    pub method: Method,
    pub is_grpc: bool,
    pub deadline: Option<Instant>,
    pub account: Arc<Account>,
    pub peer: Arc<Peer>,
    pub span: Option<CallSpan>,
    idle_timeout: Duration,
}

impl Call {
    /// Waits for a step that depends on the client, until the idle timeout.
    pub async fn wait_for_client<T>(&self, step: impl Future<Output = T>) -> Result<T, Status> {
        self.wait_for_reader(0, step).await
    }

    /// As `wait_for_client`, but for longer if the client has many answers to get through. grpcio buffers
    /// 10,000 and asks for more only when its program has read half, so a slow program looks like a stalled one.
    pub async fn wait_for_reader<T>(
        &self,
        bytes_sent: usize,
        step: impl Future<Output = T>,
    ) -> Result<T, Status> {
        let timeouts = (1 + bytes_sent / BYTES_PER_IDLE_TIMEOUT).min(MAX_IDLE_TIMEOUTS);
        let limit = self.idle_timeout * timeouts as u32;
        timeout(limit, step).await.map_err(|_| {
            self.peer.stalled.notify_one();
            Status::deadline_exceeded(format!(
                "the server waited {limit:?} for the client to read its answers or finish its request"
            ))
        })
    }

    /// Waits until the call must end: at its deadline, or when its memory is taken back.
    pub async fn interrupted(&self) -> Status {
        let deadline = async {
            match self.deadline {
                Some(deadline) => sleep_until(deadline.into()).await,
                None => pending().await,
            }
        };
        tokio::select! {
            () = deadline => deadline_passed(),
            () = self.account.evicted() => out_of_memory(),
        }
    }

    pub fn trace_answers(&self, answers: &Answers) {
        if let Some(span) = &self.span {
            span.add_children(answers);
        }
    }

    fn error_response(&self, status: Status) -> Response {
        if self.is_grpc { status.into_http() } else { web::error_response(&status) }
    }
}

fn deadline_passed() -> Status {
    Status::deadline_exceeded("the deadline has passed")
}

pub fn out_of_memory() -> Status {
    Status::resource_exhausted(
        "the server's memory budget is full, and this call held among the most for the longest; \
         read answers as they come, and retry after a pause",
    )
}

/// Begins and routes the calls of all connections.
pub struct Dispatcher {
    pub service: Arc<Service>,
    pub grpc_routes: Router,
    pub web_routes: Router,
    pub security: Arc<Security>,
    pub budget: Arc<Budget>,
    pub metrics: Arc<Metrics>,
    pub traces: Option<Traces>,
    pub idle_timeout: Duration,
}

impl Dispatcher {
    pub fn new_peer(&self) -> Arc<Peer> {
        Arc::new(Peer { client: self.service.scheduler.new_client(), stalled: Notify::new() })
    }

    pub fn begin(&self, head: &Parts, peer: Arc<Peer>) -> (Arc<Call>, CallRecord) {
        let method = Method::from_path(head.uri.path());
        let is_grpc = headers::is_grpc(&head.headers);
        let is_tonic = is_grpc && matches!(method, Method::Health | Method::Other);
        let overhead = headers::size(head) + if is_tonic { TONIC_CALL_BYTES } else { CALL_BYTES };
        let parent = headers::trace(&head.headers);
        let call = Arc::new(Call {
            method,
            is_grpc,
            deadline: headers::timeout(&head.headers).and_then(|timeout| Instant::now().checked_add(timeout)),
            account: self.budget.open_account(overhead),
            peer,
            span: self.traces.as_ref().and_then(|traces| traces.start(method, is_grpc, parent)),
            idle_timeout: self.idle_timeout,
        });
        (call.clone(), CallRecord::new(self.metrics.clone(), call, parent))
    }

    /// Returns once the response's headers are ready.
    pub async fn respond(&self, call: &Arc<Call>, mut request: Request<Body>) -> Response {
        if call.method != Method::Health && !self.security.accepts(headers::bearer_token(request.headers())) {
            let refusal =
                Status::unauthenticated("this server needs its token, as `authorization: Bearer TOKEN`");
            return call.error_response(refusal);
        }
        // The timer alone would be up to a millisecond late.
        if call.deadline.is_some_and(|deadline| deadline <= Instant::now()) {
            return call.error_response(deadline_passed());
        }
        request.extensions_mut().insert(call.clone());
        let routes = if call.is_grpc { &self.grpc_routes } else { &self.web_routes };
        // Dropping the route's future drops its `PendingAnswers`, so an interrupted call is not computed.
        tokio::select! {
            biased;
            Ok(response) = routes.clone().oneshot(request) => response,
            status = self.interrupted(call) => call.error_response(status),
        }
    }

    /// As `Call::interrupted`. The streams of health and reflection also end at shutdown.
    pub async fn interrupted(&self, call: &Call) -> Status {
        let is_endless = call.is_grpc && matches!(call.method, Method::Health | Method::Other);
        tokio::select! {
            status = call.interrupted() => status,
            () = self.service.closing.cancelled(), if is_endless => Status::unavailable("the server is stopping"),
        }
    }
}
