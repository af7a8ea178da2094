//! Connections: their limit, their handshake, and the choice between HTTP/1 and HTTP/2.

mod http1;
mod http2;
mod inbox;
mod listener;

use std::error::Error;
use std::io;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use hyper_util::rt::TokioIo;
use hyper_util::service::TowerToHyperService;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite};
use tokio::net::{TcpListener, TcpStream};
use tokio::time::{sleep, timeout};
use tokio_io_timeout::TimeoutWriter;
use tokio_util::sync::CancellationToken;

use super::call::{Dispatcher, Peer};

const MAX_HEADER_BYTES: usize = 16 << 10;
const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(10);
/// Closing a socket with bytes unread resets it, and the peer can lose its last answers.
const CLOSE_TIMEOUT: Duration = Duration::from_secs(1);
/// How HTTP/2 begins, and no request of HTTP/1.
const HTTP2_PREFIX: [u8; 4] = *b"PRI ";

const MAX_METRICS_CONNECTIONS: usize = 256;
const METRICS_TIMEOUT: Duration = Duration::from_secs(5);

/// Why a connection was closed, other than in the ordinary way.
#[derive(Debug, thiserror::Error)]
enum CloseReason {
    #[error("the server is stopping")]
    Stopping,
    #[error("its handshake took over {HANDSHAKE_TIMEOUT:?}")]
    HandshakeTimeout,
    #[error("its TLS handshake failed: {0}")]
    Tls(Box<CloseReason>),
    #[error("it did not answer a ping")]
    Keepalive,
    #[error("an answer could not be sent: {0}")]
    Unsent(String),
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    Http1(#[from] hyper::Error),
    #[error(transparent)]
    Http2(#[from] h2::Error),
}

impl CloseReason {
    /// Probes and clients hang up all the time.
    fn is_routine(&self) -> bool {
        match self {
            Self::Stopping | Self::Io(_) => true,
            Self::Http1(error) => !error.is_parse(),
            Self::Http2(error) => error.is_io(),
            _ => false,
        }
    }

    fn is_write_timeout(&self) -> bool {
        let cause = match self {
            Self::Http1(error) => error.source().and_then(|cause| cause.downcast_ref::<io::Error>()),
            Self::Http2(error) => error.get_io(),
            _ => None,
        };
        cause.is_some_and(|cause| cause.kind() == io::ErrorKind::TimedOut)
    }
}

pub struct Transport {
    pub dispatcher: Arc<Dispatcher>,
    pub max_connections: usize,
    pub max_age: Duration,
    pub keepalive: Duration,
}

impl Transport {
    /// Returns once the port has closed, and then every connection.
    pub async fn serve(self: Arc<Self>, listener: TcpListener) {
        let Dispatcher { budget, metrics, service, .. } = &*self.dispatcher;
        let limit = self.max_connections.min(budget.max_connections());
        let serve = |socket| self.clone().serve_socket(socket);
        listener::accept(listener, limit, &service.closing, serve, || metrics.refused_connections.inc())
            .await;
    }

    async fn serve_socket(self: Arc<Self>, mut socket: TcpStream) {
        let Dispatcher { budget, metrics, .. } = &*self.dispatcher;
        let _charge = budget.charge_connection();
        let peer = socket.peer_addr().ok().map(tracing::field::display);
        metrics.connections.inc();
        match self.handshake_and_serve(&mut socket).await {
            Ok(()) => {
                timeout(CLOSE_TIMEOUT, tokio::io::copy(&mut socket, &mut tokio::io::sink())).await.ok();
                tracing::debug!(peer, "a connection ended");
            }
            Err(reason) if reason.is_write_timeout() => {
                tracing::info!(peer, "closed a connection: it has stopped reading");
            }
            Err(reason) if reason.is_routine() => tracing::debug!(peer, "a connection ended: {reason}"),
            Err(reason) => tracing::info!(peer, "closed a connection: {reason}"),
        }
        metrics.connections.dec();
    }

    async fn handshake_and_serve(&self, socket: &mut TcpStream) -> Result<(), CloseReason> {
        socket.set_nodelay(true)?;
        // A probe that connects and hangs up is not a failed handshake.
        if self.handshake_step(socket.peek(&mut [0])).await? == 0 {
            return Ok(());
        }
        let Some(tls) = self.dispatcher.security.tls.load_full() else {
            return self.serve_http(socket).await;
        };
        match self.handshake_step(tls.acceptor.accept(socket)).await {
            // Boxed, so that a plain connection does not carry its size.
            Ok(socket) => Box::pin(self.serve_http(socket)).await,
            Err(failure) => {
                self.dispatcher.metrics.failed_handshakes.inc();
                Err(CloseReason::Tls(failure.into()))
            }
        }
    }

    async fn serve_http(&self, socket: impl AsyncRead + AsyncWrite + Unpin) -> Result<(), CloseReason> {
        let (mut reader, writer) = tokio::io::split(socket);
        let mut prefix = [0; HTTP2_PREFIX.len()];
        self.handshake_step(reader.read_exact(&mut prefix)).await?;
        let reader = AsyncReadExt::chain(&prefix[..], reader);
        // A call ends itself when its answer goes unread. This catches a socket that is full of other
        // bytes, such as the heads of many small responses.
        let mut writer = TimeoutWriter::new(writer);
        writer.set_timeout(Some(2 * self.dispatcher.idle_timeout));
        let writer = pin!(writer);
        if prefix == HTTP2_PREFIX {
            http2::serve(self, reader, writer).await
        } else {
            http1::serve(self, tokio::io::join(reader, writer)).await
        }
    }

    /// During a handshake, neither pings nor GOAWAY can end a connection.
    async fn handshake_step<T, E: Into<CloseReason>>(
        &self,
        step: impl Future<Output = Result<T, E>>,
    ) -> Result<T, CloseReason> {
        let outcome =
            self.dispatcher.service.closing.run_until_cancelled(timeout(HANDSHAKE_TIMEOUT, step)).await;
        outcome.ok_or(CloseReason::Stopping)?.map_err(|_| CloseReason::HandshakeTimeout)?.map_err(E::into)
    }

    /// Waits until a connection should take no more calls. Those that are open run to their end.
    async fn should_close(&self, peer: &Peer) {
        // Clients that came together must not all come back together.
        let age = self.max_age.mul_f64(rand::random_range(0.9..1.1));
        tokio::select! {
            () = sleep(age) => tracing::debug!("closing a connection for its age"),
            () = peer.stalled.notified() => tracing::info!("closing a connection whose client has stalled"),
            () = self.dispatcher.service.closing.cancelled() => {}
        }
    }
}

/// Runs for as long as the process does, so that it is there all through a shutdown.
pub async fn serve_metrics(listener: TcpListener, routes: Router) {
    let serve = |socket| {
        let connection = hyper::server::conn::http1::Builder::new()
            .keep_alive(false)
            .max_buf_size(MAX_HEADER_BYTES)
            .serve_connection(TokioIo::new(socket), TowerToHyperService::new(routes.clone()));
        async { drop(timeout(METRICS_TIMEOUT, connection).await) }
    };
    listener::accept(listener, MAX_METRICS_CONNECTIONS, &CancellationToken::new(), serve, || {}).await;
}
