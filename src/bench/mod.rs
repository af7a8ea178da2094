//! A load generator: paces requests to a server, and tallies what comes back.

mod caller;
mod report;
mod responses;

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use tokio::runtime::Handle;
use tokio_util::task::TaskTracker;
use tonic::Code;

use self::caller::Caller;
pub use self::caller::Rpc;
pub use self::report::LoadReport;
use self::report::{RequestFailure, Tally};
use crate::client::AuthorizedChannel;

/// Each request that is out holds memory. Past this many, one that falls due is counted and not sent.
const MAX_REQUESTS_OUT: usize = 20_000;

#[derive(Clone, Copy)]
pub enum Load {
    /// This many requests are kept open, so a slower server is sent fewer.
    Concurrency(usize),
    /// This many requests are sent each second, whatever the server does.
    Rate(f64),
}

pub struct Plan {
    pub rpc: Rpc,
    pub load: Load,
    /// Never empty. They are sent in turn, over and over.
    pub texts: Vec<String>,
    pub batch_size: usize,
    pub omit_tokens: bool,
    pub timeout: Duration,
    /// The run ends with the first of these two.
    pub duration: Duration,
    pub requests: u64,
}

pub fn built_in_texts() -> Vec<String> {
    include_str!("addresses.txt").lines().map(String::from).collect()
}

struct LoadRun {
    plan: Plan,
    callers: Vec<Caller>,
    start: Instant,
    tally: Mutex<Tally>,
}

/// Shares the requests among `connections`, which is not empty.
pub async fn run(connections: Vec<AuthorizedChannel>, plan: Plan) -> LoadReport {
    let callers = connections.into_iter().map(Caller::new).collect();
    let run = Arc::new(LoadRun { plan, callers, start: Instant::now(), tally: Mutex::default() });
    let tasks = TaskTracker::new();
    match run.plan.load {
        Load::Concurrency(loops) => {
            let sent = Arc::new(AtomicU64::new(0));
            for caller in 0..loops {
                tasks.spawn(run.clone().closed_loop(caller, sent.clone()));
            }
        }
        Load::Rate(rate) => {
            let run = run.clone();
            let spawner = tasks.clone();
            // A thread sleeps to the microsecond, and tokio's timer only to the millisecond.
            tasks.spawn_blocking(move || run.open_loop(rate, &spawner));
        }
    }
    tasks.close();
    tasks.wait().await;
    run.tally().report(run.start.elapsed())
}

impl LoadRun {
    async fn closed_loop(self: Arc<Self>, caller: usize, sent: Arc<AtomicU64>) {
        while let number = sent.fetch_add(1, Ordering::Relaxed)
            && number < self.plan.requests
            && self.start.elapsed() < self.plan.duration
        {
            self.request(caller, number, Instant::now()).await;
        }
    }

    fn open_loop(self: Arc<Self>, rate: f64, tasks: &TaskTracker) {
        let offset = |number| Duration::try_from_secs_f64(number as f64 / rate).ok();
        for number in 0..self.plan.requests {
            let Some(offset) = offset(number).filter(|&offset| offset < self.plan.duration) else { return };
            std::thread::sleep(offset.saturating_sub(self.start.elapsed()));
            if tasks.len() > MAX_REQUESTS_OUT {
                self.tally().add(Err(RequestFailure::NotSent), Duration::ZERO);
                continue;
            }
            let run = self.clone();
            let request = async move { run.request(number as usize, number, run.start + offset).await };
            tasks.spawn_on(request, &Handle::current());
        }
    }

    /// Timed from when it was `due`, so that a stall counts against every request that it holds up.
    async fn request(&self, caller: usize, number: u64, due: Instant) {
        let Plan { rpc, ref texts, batch_size, omit_tokens, timeout, .. } = self.plan;
        let count = if rpc == Rpc::Parse { 1 } else { batch_size };
        let first = number as usize * count;
        let texts = (first..first + count).map(|index| texts[index % texts.len()].clone()).collect();
        let call = self.callers[caller % self.callers.len()].call(rpc, texts, omit_tokens, due + timeout);
        let outcome = tokio::time::timeout_at((due + timeout).into(), call).await;
        self.tally().add(
            outcome.unwrap_or(Err(RequestFailure::Status(Code::DeadlineExceeded))).map(|()| count),
            due.elapsed(),
        );
    }

    fn tally(&self) -> std::sync::MutexGuard<'_, Tally> {
        self.tally.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
