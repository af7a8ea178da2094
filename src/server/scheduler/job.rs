//! The two ends of submitted work: the jobs that go to the workers, and the caller's ticket.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Instant;

use prometheus::IntGauge;
use tokio::sync::oneshot;

use super::admission::{Room, size};
use super::queue::Part;
use crate::encoder::DeviceError;
use crate::parser::Address;
use crate::parser::ParseError;
use crate::tagging::Tokens;

pub struct Request {
    pub text: String,
    pub tokens: Tokens,
}

pub type Answer = Result<Address, TextFailure>;
pub type Answers = Result<Vec<Answer>, CallFailure>;

/// Why one text got no address.
#[derive(Debug, thiserror::Error)]
pub enum TextFailure {
    #[error(transparent)]
    Parse(#[from] ParseError),
    #[error("the batch that held this text failed")]
    Lost,
}

/// Why none of them did.
#[derive(Debug, Clone, thiserror::Error)]
pub enum CallFailure {
    #[error("the server is too busy to answer before the deadline")]
    TooLate,
    #[error(transparent)]
    Fatal(#[from] Fatal),
}

/// Only a restart can recover from it.
#[derive(Debug, Clone, thiserror::Error)]
pub enum Fatal {
    #[error("the device failed: {0}")]
    Device(DeviceError),
    #[error("a compute thread died")]
    WorkerDied,
}

/// A run of one caller's texts, which goes into a batch whole.
pub struct Job {
    pub requests: Vec<Request>,
    pub arrival: Instant,
    size: usize,
    reply: oneshot::Sender<Answers>,
    held: Held,
}

/// What a job holds until it is computed, whether or not the caller reads the answer.
struct Held {
    _room: Arc<Room>,
    depth: IntGauge,
    texts: i64,
}

impl Drop for Held {
    fn drop(&mut self) {
        self.depth.sub(self.texts);
    }
}

impl Part for Job {
    fn size(&self) -> usize {
        self.size
    }

    fn is_abandoned(&self) -> bool {
        self.reply.is_closed()
    }
}

impl Job {
    pub fn finish(self, answers: Answers) {
        // First, so that a caller who has the answers finds the room free again.
        drop(self.held);
        self.reply.send(answers).ok();
    }
}

/// The claim to the answers. Dropping it takes the texts out of the queue uncomputed.
pub struct Ticket(Vec<(oneshot::Receiver<Answers>, usize)>);

impl Ticket {
    /// One for each text, in order.
    pub async fn answers(self) -> Result<impl Iterator<Item = Answer> + use<>, CallFailure> {
        let mut parts = Vec::with_capacity(self.0.len());
        for (reply, texts) in self.0 {
            let lost = |_| Ok((0..texts).map(|_| Err(TextFailure::Lost)).collect());
            parts.push(reply.await.unwrap_or_else(lost)?);
        }
        Ok(parts.into_iter().flatten())
    }
}

/// Cuts `requests` into jobs of up to `job_size`, and counts them in `depth` for as long as they live.
pub fn jobs(
    requests: Vec<Request>,
    job_size: usize,
    room: Room,
    depth: &IntGauge,
) -> (VecDeque<Job>, Ticket) {
    let (mut jobs, mut replies) = (VecDeque::new(), Vec::new());
    let (room, arrival, mut rest) = (Arc::new(room), Instant::now(), requests.into_iter());
    while let Some((first, others)) = rest.as_slice().split_first() {
        let (mut texts, mut total) = (1, size(&first.text));
        for next in others.iter().map(|request| size(&request.text)) {
            if total + next > job_size {
                break;
            }
            (texts, total) = (texts + 1, total + next);
        }
        depth.add(texts as i64);
        let held = Held { _room: room.clone(), depth: depth.clone(), texts: texts as i64 };
        let (reply, answers) = oneshot::channel();
        jobs.push_back(Job {
            requests: rest.by_ref().take(texts).collect(),
            arrival,
            size: total,
            reply,
            held,
        });
        replies.push((answers, texts));
    }
    (jobs, Ticket(replies))
}
