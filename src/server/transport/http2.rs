//! One HTTP/2 connection, and each of its calls.
//!
//! This uses `h2` itself, on which hyper is built. Under hyper, the small frames of a stream that is being held back
//! stay in `h2`, which then ends the whole connection. `tests/server/small_frames.rs` shows it.

use std::future::{pending, poll_fn};
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::task::{Poll, ready};
use std::time::Duration;

use axum::body::Body;
use bytes::Bytes;
use futures::FutureExt;
use futures::future::FusedFuture;
use h2::server::{Builder, SendResponse};
use h2::{Ping, PingPong, Reason, RecvStream, SendStream};
use http::{HeaderMap, Request, Response};
use http_body::Body as _;
use http_body_util::BodyExt;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::time::{sleep, sleep_until, timeout};
use tonic::{Code, Status};

use super::connection::{CloseReason, Connection, MAX_HEADER_BYTES};
use super::inbox;
use super::socket::{GatheringWriter, QuotaReader};
use crate::server::call::Call;
use crate::server::dispatch::Dispatcher;
use crate::server::record::{CallRecord, code_of, grpc_status};

/// Bytes that a client may send on one call before a route reads them.
const CALL_WINDOW_BYTES: u32 = 128 << 10;
/// Bytes of one call's answers that `h2` may hold while the socket is full.
const SEND_BUFFER_BYTES: usize = 64 << 10;
/// More streams than a client can open and reset within one turn's `READ_QUOTA_BYTES`.
const MAX_RESETS: usize = 8192;
/// Resetting a stream on which the client is still sending makes a proxy drop the answers and the
/// status that it has yet to pass on. So the stream is left open, for this long.
const DRAIN_TIMEOUT: Duration = Duration::from_secs(2);
/// How long an interrupted call's last bytes may take to reach the socket.
const FLUSH_TIMEOUT: Duration = Duration::from_millis(100);

pub async fn serve(
    connection: &Connection,
    reader: impl AsyncRead + Unpin,
    writer: impl AsyncWrite + Unpin,
) -> Result<(), CloseReason> {
    let bytes_read = AtomicUsize::new(0);
    let writer = GatheringWriter::new(writer);
    let max_calls = max_calls(connection.dispatcher.metrics.connections.get());
    let handshake = Builder::new()
        .max_concurrent_streams(max_calls)
        .max_header_list_size(MAX_HEADER_BYTES as u32)
        .max_send_buffer_size(SEND_BUFFER_BYTES)
        .initial_window_size(CALL_WINDOW_BYTES)
        // Room for every call's window, or a stalled stream would block the others.
        .initial_connection_window_size(max_calls * CALL_WINDOW_BYTES)
        // Ordinary clients pass these three limits' defaults. The read quota bounds memory instead.
        .max_pending_accept_reset_streams(MAX_RESETS)
        .max_local_error_reset_streams(Some(MAX_RESETS))
        .data_frame_budget(usize::MAX / 2)
        .handshake(tokio::io::join(QuotaReader { reader, bytes_read: &bytes_read }, &writer));
    let mut http2 = connection.handshake_step(handshake).await?;

    let has_received = AtomicBool::new(false);
    let mut expired = pin!(keepalive_expired(http2.ping_pong(), &has_received, connection.keepalive));
    let mut should_close = pin!(should_close(connection).fuse());
    let mut has_waited = false;
    poll_fn(|context| {
        if bytes_read.swap(0, Relaxed) > 0 {
            has_received.store(true, Relaxed);
        }
        if expired.as_mut().poll(context).is_ready() {
            return Poll::Ready(Err(CloseReason::Keepalive));
        }
        if should_close.as_mut().poll(context).is_ready() {
            http2.graceful_shutdown();
        }
        while let Poll::Ready(accepted) = http2.poll_accept(context) {
            let Some((request, respond)) = accepted.transpose()? else { return Poll::Ready(Ok(())) };
            start_call(connection, request, respond);
        }
        // Calls that shared a batch answer together. Waiting one turn lets them share the write too.
        has_waited = !has_waited && !writer.is_empty() && connection.peer.account.open_calls() > 1;
        if has_waited {
            context.waker().wake_by_ref();
        } else {
            ready!(writer.poll_send(context))?;
        }
        Poll::Pending
    })
    .await
}

/// How many calls a new connection may have open at once. Further ones wait in the client.
/// `h2` takes about 1 KiB for each and keeps it until the connection ends, so a crowded server allows fewer.
fn max_calls(open_connections: i64) -> u32 {
    match open_connections {
        ..=128 => 256,
        // Clients assume so many until they are told.
        129..=1024 => 100,
        1025.. => 8,
    }
}

/// Waits until the connection should take no more calls.
async fn should_close(connection: &Connection) {
    tokio::select! {
        () = sleep_until(connection.expiry.into()) => tracing::debug!("closing a connection for its age"),
        () = connection.peer.stalled.notified() => tracing::info!("closing a connection whose client has stalled"),
        () = connection.dispatcher.service.closing.cancelled() => {}
    }
}

/// Pings a silent peer, and returns if it stays silent.
async fn keepalive_expired(pings: Option<PingPong>, has_received: &AtomicBool, interval: Duration) {
    let Some(mut pings) = pings else { return pending().await };
    loop {
        sleep(interval).await;
        if !has_received.swap(false, Relaxed) {
            let pong = timeout(interval, pings.ping(Ping::opaque())).await;
            if !matches!(pong, Ok(Ok(_))) && !has_received.load(Relaxed) {
                return;
            }
        }
    }
}

fn start_call(connection: &Connection, request: Request<RecvStream>, respond: SendResponse<Bytes>) {
    let dispatcher = &connection.dispatcher;
    let (head, stream) = request.into_parts();
    let (call, record) = match dispatcher.admit(&head, &connection.peer) {
        Ok(admitted) => admitted,
        Err(refusal) => {
            send_refusal(*refusal, respond).ok();
            return;
        }
    };
    let is_compressed = call.is_compressed;
    // The future takes kilobytes, and tokio would copy it several times.
    let serve =
        Box::pin(serve_call(dispatcher.clone(), call, record, Request::from_parts(head, stream), respond));
    // tonic inflates and compresses each message in the task that reads or sends it.
    if is_compressed {
        dispatcher.background.spawn(serve);
    } else {
        tokio::spawn(serve);
    }
}

/// Sends it without waiting, so that a flood of refused calls starts no task.
fn send_refusal(refusal: Response<Body>, mut respond: SendResponse<Bytes>) -> Result<(), h2::Error> {
    let (head, mut body) = refusal.into_parts();
    let mut stream = respond.send_response(Response::from_parts(head, ()), body.is_end_stream())?;
    match body.frame().now_or_never().flatten().and_then(|frame| frame.ok()?.into_data().ok()) {
        Some(data) => stream.send_data(data, true),
        None => Ok(()),
    }
}

async fn serve_call(
    dispatcher: Arc<Dispatcher>,
    call: Arc<Call>,
    mut record: CallRecord,
    request: Request<RecvStream>,
    respond: SendResponse<Bytes>,
) {
    let (head, stream) = request.into_parts();
    let (body, receiving) = inbox::receive(stream, &call);
    let mut receiving = pin!(receiving.fuse());
    record.code = tokio::select! {
        biased;
        never = receiving.as_mut().then(|()| pending()) => never,
        code = answer(&dispatcher, &call, Request::from_parts(head, body), respond) => code,
    };
    drop(record);
    if !receiving.is_terminated() {
        timeout(DRAIN_TIMEOUT, receiving).await.ok();
    }
}

/// Sends the response, and returns how the call ended.
async fn answer(
    dispatcher: &Dispatcher,
    call: &Arc<Call>,
    request: Request<Body>,
    mut respond: SendResponse<Bytes>,
) -> Code {
    let response = tokio::select! {
        biased;
        _ = poll_fn(|context| respond.poll_reset(context)) => return Code::Cancelled,
        response = dispatcher.respond(call, request) => response,
    };
    let code = code_of(&response);
    let (head, body) = response.into_parts();
    let Ok(mut stream) = respond.send_response(Response::from_parts(head, ()), body.is_end_stream()) else {
        return Code::Cancelled;
    };
    if body.is_end_stream() {
        return code;
    }
    let interrupted = dispatcher.interrupted(call).inspect(|status| {
        if status.code() == Code::DeadlineExceeded && !call.unsent.is_empty() {
            call.peer.stalled.notify_one();
        }
    });
    let sent = tokio::select! {
        biased;
        sent = send_body(call, body, &mut stream) => sent,
        // An error's body is always sent, since it may be what reports the interruption.
        status = interrupted, if code == Code::Ok => Err(status),
    };
    match sent {
        Ok(code_in_trailers) => code_in_trailers.unwrap_or(code),
        Err(status) => abort(call, &status, stream).await,
    }
}

/// Returns once all has reached the socket, with the code in the trailers if there were any.
async fn send_body(
    call: &Call,
    mut body: Body,
    stream: &mut SendStream<Bytes>,
) -> Result<Option<Code>, Status> {
    let mut bytes_sent = 0;
    let code = loop {
        let frame = tokio::select! {
            biased;
            frame = body.frame() => frame.transpose().map_err(|_| Status::internal("the response failed"))?,
            _ = poll_fn(|context| stream.poll_reset(context)) => return Err(cancelled()),
        };
        match frame.map(|frame| frame.into_data()) {
            Some(Ok(data)) => {
                let is_last = body.is_end_stream();
                let length = data.len();
                call.wait_for_reader(bytes_sent, send_data(stream, data, is_last)).await??;
                bytes_sent = bytes_sent.saturating_add(length);
                if is_last {
                    break None;
                }
            }
            Some(Err(frame)) => {
                let trailers = frame.into_trailers().unwrap_or_default();
                let code = grpc_status(&trailers);
                stream.send_trailers(trailers).map_err(|_| cancelled())?;
                break code;
            }
            None => {
                stream.send_data(Bytes::new(), true).map_err(|_| cancelled())?;
                break None;
            }
        }
    };
    drop(body);
    call.wait_for_client(call.all_sent()).await?;
    Ok(code)
}

/// Gives `h2` only what the client's window allows, so that a status can still follow at any time.
async fn send_data(stream: &mut SendStream<Bytes>, mut data: Bytes, is_last: bool) -> Result<(), Status> {
    loop {
        stream.reserve_capacity(data.len());
        let mut capacity = stream.capacity();
        if capacity == 0 && !data.is_empty() {
            let granted = poll_fn(|context| stream.poll_capacity(context)).await;
            capacity = granted.and_then(Result::ok).ok_or_else(cancelled)?;
        }
        let piece = data.split_to(capacity.min(data.len()));
        stream.send_data(piece, is_last && data.is_empty()).map_err(|_| cancelled())?;
        if data.is_empty() {
            return Ok(());
        }
    }
}

/// Ends a response part-way: with its status if that can still be sent, and otherwise with a reset.
async fn abort(call: &Call, status: &Status, mut stream: SendStream<Bytes>) -> Code {
    let mut trailers = HeaderMap::new();
    let has_status = call.is_grpc
        && status.add_header(&mut trailers).is_ok()
        && stream.send_trailers(trailers).is_ok()
        && timeout(FLUSH_TIMEOUT, call.all_sent()).await.is_ok();
    if !has_status {
        stream.send_reset(Reason::CANCEL);
    }
    status.code()
}

fn cancelled() -> Status {
    Status::cancelled("the client has gone")
}
