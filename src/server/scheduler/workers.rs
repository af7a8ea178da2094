//! The compute threads. A free one takes what is queued, so batches grow with load and a lone
//! request waits for nothing.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use tokio::sync::SetOnce;
use tonic::Status;

use super::compute::Worker;
use super::job::{ComputeJob, Fatal};
use super::metrics::SchedulerMetrics;
use super::queue::{Lane, NextBatch, Queue, QueuedPart, Work};
use super::task::TYPICAL_COST;
use crate::server::lock::lock;

const MIN_DEFAULT_QUEUE_SIZE: usize = 16_384;
/// It keeps every cost within the 32 bits that a semaphore grants at once.
pub const MAX_QUEUE_SIZE: usize = 10_000_000;

#[derive(Clone, Copy)]
pub struct SchedulerSettings {
    pub threads: usize,
    /// The cost of a full batch.
    pub batch_tokens: usize,
    /// How long work may be held back, in the hope of filling its batch.
    pub batch_wait: Duration,
    /// Texts of a typical cost that may be waiting or being computed. With `None`, enough to keep every thread busy.
    pub queue_size: Option<usize>,
}

impl SchedulerSettings {
    /// The cost that must be under way for no thread to run dry.
    pub fn saturating_cost(&self) -> usize {
        (4 * self.threads * self.batch_tokens).max(1024 * TYPICAL_COST)
    }

    /// By default, calls and streams each have room to saturate the threads alone.
    pub fn queue_size(&self) -> usize {
        self.queue_size.unwrap_or(
            (2 * self.saturating_cost() / TYPICAL_COST).clamp(MIN_DEFAULT_QUEUE_SIZE, MAX_QUEUE_SIZE),
        )
    }
}

/// What the threads share.
pub struct Workers {
    pub settings: SchedulerSettings,
    pub fatal: SetOnce<Fatal>,
    metrics: SchedulerMetrics,
    state: Mutex<QueueState>,
    changed: Condvar,
}

struct QueueState {
    queue: Queue<ComputeJob>,
    speed: Speed,
    idle_threads: usize,
    is_closed: bool,
}

/// How fast a thread has lately been.
#[derive(Default, Clone, Copy)]
struct Speed {
    seconds_per_cost: f64,
}

impl Speed {
    fn update(&mut self, batch: Speed) {
        self.seconds_per_cost += (batch.seconds_per_cost - self.seconds_per_cost) / 8.0;
    }

    /// How long work of this cost takes from its first batch to its answer.
    fn estimate(self, cost: usize, settings: &SchedulerSettings) -> Duration {
        let cost_per_thread = cost / settings.threads + settings.batch_tokens;
        // Twice over, since other work shares its batches and the answer has still to be sent.
        Duration::from_secs_f64(2.0 * self.seconds_per_cost * cost_per_thread as f64)
    }
}

/// Reports a thread that dies, so that callers do not wait for it.
struct WorkerExitGuard<'a>(&'a Workers);

impl Drop for WorkerExitGuard<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.0.fail(Fatal::WorkerDied);
        }
    }
}

impl Workers {
    pub fn new(settings: SchedulerSettings, metrics: SchedulerMetrics) -> Self {
        let state =
            QueueState { queue: Queue::new(), speed: Speed::default(), idle_threads: 0, is_closed: false };
        Self { settings, fatal: SetOnce::new(), metrics, state: state.into(), changed: Condvar::new() }
    }

    pub fn push(&self, lane: Lane, client: u64, parts: VecDeque<ComputeJob>, deadline: Option<Instant>) {
        let Some(admitted) = parts.front().map(|job| &job.admitted) else { return };
        let arrival = admitted.arrival;
        let cost = parts.iter().map(ComputeJob::cost).sum();

        let mut state = lock(&self.state);
        let locked_at = Instant::now();
        self.metrics.queue_addresses.add(admitted.task.items() as i64);
        if let Some(fatal) = self.fatal.get() {
            return self.refuse(parts, &fatal.clone().into());
        }
        let latest_start = deadline.map(|deadline| {
            deadline.checked_sub(state.speed.estimate(cost, &self.settings)).unwrap_or(arrival)
        });
        state.queue.push(lane, Work { parts, client, arrival, latest_start });
        self.unlock_and_wake(state, locked_at);
    }

    /// Ends the threads, once they have emptied the queue.
    pub fn close(&self) {
        lock(&self.state).is_closed = true;
        self.changed.notify_all();
    }

    /// The loop of one thread.
    pub fn work(&self) {
        let _guard = WorkerExitGuard(self);
        let mut worker = Worker::new(&self.metrics);
        let mut last_speed = None;
        while let Some(NextBatch { parts, skipped }) = self.next_batch(last_speed) {
            if !skipped.is_empty() {
                self.refuse(
                    skipped,
                    &Status::deadline_exceeded("the server is too busy to answer before the deadline"),
                );
            }
            last_speed = (!parts.is_empty()).then(|| self.run_batch(&mut worker, parts));
            // A network thread that shares this core can then send the answers now, not several batches later.
            std::thread::yield_now();
        }
    }

    /// Takes the speed of this thread's last batch, so that a batch needs the lock only once.
    fn next_batch(&self, last_speed: Option<Speed>) -> Option<NextBatch<ComputeJob>> {
        let SchedulerSettings { batch_tokens, batch_wait, .. } = self.settings;
        let mut state = lock(&self.state);
        if let Some(speed) = last_speed {
            state.speed.update(speed);
        }
        loop {
            let now = Instant::now();
            let pause = match state.queue.due(batch_tokens, batch_wait) {
                Some(due) if due <= now => {
                    let batch = state.queue.next_batch(batch_tokens, now);
                    self.unlock_and_wake(state, now);
                    return Some(batch);
                }
                Some(due) => due - now,
                None if state.is_closed => return None,
                None => Duration::MAX,
            };
            state.idle_threads += 1;
            state = self.changed.wait_timeout(state, pause).unwrap_or_else(PoisonError::into_inner).0;
            state.idle_threads -= 1;
        }
    }

    fn run_batch(&self, worker: &mut Worker, batch: Vec<ComputeJob>) -> Speed {
        let start = Instant::now();
        let cost: usize = batch.iter().map(ComputeJob::cost).sum();
        let addresses: usize = batch.iter().map(|job| job.items.len()).sum();
        self.metrics.batch_addresses.observe(addresses as f64);
        worker.record_waits(&batch, start);
        tracing::trace!(addresses, "forward pass");

        // A bug then fails one batch, and not the thread.
        let outputs = catch_unwind(AssertUnwindSafe(|| worker.compute(&batch, start))).unwrap_or_else(|_| {
            tracing::error!("a batch failed");
            Ok(worker.fail(&batch, start))
        });
        let seconds = start.elapsed().as_secs_f64();
        self.metrics.batch_duration.observe(seconds);
        match outputs {
            Ok(outputs) => {
                self.metrics.queue_addresses.sub(addresses as i64);
                // All together, so that the network's thread is woken once.
                batch.into_iter().zip(outputs).for_each(|(job, output)| job.finish(Ok(output)));
            }
            Err(failure) => {
                let fatal = Fatal::Device(failure);
                self.fail(fatal.clone());
                self.refuse(batch, &fatal.into());
            }
        }
        Speed { seconds_per_cost: seconds / cost as f64 }
    }

    /// Fails all that is queued, and all that comes later.
    fn fail(&self, fatal: Fatal) {
        let mut state = lock(&self.state);
        self.fatal.set(fatal.clone()).ok();
        self.refuse(std::mem::replace(&mut state.queue, Queue::new()).into_parts(), &fatal.into());
    }

    fn refuse(&self, jobs: impl IntoIterator<Item = ComputeJob>, failure: &Status) {
        for job in jobs {
            self.metrics.queue_addresses.sub(job.items.len() as i64);
            job.finish(Err(failure.clone()));
        }
    }

    fn unlock_and_wake(&self, state: MutexGuard<QueueState>, locked_at: Instant) {
        // Waking is a system call, even with nobody to wake.
        let should_wake = state.idle_threads > 0 && !state.queue.is_empty();
        let held = locked_at.elapsed();
        drop(state);
        self.metrics.queue_lock_seconds.inc_by(held.as_secs_f64());
        if should_wake {
            self.changed.notify_one();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_default_queue_holds_several_full_batches_for_each_thread() {
        let size = |threads, batch_tokens| {
            SchedulerSettings { threads, batch_tokens, batch_wait: Duration::ZERO, queue_size: None }
                .queue_size()
        };
        assert_eq!([size(2, 1024), size(16, 16_384), size(1024, 1 << 30)], [16_384, 131_072, MAX_QUEUE_SIZE]);
    }

    #[test]
    fn the_estimate_follows_recent_batches_and_counts_the_threads() {
        let settings =
            SchedulerSettings { threads: 4, batch_tokens: 100, batch_wait: Duration::ZERO, queue_size: None };
        let mut speed = Speed::default();
        for (seconds_per_cost, milliseconds) in [(1e-3, 2200.0), (1e-5, 22.0)] {
            (0..200).for_each(|_| speed.update(Speed { seconds_per_cost }));
            assert_eq!((speed.estimate(4000, &settings).as_secs_f64() * 1000.0).round(), milliseconds);
        }
    }
}
