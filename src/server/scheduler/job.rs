//! The two ends of submitted work: the jobs that go to the workers, and the answers that the caller waits for.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;
use std::time::Instant;

use tokio::sync::oneshot;

use super::Pipeline;
use super::admission::Room;
use super::queue::Part;
use super::texts::{Text, Texts};
use crate::encoder::DeviceError;
use crate::geocode::Location;
use crate::parser::{Parse, ParseError};
use crate::server::memory::{Account, Charge};

/// About what a job takes, besides its texts and its answers.
const JOB_BYTES: usize = 256;

/// What became of one text.
pub struct Answer<'a> {
    /// Its place in the request.
    pub index: usize,
    pub text: Text<'a>,
    pub parse: Result<Parse<'a>, &'a TextFailure>,
    /// If the task is to geocode, and the text was parsed.
    pub location: Option<&'a Location>,
}

/// Appends an answer in the form that its caller wants. It runs on a compute thread.
pub type WriteAnswer = fn(&Answer, &mut Vec<u8>);

/// Why one text got no address.
#[derive(Debug, Clone, thiserror::Error)]
pub enum TextFailure {
    #[error("{0}")]
    Refused(&'static str),
    #[error(transparent)]
    Parse(ParseError),
    #[error("the server's index is damaged")]
    Index,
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

/// The texts of a call, or of one chunk of a stream.
pub struct Submission {
    pub texts: Texts,
    pub write: WriteAnswer,
    pub account: Arc<Account>,
}

/// A submission that has been admitted. Its jobs share it.
pub struct Admitted {
    pub submission: Submission,
    /// Fixed now, so that a reload cannot give one call answers from two models.
    pub pipeline: Arc<Pipeline>,
    pub arrival: Instant,
    _room: Room,
    _charge: Charge,
}

/// A run of one caller's texts, which goes into a batch whole.
pub struct Job {
    pub admitted: Arc<Admitted>,
    pub range: Range<usize>,
    cost: usize,
    reply: oneshot::Sender<Result<Output, CallFailure>>,
}

/// A job's answers, as its `WriteAnswer` wrote them.
pub struct Output {
    pub bytes: Vec<u8>,
    pub first_failure: Option<TextFailure>,
    pub computed: Range<Instant>,
    pub _charge: Charge,
}

impl Part for Job {
    fn cost(&self) -> usize {
        self.cost
    }

    fn is_abandoned(&self) -> bool {
        self.reply.is_closed()
    }
}

impl Job {
    pub fn texts(&self) -> impl Iterator<Item = Text<'_>> + Clone {
        self.range.clone().map(|index| self.admitted.submission.texts.get(index))
    }

    pub fn finish(self, output: Result<Output, CallFailure>) {
        // First, so that a caller who has the answers finds the room free again.
        drop(self.admitted);
        self.reply.send(output).ok();
    }
}

/// Dropping it takes the texts out of the queue uncomputed.
pub struct PendingAnswers {
    replies: Vec<oneshot::Receiver<Result<Output, CallFailure>>>,
    arrival: Instant,
}

/// All the answers of a request, in order.
pub struct Answers {
    pub bytes: Vec<u8>,
    pub first_failure: Option<TextFailure>,
    pub arrival: Instant,
    /// From the start of its first batch to the end of its last.
    pub computed: Range<Instant>,
}

impl PendingAnswers {
    pub async fn answers(self) -> Result<Answers, CallFailure> {
        let mut outputs = Vec::with_capacity(self.replies.len());
        // The last job first, so that this task is woken once and not for each.
        for reply in self.replies.into_iter().rev() {
            outputs.push(reply.await.map_err(|_| Fatal::WorkerDied)??);
        }
        outputs.reverse();
        let start = outputs.iter().map(|output| output.computed.start).min().unwrap_or(self.arrival);
        let end = outputs.iter().map(|output| output.computed.end).max().unwrap_or(self.arrival);
        let mut bytes = Vec::with_capacity(outputs.iter().map(|output| output.bytes.len()).sum());
        let mut first_failure = None;
        for output in outputs {
            bytes.extend_from_slice(&output.bytes);
            first_failure = first_failure.or(output.first_failure);
        }
        Ok(Answers { bytes, first_failure, arrival: self.arrival, computed: start..end })
    }
}

/// Cuts `submission` into jobs that cost up to `job_cost`.
pub fn jobs(
    submission: Submission,
    pipeline: Arc<Pipeline>,
    room: Room,
    job_cost: usize,
) -> (VecDeque<Job>, PendingAnswers) {
    let runs = submission.texts.split(job_cost);
    let arrival = Instant::now();
    let charge = submission.account.charge(submission.texts.allocated_bytes() + runs.len() * JOB_BYTES);
    let admitted = Arc::new(Admitted { submission, pipeline, arrival, _room: room, _charge: charge });
    let job = |(range, cost)| {
        let (reply, output) = oneshot::channel();
        (Job { admitted: admitted.clone(), range, cost, reply }, output)
    };
    let (jobs, replies) = runs.into_iter().map(job).unzip();
    (jobs, PendingAnswers { replies, arrival })
}
