//! The two ends of a submitted task: the jobs that go to the workers, and the answers that the caller waits for.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;
use std::time::Instant;

use tokio::sync::oneshot;
use tonic::Status;

use super::admission::{Room, SchedulerClient};
use super::queue::QueuedPart;
use super::task::{Pipeline, Task};
use crate::encoder::DeviceError;

/// Only a restart can recover from it.
#[derive(Debug, Clone, thiserror::Error)]
pub enum Fatal {
    #[error("the device failed: {0}")]
    Device(DeviceError),
    #[error("a compute thread died")]
    WorkerDied,
}

impl From<Fatal> for Status {
    fn from(fatal: Fatal) -> Self {
        Self::unavailable(fatal.to_string())
    }
}

/// A task that has been admitted. Its jobs share it.
pub struct Admitted {
    pub task: Box<dyn Task>,
    pub client: Arc<SchedulerClient>,
    /// Fixed now, so that a reload cannot give one call answers from two models.
    pub pipeline: Arc<Pipeline>,
    pub arrival: Instant,
    pub _room: Room,
}

/// A run of one task's items, which goes into a batch whole.
pub struct ComputeJob {
    pub admitted: Arc<Admitted>,
    pub items: Range<usize>,
    cost: usize,
    reply: oneshot::Sender<Result<WrittenAnswers, Status>>,
}

impl QueuedPart for ComputeJob {
    fn cost(&self) -> usize {
        self.cost
    }

    fn is_abandoned(&self) -> bool {
        self.reply.is_closed()
    }

    fn take_debt(&self) -> usize {
        self.admitted.client.take_debt()
    }
}

impl ComputeJob {
    pub fn finish(self, answers: Result<WrittenAnswers, Status>) {
        // First, so that a caller who has the answers finds the room free again.
        drop(self.admitted);
        self.reply.send(answers).ok();
    }
}

/// The answers of a job or of a whole task, in order.
pub struct WrittenAnswers {
    pub bytes: Vec<u8>,
    /// How many of those each item has.
    pub lengths: Vec<usize>,
    pub first_failure: Option<Status>,
    pub arrival: Instant,
    /// From the start of their first batch to the end of their last.
    pub computed: Range<Instant>,
}

impl WrittenAnswers {
    /// For a call that fails if any item does.
    pub fn unless_failed(mut self) -> Result<Self, Status> {
        self.first_failure.take().map_or(Ok(self), Err)
    }

    /// Each item's bytes.
    pub fn items(&self) -> impl Iterator<Item = &[u8]> {
        let mut rest = &self.bytes[..];
        self.lengths.iter().filter_map(move |&length| rest.split_off(..length))
    }

    fn append(&mut self, next: Self) {
        self.bytes.extend(next.bytes);
        self.lengths.extend(next.lengths);
        self.first_failure = self.first_failure.take().or(next.first_failure);
        self.computed =
            self.computed.start.min(next.computed.start)..self.computed.end.max(next.computed.end);
    }
}

/// Dropping it takes the task out of the queue uncomputed.
pub struct PendingAnswers {
    replies: Vec<oneshot::Receiver<Result<WrittenAnswers, Status>>>,
    arrival: Instant,
}

impl PendingAnswers {
    pub async fn answers(self) -> Result<WrittenAnswers, Status> {
        let mut parts = Vec::with_capacity(self.replies.len());
        // The last job first, so that the caller is woken once and not for each.
        for reply in self.replies.into_iter().rev() {
            parts.push(reply.await.map_err(|_| Fatal::WorkerDied)??);
        }
        let arrival = self.arrival;
        let mut whole = parts.pop().unwrap_or(WrittenAnswers {
            bytes: Vec::new(),
            lengths: Vec::new(),
            first_failure: None,
            arrival,
            computed: arrival..arrival,
        });
        whole.bytes.reserve_exact(parts.iter().map(|part| part.bytes.len()).sum());
        parts.into_iter().rev().for_each(|part| whole.append(part));
        Ok(whole)
    }
}

/// Cuts a task into jobs that cost up to `job_cost`, unless they are a single item.
pub fn split(admitted: Admitted, job_cost: usize) -> (VecDeque<ComputeJob>, PendingAnswers) {
    let admitted = Arc::new(admitted);
    let mut jobs = VecDeque::<ComputeJob>::new();
    let mut replies = Vec::new();
    for item in 0..admitted.task.items() {
        let cost = admitted.task.cost(item);
        match jobs.back_mut() {
            Some(job) if job.cost + cost <= job_cost => {
                job.items.end += 1;
                job.cost += cost;
            }
            _ => {
                let (reply, answers) = oneshot::channel();
                jobs.push_back(ComputeJob { admitted: admitted.clone(), items: item..item + 1, cost, reply });
                replies.push(answers);
            }
        }
    }
    (jobs, PendingAnswers { replies, arrival: admitted.arrival })
}
