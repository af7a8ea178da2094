//! What surrounds every call: the token, the deadline, the connection's backlog and the record.

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};
use std::time::Instant;

use bytes::Bytes;
use futures::StreamExt;
use http::{HeaderMap, Request, Response};
use http_body::Frame;
use http_body_util::{BodyExt, StreamBody};
use hyper::body::Incoming;
use tokio::time::{Sleep, sleep_until};
use tonic::body::Body;
use tonic::service::Routes;
use tonic::{Code, Status};
use tower::ServiceExt;

use super::backlog::{Backlog, CALL_ALLOWANCE, STREAM_ALLOWANCE, Share};
use super::headers;
use super::record::{Metrics, Record};
use super::security::Token;

const HEALTH: &str = "Health";
const PARSE_STREAM: &str = "ParseStream";

pub struct Calls {
    pub routes: Routes,
    pub token: Option<Token>,
    pub metrics: Arc<Metrics>,
}

/// An extension of each request that has one.
#[derive(Clone, Copy)]
pub struct Deadline(pub Instant);

impl Calls {
    pub async fn answer(&self, mut request: Request<Incoming>, backlog: Backlog) -> Response<Answer> {
        let (method, headers) = (method(request.uri().path()), request.headers());
        let mut record = Record::new(self.metrics.clone(), method, headers::trace(headers));
        let is_allowed = method == HEALTH
            || self
                .token
                .as_ref()
                .is_none_or(|token| headers::bearer_token(headers).is_some_and(|given| token.is(given)));
        let deadline = headers::timeout(headers).and_then(|timeout| Instant::now().checked_add(timeout));
        let mut expiry = Expiry(deadline.map(|deadline| Box::pin(sleep_until(deadline.into()))));
        if let Some(deadline) = deadline {
            request.extensions_mut().insert(Deadline(deadline));
        }
        let share =
            Arc::new(backlog.share(if method == PARSE_STREAM { STREAM_ALLOWANCE } else { CALL_ALLOWANCE }));

        let response = if is_allowed {
            let request = request.map(|body| counted(body, share.clone()));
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
        note_status(&mut record, response.headers());
        response.map(|body| Answer { body, expiry, share, record })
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
    .unwrap_or("other")
}

fn counted(body: Incoming, share: Arc<Share>) -> Body {
    Body::new(StreamBody::new(body.into_data_stream().map(move |data| {
        let data = data.map_err(|error| Status::from_error(error.into()))?;
        share.receive(data.len()).map(|()| Frame::data(data))
    })))
}

fn note_status(record: &mut Record, headers: &HeaderMap) {
    if let Some(code) = headers.get(Status::GRPC_STATUS) {
        record.code = Code::from_bytes(code.as_bytes());
    }
}

struct Expiry(Option<Pin<Box<Sleep>>>);

impl Expiry {
    fn poll(&mut self, context: &mut Context) -> Poll<Status> {
        let Some(sleep) = &mut self.0 else { return Poll::Pending };
        // The timer alone would be up to a millisecond late.
        if sleep.deadline() > tokio::time::Instant::now() {
            ready!(sleep.as_mut().poll(context));
        }
        self.0 = None;
        Poll::Ready(Status::deadline_exceeded("the deadline has passed"))
    }
}

/// A response's body, which ends at the deadline.
pub struct Answer {
    body: Body,
    expiry: Expiry,
    share: Arc<Share>,
    record: Record,
}

impl http_body::Body for Answer {
    type Data = Bytes;
    type Error = Status;

    fn poll_frame(self: Pin<&mut Self>, context: &mut Context) -> Poll<Option<Result<Frame<Bytes>, Status>>> {
        let Self { body, expiry, share, record } = self.get_mut();
        let frame = match expiry.poll(context) {
            Poll::Ready(status) => {
                *body = Body::empty();
                let mut trailers = HeaderMap::new();
                Some(status.add_header(&mut trailers).map(|()| Frame::trailers(trailers)))
            }
            Poll::Pending => ready!(Pin::new(body).poll_frame(context)),
        };
        if let Some(trailers) = frame.iter().flatten().find_map(Frame::trailers_ref) {
            note_status(record, trailers);
        }
        Poll::Ready(frame.map(|frame| Ok(frame?.map_data(|data| share.send(data)))))
    }

    fn is_end_stream(&self) -> bool {
        self.body.is_end_stream()
    }
}
