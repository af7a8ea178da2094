//! One HTTP/2 connection: its handshake, its limits and its polite end.
//!
//! tonic's own transport has no limit on connections and no jitter on their age, and ends an expired
//! call with CANCELLED and an expired stream never.

use std::convert::Infallible;
use std::error::Error;
use std::io;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use hyper::server::conn::http2;
use hyper::service::service_fn;
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite};
use tokio::net::TcpStream;
use tokio::time::timeout;
use tokio_rustls::TlsAcceptor;

use super::backlog::Backlog;
use super::call::Calls;

/// Further calls on a connection wait in the client.
const MAX_CALLS: u32 = 256;
/// Bytes that a client may send on one call before the server reads them.
const CALL_WINDOW_BYTES: u32 = 128 << 10;
/// Bytes of one stream's answers that may wait to be sent.
const SEND_BUFFER_BYTES: usize = 64 << 10;
const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(10);
const PREFACE_BYTES: usize = 24;
const LINGER: Duration = Duration::from_secs(1);

type Failure = Box<dyn Error + Send + Sync>;

pub struct Connections {
    pub calls: Calls,
    pub tls: Option<TlsAcceptor>,
    pub max_age: Duration,
    pub keepalive: Duration,
}

impl Connections {
    pub async fn serve(self: Arc<Self>, mut socket: TcpStream) {
        self.calls.metrics.connections.inc();
        match self.clone().secure_and_converse(&mut socket).await {
            // Closing a socket with bytes unread resets it, and the peer can lose its last answers.
            Ok(()) => drop(timeout(LINGER, tokio::io::copy(&mut socket, &mut tokio::io::sink())).await),
            Err(error) => tracing::debug!("a connection failed: {error}"),
        }
        self.calls.metrics.connections.dec();
    }

    async fn secure_and_converse(self: Arc<Self>, socket: &mut TcpStream) -> Result<(), Failure> {
        socket.set_nodelay(true)?;
        match &self.tls {
            Some(tls) => self.converse(self.promptly(tls.accept(socket)).await?).await,
            None => self.converse(socket).await,
        }
    }

    /// For the steps of a handshake, during which neither keepalives nor GOAWAY work.
    async fn promptly<Done>(&self, step: impl Future<Output = io::Result<Done>>) -> Result<Done, Failure> {
        let done = self.calls.closing.run_until_cancelled(timeout(HANDSHAKE_TIMEOUT, step)).await;
        Ok(done.ok_or("the server is stopping")???)
    }

    async fn converse(self: &Arc<Self>, socket: impl AsyncRead + AsyncWrite + Unpin) -> Result<(), Failure> {
        let ((mut reader, writer), mut preface) = (tokio::io::split(socket), [0; PREFACE_BYTES]);
        self.promptly(reader.read_exact(&mut preface)).await?;
        let socket = tokio::io::join(AsyncReadExt::chain(&preface[..], reader), writer);

        let backlog = Backlog::default();
        let answer = service_fn(|request| {
            let (this, backlog) = (self.clone(), backlog.clone());
            async move { this.calls.answer(request, backlog).await }.map(Ok::<_, Infallible>)
        });
        let mut connection = pin!(
            http2::Builder::new(TokioExecutor::new())
                .timer(TokioTimer::new())
                .auto_date_header(false)
                .keep_alive_interval(self.keepalive)
                .keep_alive_timeout(self.keepalive)
                .max_concurrent_streams(MAX_CALLS)
                .max_send_buf_size(SEND_BUFFER_BYTES)
                .initial_stream_window_size(CALL_WINDOW_BYTES)
                // Room for every call's window, or a stalled stream would block the others.
                .initial_connection_window_size(MAX_CALLS * CALL_WINDOW_BYTES)
                .serve_connection(TokioIo::new(socket), answer)
        );
        // Clients that came together must not all come back together.
        let age = self.max_age.mul_f64(rand::random_range(0.9..1.1));
        tokio::select! {
            outcome = &mut connection => return Ok(outcome?),
            _ = timeout(age, self.calls.closing.cancelled()) => {}
        }
        // GOAWAY: new calls go elsewhere, and open ones run to their end.
        connection.as_mut().graceful_shutdown();
        Ok(connection.await?)
    }
}
