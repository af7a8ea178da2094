//! What surrounds every call: the token, the deadline, the connection's backlog and the record.

use std::sync::Arc;
use std::time::Instant;

use http::{Request, Response};
use hyper::body::Incoming;
use tokio::sync::oneshot;
use tokio_util::sync::CancellationToken;
use tonic::Status;
use tonic::service::Routes;
use tower::ServiceExt;

use super::backlog::{Backlog, CALL_ALLOWANCE, STREAM_ALLOWANCE};
use super::bodies::{Expiry, RequestBody, ResponseBody};
use super::headers;
use super::record::{Metrics, Record};
use super::security::Token;

const PARSE_STREAM: &str = "ParseStream";
const HEALTH: &str = "Health";
const OTHER: &str = "other";

pub struct Calls {
    pub routes: Routes,
    pub token: Option<Token>,
    pub metrics: Arc<Metrics>,
    pub closing: CancellationToken,
}

/// An extension of each request that has one.
#[derive(Clone, Copy)]
pub struct Deadline(pub Instant);

impl Calls {
    pub async fn answer(&self, mut request: Request<Incoming>, backlog: Backlog) -> Response<ResponseBody> {
        let (method, headers) = (method(request.uri().path()), request.headers());
        let mut record = Record::new(self.metrics.clone(), method, headers::trace(headers));
        let shows = |token: &Token| headers::bearer_token(headers).is_some_and(|given| token.is(given));
        let is_allowed = method == HEALTH || self.token.as_ref().is_none_or(shows);
        let deadline = headers::timeout(headers).and_then(|timeout| Instant::now().checked_add(timeout));
        if let Some(deadline) = deadline {
            request.extensions_mut().insert(Deadline(deadline));
        }
        let share =
            Arc::new(backlog.share(if method == PARSE_STREAM { STREAM_ALLOWANCE } else { CALL_ALLOWANCE }));
        let (mut expiry, (_answering, answered)) = (Expiry::at(deadline), oneshot::channel());
        let request = request.map(|body| RequestBody { parts: Some((body, answered)), share: share.clone() });

        let response = if is_allowed {
            // Dropping the handler drops its ticket, so an expired call is not computed.
            tokio::select! {
                biased;
                status = std::future::poll_fn(|context| expiry.poll(context)) => status.into_http(),
                Ok(response) = self.routes.clone().oneshot(request) => response,
            }
        } else {
            Status::unauthenticated("this server needs its token, as `authorization: Bearer TOKEN`")
                .into_http()
        };
        record.note_status(response.headers());
        let closing =
            [HEALTH, OTHER].contains(&method).then(|| Box::pin(self.closing.clone().cancelled_owned()));
        response.map(|body| ResponseBody { body, expiry, closing, share, record, _answering })
    }
}

/// One of a few names, whatever path a caller makes up.
fn method(path: &str) -> &'static str {
    match path.strip_prefix("/facteur.v1.AddressParser/") {
        Some(name) => {
            ["Parse", "ParseBatch", PARSE_STREAM, "GetModel"].into_iter().find(|&ours| ours == name)
        }
        None => path.starts_with("/grpc.health.v1.Health/").then_some(HEALTH),
    }
    .unwrap_or(OTHER)
}
