//! Why the server drives `h2` itself. A stream that is held back fills its window with small frames, as gRPC libraries
//! send one for each message. hyper leaves those in `h2`, which allows them half of the connection's window at 256
//! bytes each, and then ends the connection. A wider window would let one connection take that much more memory.

use std::convert::Infallible;
use std::future::pending;

use bytes::Bytes;
use h2::Reason;
use hyper::server::conn::http2::Builder;
use hyper::service::service_fn;
use hyper_util::rt::{TokioExecutor, TokioIo};
use tokio::net::TcpListener;
use tonic::Code;

use crate::process::Server;
use crate::raw::{RawClient, framed};
use crate::{single, soon, streamed, until};

const STREAMS: usize = 40;
const WINDOW_BYTES: usize = 128 << 10;

/// Returns the streams, to keep them open.
async fn fill_streams(raw: &mut RawClient) -> impl Sized + use<> {
    let message = Bytes::from(framed(&streamed("", "12 rue de la Paix 75002 Paris")));
    let mut streams = Vec::new();
    for _ in 0..STREAMS {
        streams.push(raw.open("ParseStream", &[]).await);
    }
    for (_, request) in &mut streams {
        (0..3000).for_each(|_| request.send_data(message.clone(), false).unwrap());
    }
    streams
}

#[tokio::test]
async fn unread_streams_of_small_frames_do_not_cost_the_connection() {
    let server = Server::start(&[]);
    let mut raw = RawClient::connect(&server.address).await;
    let _streams = fill_streams(&mut raw).await;
    until(|| server.metric("memory_used_bytes") > (STREAMS * WINDOW_BYTES) as f64).await;
    assert_eq!(raw.call("Parse", &[], framed(&single("Caen"))).await.status.code(), Code::Ok);
}

/// If this fails, hyper may now be able to serve HTTP/2 for us.
#[tokio::test]
async fn under_hyper_with_the_same_windows_they_do() {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap().to_string();
    let hold_back = service_fn(async |_unread| pending::<Result<http::Response<String>, Infallible>>().await);
    let server = tokio::spawn(async move {
        let socket = TokioIo::new(listener.accept().await.unwrap().0);
        Builder::new(TokioExecutor::new())
            .initial_stream_window_size(WINDOW_BYTES as u32)
            .initial_connection_window_size(256 * WINDOW_BYTES as u32)
            .serve_connection(socket, hold_back)
            .await
    });
    let mut raw = RawClient::connect(&address).await;
    let _streams = fill_streams(&mut raw).await;
    let error = soon(server).await.unwrap().unwrap_err();
    let cause: &h2::Error = std::error::Error::source(&error).unwrap().downcast_ref().unwrap();
    assert_eq!(cause.reason(), Some(Reason::ENHANCE_YOUR_CALM));
}
