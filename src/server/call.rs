//! One call, in any protocol: its place in the budget, and its time limits.

use std::future::pending;
use std::sync::Arc;
use std::time::{Duration, Instant};

use bytes::Bytes;
use tokio::sync::Notify;
use tokio::time::{sleep_until, timeout};
use tokio_util::task::TaskTracker;
use tonic::Status;

use super::budget::{Account, CallPermit, with_guard};
use super::method::Method;
use super::scheduler::{SchedulerClient, WrittenAnswers};
use super::traces::CallSpan;

/// A stream gets one more idle timeout for each so many bytes that it has been sent, up to `MAX_IDLE_TIMEOUTS`.
const BYTES_PER_IDLE_TIMEOUT: usize = 256 << 10;
const MAX_IDLE_TIMEOUTS: usize = 10;

/// What the calls of one connection share.
pub struct Peer {
    pub client: Arc<SchedulerClient>,
    pub account: Arc<Account>,
    pub idle_timeout: Duration,
    /// Notified when the client has stopped reading or sending, so that its connection is closed.
    pub stalled: Notify,
}

/// An admitted call. Routes get it from their request's extensions.
pub struct Call {
    pub method: Method,
    pub is_grpc: bool,
    /// Whether the request names a compression, known or not.
    pub is_compressed: bool,
    pub deadline: Option<Instant>,
    pub peer: Arc<Peer>,
    pub span: Option<CallSpan>,
    /// Has a token for each part of the answer that has yet to reach the socket.
    pub unsent: TaskTracker,
    pub _permit: CallPermit,
}

impl Call {
    /// Waits for a step that depends on the client, until the idle timeout.
    pub async fn wait_for_client<T>(&self, step: impl Future<Output = T>) -> Result<T, Status> {
        self.wait_for_reader(0, step).await
    }

    /// As `wait_for_client`, with more time for a client that was sent many answers. Python's grpcio buffers 10,000
    /// answers and takes more only once half are read, so a slow reader would look like a stalled one.
    pub async fn wait_for_reader<T>(
        &self,
        bytes_sent: usize,
        step: impl Future<Output = T>,
    ) -> Result<T, Status> {
        let timeouts = (1 + bytes_sent / BYTES_PER_IDLE_TIMEOUT).min(MAX_IDLE_TIMEOUTS);
        let limit = self.peer.idle_timeout * timeouts as u32;
        timeout(limit, step).await.map_err(|_| {
            self.peer.stalled.notify_one();
            Status::deadline_exceeded(format!(
                "the server waited {limit:?} for the client to read its answers or finish its request"
            ))
        })
    }

    /// Waits until the deadline, if there is one.
    pub async fn expired(&self) -> Status {
        match self.deadline {
            // The timer alone would be up to a millisecond late.
            Some(deadline) if deadline <= Instant::now() => {}
            Some(deadline) => sleep_until(deadline.into()).await,
            None => pending().await,
        }
        Status::deadline_exceeded("the deadline has passed")
    }

    /// The same bytes, which count against the budget until the transport has written and dropped them.
    pub fn charge_until_sent(&self, bytes: Bytes) -> Bytes {
        let guard = (self.peer.account.charge_answer(bytes.len()), self.unsent.token());
        with_guard(bytes, guard)
    }

    /// Waits until the transport holds nothing from `charge_until_sent`.
    pub async fn all_sent(&self) {
        self.unsent.close();
        self.unsent.wait().await;
    }

    pub fn trace_answers(&self, answers: &WrittenAnswers) {
        if let Some(span) = &self.span {
            span.add_children(answers);
        }
    }
}
