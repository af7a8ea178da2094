//! Batches the texts of all clients through one bounded queue. It knows neither gRPC nor HTTP.
//!
//! `admission` lets `texts` in, `job` splits them, `queue` forms the batches, and `workers` run `compute` on them.

mod admission;
mod compute;
mod job;
mod metrics;
mod queue;
mod texts;
mod workers;

use std::io;
use std::sync::Arc;
use std::time::{Duration, Instant};

use arc_swap::ArcSwap;
use prometheus::Registry;

use self::admission::{Admission, Room};
pub use self::admission::{Client, Overloaded};
pub use self::job::{
    Answer, Answers, CallFailure, Fatal, PendingAnswers, Submission, TextFailure, WriteAnswer,
};
use self::metrics::Metrics;
pub use self::metrics::seconds_buckets;
use self::queue::{LANES, Lane};
use self::texts::TYPICAL_COST;
pub use self::texts::{Task, Text, Texts};
use self::workers::Workers;
use crate::geocode::Geocoder;
use crate::parser::Parser;

/// The most that a request of the short lane may cost.
const SHORT_COST: usize = 32 * TYPICAL_COST;

#[derive(Clone, Copy)]
pub struct Settings {
    pub threads: usize,
    /// The cost of a full batch.
    pub batch_tokens: usize,
    /// How long work may be held back, in the hope of filling its batch.
    pub batch_wait: Duration,
    /// Texts of a typical cost that may be waiting or being computed.
    pub queue_size: usize,
}

impl Settings {
    /// The cost that must be under way for no thread to run dry.
    fn saturating_cost(&self) -> usize {
        (4 * self.threads * self.batch_tokens).max(1024 * TYPICAL_COST)
    }
}

/// What answers a request. A reload replaces it.
#[derive(Clone)]
pub struct Pipeline {
    pub parser: Arc<Parser>,
    pub geocoder: Option<Arc<Geocoder>>,
}

pub struct Scheduler {
    pub pipeline: ArcSwap<Pipeline>,
    admission: Admission,
    workers: Arc<Workers>,
}

impl Scheduler {
    pub fn start(pipeline: Pipeline, settings: Settings, registry: &Registry) -> io::Result<Self> {
        let metrics = Metrics::register(registry).map_err(io::Error::other)?;
        let scheduler = Self {
            pipeline: ArcSwap::from_pointee(pipeline),
            admission: Admission::new(settings.queue_size, settings.saturating_cost()),
            workers: Arc::new(Workers::new(settings, metrics)),
        };
        for index in 0..settings.threads {
            let workers = scheduler.workers.clone();
            std::thread::Builder::new().name(format!("facteur-{index}")).spawn(move || workers.work())?;
        }
        Ok(scheduler)
    }

    pub fn new_client(&self) -> Arc<Client> {
        self.admission.new_client()
    }

    /// How far ahead of its answers a single stream must read to keep every thread busy.
    pub fn saturating_cost(&self) -> usize {
        self.workers.settings.saturating_cost()
    }

    /// Waits until the device or a thread fails, after which all work gets that failure.
    pub async fn fatal(&self) -> Fatal {
        self.workers.fatal.wait().await.clone()
    }

    /// Admits all the texts of a call, or refuses them all before doing any work.
    pub fn submit_call(
        &self,
        client: &Arc<Client>,
        submission: Submission,
        deadline: Option<Instant>,
    ) -> Result<PendingAnswers, Overloaded> {
        let room = self.admission.call(client, submission.texts.cost())?;
        Ok(self.submit(Lane::Calls, client, submission, room, deadline))
    }

    /// Admits texts of a stream, waiting while streams have filled their share.
    pub async fn submit_streamed(&self, client: &Client, submission: Submission) -> PendingAnswers {
        let waiting = submission.account.charge(submission.texts.allocated_bytes());
        let room = self.admission.stream(client, submission.texts.cost()).await;
        drop(waiting);
        self.submit(Lane::Streams, client, submission, room, None)
    }

    fn submit(
        &self,
        bulk_lane: Lane,
        client: &Client,
        submission: Submission,
        room: Room,
        deadline: Option<Instant>,
    ) -> PendingAnswers {
        let lane = match submission.texts.len() {
            1 => Lane::Single,
            _ if submission.texts.cost() <= SHORT_COST => Lane::Short,
            _ => bulk_lane,
        };
        // Each lane then finds a place in every batch.
        let job_cost = self.workers.settings.batch_tokens / LANES;
        let (jobs, pending) = job::jobs(submission, self.pipeline.load_full(), room, job_cost);
        self.workers.push(lane, client.id, jobs, deadline);
        pending
    }
}

impl Drop for Scheduler {
    fn drop(&mut self) {
        self.workers.close();
    }
}
