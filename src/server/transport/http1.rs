//! One HTTP/1 connection, which hyper serves.

use std::convert::Infallible;
use std::pin::pin;
use std::time::Instant;

use axum::body::Body;
use axum::response::IntoResponse;
use futures::channel::mpsc;
use futures::{StreamExt, TryStreamExt};
use http::header::CONNECTION;
use http::{HeaderValue, Request, StatusCode};
use hyper::body::Incoming;
use hyper::server::conn::http1::Builder;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::io::{AsyncRead, AsyncWrite};
use tonic::Code;

use super::connection::{CloseReason, Connection, MAX_HEADER_BYTES};
use crate::server::call::Call;
use crate::server::record::{CallRecord, code_of};

pub async fn serve(
    connection: &Connection,
    socket: impl AsyncRead + AsyncWrite + Unpin,
) -> Result<(), CloseReason> {
    let dispatcher = &*connection.dispatcher;
    let (responded, responses) = mpsc::unbounded();
    let service = service_fn(move |request: Request<Incoming>| {
        let responded = responded.clone();
        async move {
            let (head, body) = request.into_parts();
            let (call, record) = match dispatcher.admit(&head, &connection.peer) {
                Ok(admitted) => admitted,
                Err(refusal) => return Ok(*refusal),
            };
            let mut response = if call.is_grpc {
                (StatusCode::HTTP_VERSION_NOT_SUPPORTED, "gRPC needs HTTP/2\n").into_response()
            } else {
                dispatcher.respond(&call, Request::from_parts(head, Body::new(body))).await
            };
            // Closing between two requests would lose the one that the client may be sending.
            if Instant::now() >= connection.expiry || !*dispatcher.service.is_serving.borrow() {
                response.headers_mut().insert(CONNECTION, HeaderValue::from_static("close"));
            }
            responded.unbounded_send((call, record, code_of(&response))).ok();
            Ok::<_, Infallible>(response)
        }
    });
    let serve = async {
        let mut serving = pin!(
            Builder::new()
                .timer(TokioTimer::new())
                // This also closes a connection that is idle between requests.
                .header_read_timeout(dispatcher.idle_timeout)
                .half_close(true)
                .max_buf_size(MAX_HEADER_BYTES)
                // Otherwise hyper would copy answers into a buffer that the budget does not see.
                .writev(true)
                .serve_connection(TokioIo::new(socket), service)
        );
        tokio::select! {
            biased;
            outcome = &mut serving => return Ok(outcome?),
            () = dispatcher.service.closing.cancelled() => serving.as_mut().graceful_shutdown(),
        }
        Ok(serving.await?)
    };
    let deliver = responses.map(Ok).try_for_each_concurrent(None, |(call, record, code)| async move {
        deliver(&call, record, code).await
    });
    tokio::try_join!(biased; serve, deliver).map(drop)
}

/// Waits for a response to be written. HTTP/1 can give one up only by closing the connection.
async fn deliver(call: &Call, mut record: CallRecord, code: Code) -> Result<(), CloseReason> {
    let outcome = tokio::select! {
        biased;
        sent = call.wait_for_client(call.all_sent()) => sent,
        status = call.expired() => Err(status),
    };
    record.code = outcome.as_ref().map_or_else(|status| status.code(), |()| code);
    outcome.map_err(CloseReason::Unsent)
}
