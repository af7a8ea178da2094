//! Bounds the messages that one connection keeps in memory: requests not yet answered, and answers not yet read.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use bytes::Bytes;
use tonic::Status;

const MAX_CONNECTION_BYTES: usize = 32 << 20;
// What a call may hold even past that, since a proxy puts innocent clients on the same connection.
pub const CALL_ALLOWANCE: usize = 4200;
pub const STREAM_ALLOWANCE: usize = 256 << 10;

/// Of one connection, in bytes.
#[derive(Clone, Default)]
pub struct Backlog(Arc<AtomicUsize>);

/// One call's part of it.
pub struct Share {
    connection: Backlog,
    allowance: usize,
    /// Since the call last answered.
    received: AtomicUsize,
}

impl Backlog {
    pub fn share(self, allowance: usize) -> Share {
        Share { connection: self, allowance, received: AtomicUsize::new(0) }
    }
}

impl Share {
    pub fn receive(&self, bytes: usize) -> Result<(), Status> {
        let total = self.connection.0.fetch_add(bytes, Relaxed) + bytes;
        let own = self.received.fetch_add(bytes, Relaxed) + bytes;
        if total > MAX_CONNECTION_BYTES && own > self.allowance {
            return Err(Status::resource_exhausted(
                "this connection holds over 32 MiB of unanswered requests and unread answers; read those first",
            ));
        }
        Ok(())
    }

    /// The same bytes, which count until the transport has sent and dropped them.
    pub fn send(&self, bytes: Bytes) -> Bytes {
        self.release_received();
        self.connection.0.fetch_add(bytes.len(), Relaxed);
        Bytes::from_owner(Unsent { bytes, connection: self.connection.clone() })
    }

    fn release_received(&self) {
        self.connection.0.fetch_sub(self.received.swap(0, Relaxed), Relaxed);
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        self.release_received();
    }
}

struct Unsent {
    bytes: Bytes,
    connection: Backlog,
}

impl AsRef<[u8]> for Unsent {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

impl Drop for Unsent {
    fn drop(&mut self) {
        self.connection.0.fetch_sub(self.bytes.len(), Relaxed);
    }
}
