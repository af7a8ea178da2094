//! Batches the work of all clients through one bounded queue. It knows no protocol, but for gRPC's status codes.
//!
//! `admission` lets a `task` in, `job` splits it, `queue` forms the batches, and `workers` run `compute` on them.

mod admission;
mod compute;
mod job;
mod metrics;
mod queue;
mod task;
mod workers;

use std::io;
use std::sync::Arc;
use std::time::Instant;

use arc_swap::ArcSwap;
use prometheus::Registry;
use tonic::Status;

pub use self::admission::SchedulerClient;
use self::admission::{Admission, Room, SHORT_COST};
use self::job::Admitted;
pub use self::job::{Fatal, PendingAnswers, WrittenAnswers};
use self::metrics::SchedulerMetrics;
pub use self::metrics::seconds_buckets;
use self::queue::{LANES, Lane};
pub use self::task::{Pipeline, TYPICAL_COST, Task};
use self::workers::Workers;
pub use self::workers::{MAX_QUEUE_SIZE, SchedulerSettings};

pub struct Scheduler {
    pub pipeline: ArcSwap<Pipeline>,
    admission: Admission,
    workers: Arc<Workers>,
}

impl Scheduler {
    pub fn start(pipeline: Pipeline, settings: SchedulerSettings, registry: &Registry) -> io::Result<Self> {
        let metrics = SchedulerMetrics::register(registry).map_err(io::Error::other)?;
        let scheduler = Self {
            pipeline: ArcSwap::from_pointee(pipeline),
            admission: Admission::new(settings.queue_size(), settings.saturating_cost()),
            workers: Arc::new(Workers::new(settings, metrics)),
        };
        for index in 0..settings.threads {
            let workers = scheduler.workers.clone();
            std::thread::Builder::new().name(format!("facteur-{index}")).spawn(move || workers.work())?;
        }
        Ok(scheduler)
    }

    pub fn new_client(&self) -> Arc<SchedulerClient> {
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

    /// Admits all the items of a call, or refuses them all before doing any work.
    pub fn submit_call(
        &self,
        client: &Arc<SchedulerClient>,
        task: Box<dyn Task>,
        deadline: Option<Instant>,
    ) -> Result<PendingAnswers, Status> {
        let room = self.admission.call(client, total_cost(&*task))?;
        Ok(self.submit(Lane::Calls, client, task, room, deadline))
    }

    /// Admits a chunk of a stream, waiting while streams have filled their share.
    pub async fn submit_streamed(
        &self,
        client: &Arc<SchedulerClient>,
        task: Box<dyn Task>,
    ) -> PendingAnswers {
        let room = self.admission.stream(client, total_cost(&*task)).await;
        self.submit(Lane::Streams, client, task, room, None)
    }

    fn submit(
        &self,
        bulk_lane: Lane,
        client: &Arc<SchedulerClient>,
        task: Box<dyn Task>,
        room: Room,
        deadline: Option<Instant>,
    ) -> PendingAnswers {
        let lane = match task.items() {
            1 => Lane::Single,
            _ if total_cost(&*task) <= SHORT_COST => Lane::Short,
            _ => bulk_lane,
        };
        let admitted = Admitted {
            task,
            client: client.clone(),
            pipeline: self.pipeline.load_full(),
            arrival: Instant::now(),
            _room: room,
        };
        // A job is at most a lane's share of a batch, so that every lane can be in every batch.
        let (jobs, pending) = job::split(admitted, self.workers.settings.batch_tokens / LANES);
        self.workers.push(lane, client.id, jobs, deadline);
        pending
    }
}

fn total_cost(task: &dyn Task) -> usize {
    (0..task.items()).map(|item| task.cost(item)).sum()
}

impl Drop for Scheduler {
    fn drop(&mut self) {
        self.workers.close();
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::parser::{Input, Parse, Parser};

    /// One item, which takes a thousand times its estimate.
    struct Slow;

    impl Task for Slow {
        fn items(&self) -> usize {
            1
        }

        fn cost(&self, _: usize) -> usize {
            TYPICAL_COST
        }

        fn memory(&self) -> usize {
            0
        }

        fn input(&self, _: usize) -> Option<Input<'_>> {
            None
        }

        fn answer(
            &self,
            _: usize,
            _: Result<Option<Parse>, Status>,
            _: &Pipeline,
            _: &mut Vec<u8>,
        ) -> Result<(), Status> {
            std::thread::sleep(1000 * task::TYPICAL_TIME);
            Ok(())
        }
    }

    #[tokio::test]
    async fn work_that_overruns_its_estimate_is_charged_to_its_client_up_to_a_limit() {
        let pipeline = Pipeline {
            parser: Arc::new(Parser::new(&crate::Model::small().unwrap()).unwrap()),
            geocoder: None,
        };
        let settings = SchedulerSettings {
            threads: 1,
            batch_tokens: 100,
            batch_wait: Duration::ZERO,
            queue_size: Some(100),
        };
        let scheduler = Scheduler::start(pipeline, settings, &Registry::new()).unwrap();
        let client = scheduler.new_client();
        scheduler.submit_call(&client, Box::new(Slow), None).unwrap().answers().await.unwrap();
        assert_eq!([client.take_debt(), client.take_debt()], [16 * TYPICAL_COST, 0]);
    }
}
