//! What a connection has in either version of HTTP, and why it ends.

use std::error::Error;
use std::io;
use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::time::timeout;
use tonic::Status;

use crate::server::call::Peer;
use crate::server::dispatch::Dispatcher;

pub const MAX_HEADER_BYTES: usize = 16 << 10;
const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(10);

pub struct Connection {
    pub dispatcher: Arc<Dispatcher>,
    pub peer: Arc<Peer>,
    /// When its client is asked to reconnect. Calls that are open then run to their end.
    pub expiry: Instant,
    pub keepalive: Duration,
}

impl Connection {
    /// During a handshake, neither pings nor GOAWAY can end a connection.
    pub async fn handshake_step<T, E: Into<CloseReason>>(
        &self,
        step: impl Future<Output = Result<T, E>>,
    ) -> Result<T, CloseReason> {
        let outcome =
            self.dispatcher.service.closing.run_until_cancelled(timeout(HANDSHAKE_TIMEOUT, step)).await;
        outcome.ok_or(CloseReason::Stopping)?.map_err(|_| CloseReason::HandshakeTimeout)?.map_err(E::into)
    }
}

/// Why a connection was closed, other than in the ordinary way.
#[derive(Debug, thiserror::Error)]
pub enum CloseReason {
    #[error("the server is stopping")]
    Stopping,
    #[error("its handshake took over {HANDSHAKE_TIMEOUT:?}")]
    HandshakeTimeout,
    #[error("its TLS handshake failed: {0}")]
    Tls(Box<CloseReason>),
    #[error("it did not answer a ping")]
    Keepalive,
    #[error("an answer could not be sent: {}", .0.message())]
    Unsent(Status),
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    Http1(#[from] hyper::Error),
    #[error(transparent)]
    Http2(#[from] h2::Error),
}

impl CloseReason {
    /// Probes and clients hang up all the time.
    pub fn is_routine(&self) -> bool {
        match self {
            Self::Stopping | Self::Io(_) => true,
            Self::Http1(error) => !error.is_parse(),
            Self::Http2(error) => error.is_io(),
            _ => false,
        }
    }

    pub fn is_write_timeout(&self) -> bool {
        let cause = match self {
            Self::Http1(error) => error.source().and_then(|cause| cause.downcast_ref::<io::Error>()),
            Self::Http2(error) => error.get_io(),
            Self::Io(error) => Some(error),
            _ => None,
        };
        cause.is_some_and(|cause| cause.kind() == io::ErrorKind::TimedOut)
    }
}
