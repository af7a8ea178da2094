//! Connections: their limit, their handshake, and the choice between HTTP/1 and HTTP/2.

mod connection;
mod http1;
mod http2;
mod inbox;
mod listener;
mod socket;

use std::pin::pin;
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::Router;
use hyper_util::rt::TokioIo;
use hyper_util::service::TowerToHyperService;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite};
use tokio::net::{TcpListener, TcpStream};
use tokio::time::timeout;
use tokio_io_timeout::TimeoutWriter;
use tokio_util::sync::CancellationToken;

use self::connection::{CloseReason, Connection, MAX_HEADER_BYTES};
use super::dispatch::Dispatcher;

/// Closing a socket with bytes unread resets it, and the peer can lose its last answers.
const CLOSE_TIMEOUT: Duration = Duration::from_secs(1);
/// The first bytes of an HTTP/2 connection. No HTTP/1 request starts with them.
const HTTP2_PREFIX: [u8; 4] = *b"PRI ";

const MAX_METRICS_CONNECTIONS: usize = 256;
const METRICS_TIMEOUT: Duration = Duration::from_secs(5);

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
        let metrics = &self.dispatcher.metrics;
        let Some(peer) = self.dispatcher.new_peer() else { return metrics.refused_connections.inc() };
        // The jitter keeps clients that connected together from all reconnecting together.
        let expiry = Instant::now() + self.max_age.mul_f64(rand::random_range(0.9..1.1));
        let connection =
            Connection { dispatcher: self.dispatcher.clone(), peer, expiry, keepalive: self.keepalive };
        let peer = socket.peer_addr().ok().map(tracing::field::display);
        metrics.connections.inc();
        match handshake_and_serve(&connection, &mut socket).await {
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
}

async fn handshake_and_serve(connection: &Connection, socket: &mut TcpStream) -> Result<(), CloseReason> {
    socket.set_nodelay(true)?;
    // A probe that connects and hangs up is not a failed handshake.
    if connection.handshake_step(socket.peek(&mut [0])).await? == 0 {
        return Ok(());
    }
    let Some(tls) = connection.dispatcher.security.tls.load_full() else {
        return serve_http(connection, socket).await;
    };
    match connection.handshake_step(tls.acceptor.accept(socket)).await {
        // Boxed, so that a plain connection does not carry its size.
        Ok(socket) => Box::pin(serve_http(connection, socket)).await,
        Err(failure) => {
            connection.dispatcher.metrics.failed_handshakes.inc();
            Err(CloseReason::Tls(failure.into()))
        }
    }
}

async fn serve_http(
    connection: &Connection,
    socket: impl AsyncRead + AsyncWrite + Unpin,
) -> Result<(), CloseReason> {
    let (mut reader, writer) = tokio::io::split(socket);
    let mut prefix = [0; HTTP2_PREFIX.len()];
    connection.handshake_step(reader.read_exact(&mut prefix)).await?;
    let reader = AsyncReadExt::chain(&prefix[..], reader);
    // A call ends itself when its answer goes unread. This catches a socket that is full of other
    // bytes, such as the heads of many small responses.
    let mut writer = TimeoutWriter::new(writer);
    writer.set_timeout(Some(2 * connection.dispatcher.idle_timeout));
    let writer = pin!(writer);
    if prefix == HTTP2_PREFIX {
        http2::serve(connection, reader, writer).await
    } else {
        http1::serve(connection, tokio::io::join(reader, writer)).await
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
