//! The compute threads. A free one takes what is queued, so batches grow with load and a lone
//! request waits for nothing.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use tokio::sync::{OwnedSemaphorePermit, oneshot};

use super::queue::{Lane, Queue, Queued};
use crate::address::Address;
use crate::parser::Parser;
use crate::tagging::Tokenized;

pub struct Job {
    pub input: Tokenized,
    pub reply: oneshot::Sender<Address>,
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
}

struct State {
    queue: Queue<Job>,
    closed: bool,
}

impl Workers {
    pub fn start(parser: &Arc<Parser>, threads: usize, batch_tokens: usize) -> std::io::Result<Self> {
        let state = Mutex::new(State { queue: Queue::new(), closed: false });
        let workers = Self(Arc::new(Shared { state, changed: Condvar::new() }));
        for index in 0..threads {
            let (shared, parser) = (workers.0.clone(), parser.clone());
            std::thread::Builder::new().name(format!("facteur-{index}")).spawn(move || {
                while let Some(batch) = shared.next_batch(batch_tokens) {
                    // A bug then fails one batch, whose callers see their replies dropped, and not the thread.
                    if catch_unwind(AssertUnwindSafe(|| answer(&parser, batch))).is_err() {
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

    fn next_batch(&self, budget: usize) -> Option<Vec<Job>> {
        let mut state = self.lock();
        loop {
            let batch = state.queue.take_batch(budget);
            if !batch.is_empty() {
                if state.queue.len() > 0 {
                    self.changed.notify_one();
                }
                return Some(batch);
            }
            if state.closed {
                return None;
            }
            state = self.changed.wait(state).unwrap_or_else(PoisonError::into_inner);
        }
    }
}

fn answer(parser: &Parser, batch: Vec<Job>) {
    let addresses = parser.parse_tokenized(&batch.iter().map(|job| &job.input).collect::<Vec<_>>());
    tracing::trace!(addresses = batch.len(), "forward pass");
    for (Job { reply, place, .. }, address) in batch.into_iter().zip(addresses) {
        // First, so that a caller who has its answer finds its place free again.
        drop(place);
        reply.send(address).ok();
    }
}
