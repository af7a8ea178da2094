//! The compute threads. A free one takes what is queued, so batches grow with load and a lone
//! request waits for nothing.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use tokio::sync::{OwnedSemaphorePermit, SetOnce, oneshot};

use super::Settings;
use super::queue::{Lane, Queue, Queued};
use crate::address::Address;
use crate::encoder::DeviceError;
use crate::parser::{ParseError, Parser};
use crate::tagging::Tokenized;

pub struct Job {
    pub input: Tokenized,
    pub reply: oneshot::Sender<Result<Address, ParseError>>,
    /// Its place in the queue, given back once it is computed, whether or not the caller reads the answer.
    pub place: OwnedSemaphorePermit,
}

impl Queued for Job {
    fn tokens(&self) -> usize {
        self.input.ids().len()
    }

    fn is_abandoned(&self) -> bool {
        self.reply.is_closed()
    }
}

/// Dropping this ends the threads, once they have emptied the queue.
pub struct Workers(Arc<Shared>);

struct Shared {
    state: Mutex<State>,
    changed: Condvar,
    device_failure: SetOnce<DeviceError>,
}

struct State {
    queue: Queue<Job>,
    free_passes: usize,
    closed: bool,
}

/// A turn on the device, given back when it is dropped.
struct Pass<'a>(&'a Shared);

impl Drop for Pass<'_> {
    fn drop(&mut self) {
        let mut state = self.0.lock();
        state.free_passes += 1;
        if state.queue.len() > 0 {
            self.0.changed.notify_one();
        }
    }
}

impl Workers {
    pub fn start(parser: &Arc<Parser>, settings: &Settings) -> std::io::Result<Self> {
        let Settings { threads, passes, batch_tokens } = *settings;
        let state = Mutex::new(State { queue: Queue::new(), free_passes: passes, closed: false });
        let workers =
            Self(Arc::new(Shared { state, changed: Condvar::new(), device_failure: SetOnce::new() }));
        for index in 0..threads {
            let (shared, parser) = (workers.0.clone(), parser.clone());
            std::thread::Builder::new().name(format!("facteur-{index}")).spawn(move || {
                while let Some((batch, pass)) = shared.next_batch(batch_tokens) {
                    // A bug then fails one batch, whose callers see their replies dropped, and not the thread.
                    if catch_unwind(AssertUnwindSafe(|| answer(&parser, batch, pass))).is_err() {
                        tracing::error!("a batch failed");
                    }
                }
            })?;
        }
        Ok(workers)
    }

    pub fn push(&self, lane: Lane, jobs: impl IntoIterator<Item = Job>) {
        self.0.lock().queue.extend(lane, jobs);
        self.0.changed.notify_one();
    }

    pub async fn device_failure(&self) -> DeviceError {
        self.0.device_failure.wait().await.clone()
    }

    pub fn queued(&self) -> usize {
        self.0.lock().queue.len()
    }
}

impl Drop for Workers {
    fn drop(&mut self) {
        self.0.lock().closed = true;
        self.0.changed.notify_all();
    }
}

impl Shared {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn next_batch(&self, budget: usize) -> Option<(Vec<Job>, Pass<'_>)> {
        let mut state = self.lock();
        loop {
            let batch = if state.free_passes > 0 { state.queue.take_batch(budget) } else { Vec::new() };
            if !batch.is_empty() {
                state.free_passes -= 1;
                if state.queue.len() > 0 {
                    self.changed.notify_one();
                }
                return Some((batch, Pass(self)));
            }
            if state.closed {
                return None;
            }
            state = self.changed.wait(state).unwrap_or_else(PoisonError::into_inner);
        }
    }
}

fn answer(parser: &Parser, batch: Vec<Job>, pass: Pass) {
    let inputs: Vec<_> = batch.iter().map(|job| &job.input).collect();
    let logits = parser.forward(&inputs);
    if let Err(failure) = &logits {
        pass.0.device_failure.set(failure.clone()).ok();
    }
    drop(pass);
    let addresses = parser.decode(&inputs, logits);
    tracing::trace!(addresses = batch.len(), "forward pass");
    for (Job { reply, place, .. }, address) in batch.into_iter().zip(addresses) {
        // First, so that a caller who has its answer finds its place free again.
        drop(place);
        reply.send(address).ok();
    }
}
