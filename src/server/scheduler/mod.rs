//! Batches the texts of all clients through one bounded queue. It knows nothing of gRPC.
//!
//! `admission` lets texts in, `job` parcels them, `queue` cuts the batches and `workers` computes them.

mod admission;
mod job;
mod metrics;
mod queue;
mod workers;

use std::io;
use std::sync::Arc;
use std::time::{Duration, Instant};

use prometheus::Registry;

use self::admission::{Admission, Room};
pub use self::admission::{Overloaded, size};
pub use self::job::{Answer, CallFailure, Fatal, Request, TextFailure, Ticket};
use self::metrics::Metrics;
pub use self::metrics::seconds_buckets;
use self::queue::{LANES, Lane};
use self::workers::Workers;
use crate::parser::{ModelInfo, Parser};

/// The size of 32 typical addresses.
const SHORT: usize = 512;

#[derive(Clone, Copy)]
pub struct Settings {
    pub threads: usize,
    /// The `size` of a full batch.
    pub batch_tokens: usize,
    /// How long work may be held back, in the hope of filling its batch.
    pub batch_wait: Duration,
    /// Texts of a typical size that may be waiting or being computed.
    pub queue_size: usize,
}

pub struct Scheduler {
    admission: Admission,
    workers: Arc<Workers>,
}

impl Scheduler {
    pub fn start(parser: Parser, settings: Settings, registry: &Registry) -> io::Result<Self> {
        let metrics = Metrics::register(registry).map_err(io::Error::other)?;
        let workers = Arc::new(Workers::new(parser, settings, metrics));
        let scheduler = Self { admission: Admission::new(settings.queue_size), workers };
        for index in 0..settings.threads {
            let workers = scheduler.workers.clone();
            std::thread::Builder::new().name(format!("facteur-{index}")).spawn(move || workers.work())?;
        }
        Ok(scheduler)
    }

    pub fn parser(&self) -> &Parser {
        &self.workers.parser
    }

    pub fn model(&self) -> &ModelInfo {
        self.parser().info()
    }

    /// Waits until the device or a thread fails, after which all work gets that failure.
    pub async fn fatal(&self) -> Fatal {
        self.workers.fatal.wait().await.clone()
    }

    /// Admits all the texts of a call, or refuses them all before doing any work.
    pub fn submit_call(
        &self,
        requests: Vec<Request>,
        deadline: Option<Instant>,
    ) -> Result<Ticket, Overloaded> {
        let room = self.admission.call(total_size(&requests))?;
        Ok(self.submit(Lane::Calls, requests, room, deadline))
    }

    /// Admits texts of a stream, waiting while streams have filled their share.
    pub async fn submit_streamed(&self, requests: Vec<Request>) -> Ticket {
        let room = self.admission.stream(total_size(&requests)).await;
        self.submit(Lane::Streams, requests, room, None)
    }

    fn submit(&self, bulk: Lane, requests: Vec<Request>, room: Room, deadline: Option<Instant>) -> Ticket {
        let Workers { settings, metrics, .. } = &*self.workers;
        let lane = match requests.len() {
            1 => Lane::Single,
            _ if total_size(&requests) <= SHORT => Lane::Short,
            _ => bulk,
        };
        // Each lane then finds a place in every batch.
        let (jobs, ticket) =
            job::jobs(requests, settings.batch_tokens / LANES, room, &metrics.queue_addresses);
        self.workers.push(lane, jobs, deadline);
        ticket
    }
}

impl Drop for Scheduler {
    fn drop(&mut self) {
        self.workers.close();
    }
}

fn total_size(requests: &[Request]) -> usize {
    requests.iter().map(|request| size(&request.text)).sum()
}
