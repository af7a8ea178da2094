//! The compute threads. A free one takes what is queued, so batches grow with load and a lone
//! request waits for nothing.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use tokio::sync::SetOnce;

use super::Settings;
use super::job::{Answer, CallFailure, Fatal, Job};
use super::metrics::Metrics;
use super::queue::{Cut, Lane, Part, Queue, Work};
use crate::parser::Parser;

/// What the threads share.
pub struct Workers {
    pub parser: Parser,
    pub settings: Settings,
    pub metrics: Metrics,
    pub fatal: SetOnce<Fatal>,
    state: Mutex<State>,
    changed: Condvar,
}

struct State {
    queue: Queue<Job>,
    /// What one unit of size has lately taken a thread.
    pace: Duration,
    idle_threads: usize,
    closed: bool,
}

impl Workers {
    pub fn new(parser: Parser, settings: Settings, metrics: Metrics) -> Self {
        let state = State { queue: Queue::new(), pace: Duration::ZERO, idle_threads: 0, closed: false };
        Self {
            parser,
            settings,
            metrics,
            fatal: SetOnce::new(),
            state: state.into(),
            changed: Condvar::new(),
        }
    }

    pub fn push(&self, lane: Lane, parts: VecDeque<Job>, deadline: Option<Instant>) {
        let Some(&Job { arrival, .. }) = parts.front() else { return };
        let size =
            parts.iter().map(Job::size).sum::<usize>() / self.settings.threads + self.settings.batch_tokens;
        let mut state = self.lock();
        if let Some(fatal) = self.fatal.get() {
            return parts.into_iter().for_each(|job| job.finish(Err(fatal.clone().into())));
        }
        // Twice over, since other lanes share its batches and the answer has still to be sent.
        let needed = state.pace.saturating_mul(size.saturating_mul(2).try_into().unwrap_or(u32::MAX));
        let latest_start = deadline.map(|deadline| deadline.checked_sub(needed).unwrap_or(arrival));
        state.queue.push(lane, Work { parts, arrival, latest_start });
        self.wake_one(state);
    }

    /// Ends the threads, once they have emptied the queue.
    pub fn close(&self) {
        self.lock().closed = true;
        self.changed.notify_all();
    }

    /// The life of one thread.
    pub fn work(&self) {
        struct Obituary<'a>(&'a Workers);
        impl Drop for Obituary<'_> {
            fn drop(&mut self) {
                if std::thread::panicking() {
                    self.0.fail(Fatal::WorkerDied);
                }
            }
        }

        let _obituary = Obituary(self);
        while let Some(Cut { batch, too_late }) = self.next_cut() {
            too_late.into_iter().for_each(|job| job.finish(Err(CallFailure::TooLate)));
            // A bug then fails one batch, whose callers see their replies dropped, and not the thread.
            if !batch.is_empty() && catch_unwind(AssertUnwindSafe(|| self.compute(batch))).is_err() {
                tracing::error!("a batch failed");
            }
            // With no core to spare, the network's thread would wait out a time slice of several batches.
            std::thread::yield_now();
        }
    }

    fn next_cut(&self) -> Option<Cut<Job>> {
        let Settings { batch_tokens, batch_wait, .. } = self.settings;
        let mut state = self.lock();
        loop {
            let now = Instant::now();
            let pause = match state.queue.due(batch_tokens, batch_wait) {
                Some(due) if due <= now => {
                    let cut = state.queue.cut(batch_tokens, now);
                    self.wake_one(state);
                    return Some(cut);
                }
                Some(due) => due - now,
                None if state.closed => return None,
                None => Duration::MAX,
            };
            state.idle_threads += 1;
            state = self.changed.wait_timeout(state, pause).unwrap_or_else(PoisonError::into_inner).0;
            state.idle_threads -= 1;
        }
    }

    fn compute(&self, batch: Vec<Job>) {
        let (start, Self { metrics, .. }) = (Instant::now(), self);
        let size: usize = batch.iter().map(Job::size).sum();
        let addresses: usize = batch.iter().map(|job| job.requests.len()).sum();
        metrics.batch_addresses.observe(addresses as f64);
        tracing::trace!(addresses, "forward pass");

        let mut scored =
            match self.parser.score(batch.iter().flat_map(|job| &job.requests).map(|one| &one.text)) {
                Ok(scored) => scored,
                Err(failure) => {
                    let fatal = Fatal::Device(failure);
                    self.fail(fatal.clone());
                    return batch.into_iter().for_each(|job| job.finish(Err(fatal.clone().into())));
                }
            };
        let confidence = metrics.confidence.local();
        let answer = |job: &Job| -> Vec<Answer> {
            metrics.queue_wait.observe((start - job.arrival).as_secs_f64());
            let answers = job.requests.iter().filter_map(|request| scored.addresses(request.tokens).next());
            answers
                .map(|answer| Ok(answer.inspect(|address| confidence.observe(address.confidence.into()))?))
                .collect()
        };
        let answers: Vec<_> = batch.iter().map(answer).collect();
        confidence.flush();

        let duration = start.elapsed();
        metrics.batch_duration.observe(duration.as_secs_f64());
        let mut state = self.lock();
        state.pace = (7 * state.pace + duration.div_f64(size as f64)) / 8;
        drop(state);
        // All together, so that the network's thread is woken once.
        batch.into_iter().zip(answers).for_each(|(job, answers)| job.finish(Ok(answers)));
    }

    /// Fails all that is queued, and all that comes later.
    fn fail(&self, fatal: Fatal) {
        let mut state = self.lock();
        self.fatal.set(fatal.clone()).ok();
        for job in std::mem::replace(&mut state.queue, Queue::new()).into_parts() {
            job.finish(Err(fatal.clone().into()));
        }
    }

    /// Waking is a system call, even with nobody to wake.
    fn wake_one(&self, state: MutexGuard<State>) {
        let is_needed = state.idle_threads > 0 && state.queue.due(0, Duration::ZERO).is_some();
        drop(state);
        if is_needed {
            self.changed.notify_one();
        }
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
