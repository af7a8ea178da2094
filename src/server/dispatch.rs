//! Admits the calls of all connections, checks their token, reads their bodies, and hands them to `grpc` or `web`.

use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::Router;
use axum::body::Body;
use axum::response::Response;
use http::request::Parts;
use http::{HeaderMap, Request};
use tokio::sync::Notify;
use tokio_util::task::{AbortOnDropHandle, TaskTracker};
use tonic::Status;

use super::background::Background;
use super::body::WholeBody;
use super::budget::{Lifetime, MemoryBudget};
use super::call::{Call, Peer};
use super::cors::Cors;
use super::method::Method;
use super::metrics::ServerMetrics;
use super::record::CallRecord;
use super::security::Security;
use super::service::Service;
use super::traces::Traces;
use super::{grpc, headers, web};

/// A body up to this size is decoded on a network thread, since that takes about a millisecond at worst.
const LIGHT_BODY_BYTES: usize = 64 << 10;

pub struct Dispatcher {
    pub service: Arc<Service>,
    pub grpc_routes: Router,
    pub web_routes: Router,
    pub background: Background,
    pub security: Arc<Security>,
    pub cors: Option<Cors>,
    pub budget: Arc<MemoryBudget>,
    pub metrics: Arc<ServerMetrics>,
    pub traces: Option<Traces>,
    pub idle_timeout: Duration,
}

impl Dispatcher {
    /// `None` if there is no memory for another connection.
    pub fn new_peer(&self) -> Option<Arc<Peer>> {
        Some(Arc::new(Peer {
            account: self.budget.open_account()?,
            client: self.service.scheduler.new_client(),
            idle_timeout: self.idle_timeout,
            stalled: Notify::new(),
        }))
    }

    /// Opens a call, or gives the response that refuses it.
    pub fn admit(&self, head: &Parts, peer: &Arc<Peer>) -> Result<(Arc<Call>, CallRecord), Box<Response>> {
        let method = Method::from_path(head.uri.path());
        let is_grpc = headers::is_grpc(&head.headers);
        let is_lasting = is_grpc && matches!(method, Method::ParseStream | Method::Health | Method::Other);
        let lifetime = if is_lasting { Lifetime::Lasting } else { Lifetime::Brief };
        let permit = peer.account.open_call(lifetime, headers::size(head)).map_err(|refusal| {
            self.metrics.count_call(method, refusal.code(), 0.0);
            let mut response = error_response(method, is_grpc, refusal);
            response.headers_mut().extend(self.cors_headers(&head.method, &head.headers));
            response
        })?;
        let parent = headers::trace(&head.headers);
        let call = Arc::new(Call {
            method,
            is_grpc,
            is_compressed: headers::compression(&head.headers).is_some(),
            deadline: headers::timeout(&head.headers).and_then(|timeout| Instant::now().checked_add(timeout)),
            peer: peer.clone(),
            span: self.traces.as_ref().and_then(|traces| traces.start(method, is_grpc, parent)),
            unsent: TaskTracker::new(),
            _permit: permit,
        });
        Ok((call.clone(), CallRecord::new(self.metrics.clone(), call, parent)))
    }

    /// Returns once the response's headers are ready.
    pub async fn respond(&self, call: &Arc<Call>, request: Request<Body>) -> Response {
        let cors_headers = self.cors_headers(request.method(), request.headers());
        // A browser sends no token with its preflight.
        let is_preflight = self.cors.is_some() && !call.is_grpc && request.method() == http::Method::OPTIONS;
        let mut response = if is_preflight { Response::default() } else { self.answer(call, request).await };
        response.headers_mut().extend(cors_headers);
        response
    }

    fn cors_headers(&self, method: &http::Method, headers: &HeaderMap) -> HeaderMap {
        let cors = self.cors.as_ref().filter(|_| !headers::is_grpc(headers));
        cors.map(|cors| cors.headers(method, headers)).unwrap_or_default()
    }

    async fn answer(&self, call: &Arc<Call>, request: Request<Body>) -> Response {
        if call.method != Method::Health && !self.security.accepts(headers::bearer_token(request.headers())) {
            let refusal =
                Status::unauthenticated("this server needs its token, as `authorization: Bearer TOKEN`");
            return error_response(call.method, call.is_grpc, refusal);
        }
        // Dropping the route's future drops its `PendingAnswers`, so an interrupted call is not computed.
        let outcome = tokio::select! {
            biased;
            status = self.interrupted(call) => Err(status),
            outcome = self.route(call.clone(), request) => outcome,
        };
        outcome.unwrap_or_else(|status| error_response(call.method, call.is_grpc, status))
    }

    async fn route(&self, call: Arc<Call>, request: Request<Body>) -> Result<Response, Status> {
        let routes = if call.is_grpc { self.grpc_routes.clone() } else { self.web_routes.clone() };
        let (mut head, body) = request.into_parts();
        head.extensions.insert(call.clone());
        if call.is_grpc && matches!(call.method, Method::ParseStream | Method::Other) {
            return grpc::respond_to_stream(routes, call, head, body).await;
        }
        let mut body = WholeBody::read(&call, &head.headers, body).await?;
        let is_heavy = call.method.is_upload() || call.is_compressed || body.bytes.len() > LIGHT_BODY_BYTES;
        let respond = async move {
            if call.is_compressed {
                body.reserve_inflated(&call)?;
            }
            match call.is_grpc {
                true => grpc::respond(routes, call, head, body.into()).await,
                false => web::respond(routes, &call, head, body).await,
            }
        };
        if !is_heavy {
            return respond.await;
        }
        let task = AbortOnDropHandle::new(self.background.spawn(respond));
        task.await.unwrap_or_else(|_| Err(Status::internal("the request could not be handled")))
    }

    /// Waits until the call must end: at its deadline, or at shutdown for the streams of health and reflection.
    pub async fn interrupted(&self, call: &Call) -> Status {
        let is_endless = call.is_grpc && matches!(call.method, Method::Health | Method::Other);
        tokio::select! {
            status = call.expired() => status,
            () = self.service.closing.cancelled(), if is_endless => Status::unavailable("the server is stopping"),
        }
    }
}

fn error_response(method: Method, is_grpc: bool, status: Status) -> Response {
    if is_grpc {
        status.into_http()
    } else if method.is_addok() {
        web::addok::error_response(&status)
    } else {
        web::error_response(&status)
    }
}
