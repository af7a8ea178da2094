//! How much work may wait. Calls and streams each have half of the room, and are measured by cost.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::time::Duration;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tonic::Status;

use super::task::{TYPICAL_COST, TYPICAL_TIME};

/// The most that a request of the short lane may cost.
pub const SHORT_COST: usize = 32 * TYPICAL_COST;
/// An overrun is charged up to this many times the estimate. Past that, the thread was probably just paused.
const MAX_OVERRUN: usize = 16;
/// A connection is flooding the queue once its calls hold this many times the room that is left.
const FLOOD_RATIO: usize = 4;

/// One connection. The queue's room and the threads' time are shared fairly among connections.
pub struct SchedulerClient {
    pub(super) id: u64,
    /// The room that its calls hold.
    call_room: AtomicUsize,
    /// Its streams wait here first, so that a connection gains nothing by opening many.
    stream_room: Arc<Semaphore>,
    /// What its work has cost beyond the estimates. Its next turn comes that much later.
    debt: AtomicUsize,
}

impl SchedulerClient {
    /// Adds to the debt if work that was estimated at `cost` took longer.
    pub(super) fn charge_overrun(&self, cost: usize, time: Duration) {
        let real_cost = (time.div_duration_f64(TYPICAL_TIME) * TYPICAL_COST as f64) as usize;
        if real_cost > cost {
            self.debt.fetch_add((real_cost - cost).min(MAX_OVERRUN * cost), Relaxed);
        }
    }

    pub(super) fn take_debt(&self) -> usize {
        self.debt.swap(0, Relaxed)
    }
}

/// A task's place in the queue, given back when this is dropped.
pub enum Room {
    Call { permit: OwnedSemaphorePermit, client: Arc<SchedulerClient> },
    Stream { _permits: [OwnedSemaphorePermit; 2] },
}

impl Drop for Room {
    fn drop(&mut self) {
        if let Self::Call { permit, client } = self {
            client.call_room.fetch_sub(permit.num_permits(), Relaxed);
        }
    }
}

pub struct Admission {
    calls: Arc<Semaphore>,
    streams: Arc<Semaphore>,
    /// No request counts for more than this, so that even the largest fits beside a few others.
    largest: usize,
    stream_room_per_client: usize,
    next_client: AtomicU64,
}

impl Admission {
    pub fn new(typical_texts: usize, stream_room_per_client: usize) -> Self {
        let half = typical_texts * TYPICAL_COST / 2;
        Self {
            calls: Semaphore::new(half).into(),
            streams: Semaphore::new(half).into(),
            largest: half / 3,
            stream_room_per_client: stream_room_per_client.min(half),
            next_client: AtomicU64::new(0),
        }
    }

    pub fn new_client(&self) -> Arc<SchedulerClient> {
        Arc::new(SchedulerClient {
            id: self.next_client.fetch_add(1, Relaxed),
            call_room: AtomicUsize::new(0),
            stream_room: Semaphore::new(self.stream_room_per_client).into(),
            debt: AtomicUsize::new(0),
        })
    }

    /// A call may take up to half of what is left, so a flood of large ones leaves room for small ones.
    /// A connection that floods is refused while there is still room for the others.
    pub fn call(&self, client: &Arc<SchedulerClient>, cost: usize) -> Result<Room, Status> {
        let free = self.calls.available_permits();
        let is_flooding = cost > SHORT_COST && client.call_room.load(Relaxed) > FLOOD_RATIO * free;
        let cost = cost.min(self.largest);
        if cost > free / 2 || is_flooding {
            return Err(overloaded());
        }
        let permit = self.calls.clone().try_acquire_many_owned(cost as u32).map_err(|_| overloaded())?;
        client.call_room.fetch_add(cost, Relaxed);
        Ok(Room::Call { permit, client: client.clone() })
    }

    /// Streams wait for room, in turn.
    pub async fn stream(&self, client: &SchedulerClient, cost: usize) -> Room {
        let cost = cost.min(self.largest).min(self.stream_room_per_client) as u32;
        let acquire = async |room: &Arc<Semaphore>| {
            room.clone().acquire_many_owned(cost).await.expect("the semaphore is never closed")
        };
        Room::Stream { _permits: [acquire(&client.stream_room).await, acquire(&self.streams).await] }
    }
}

fn overloaded() -> Status {
    Status::resource_exhausted(
        "the server is overloaded; retry after a pause, or use a stream, which waits its turn",
    )
}

#[cfg(test)]
mod tests {
    use std::iter::from_fn;

    use futures::FutureExt;

    use super::*;

    #[test]
    fn large_calls_are_refused_first_until_room_is_given_back() {
        let admission = Admission::new(100, usize::MAX);
        let client = admission.new_client();
        let flood: Vec<_> = from_fn(|| admission.call(&client, 100).ok()).collect();
        assert_eq!(flood.len(), 7);
        assert!(admission.call(&client, TYPICAL_COST).is_ok());
        drop(flood);
        let _small = admission.call(&client, TYPICAL_COST).unwrap();
        assert!(admission.call(&client, usize::MAX).is_ok());
    }

    #[test]
    fn a_connection_that_floods_leaves_room_for_another() {
        let admission = Admission::new(10_000, 3000);
        let flooder = admission.new_client();
        let _calls: Vec<_> = from_fn(|| admission.call(&flooder, 1000).ok()).collect();
        let _streams: Vec<_> = from_fn(|| admission.stream(&flooder, 1000).now_or_never()).collect();
        let other = admission.new_client();
        assert!(admission.call(&other, 1000).is_ok());
        assert!(admission.stream(&other, 1000).now_or_never().is_some());
    }

    #[test]
    fn streams_wait_and_take_nothing_from_calls() {
        let admission = Admission::new(100, usize::MAX);
        let stream = || admission.stream(&admission.new_client(), 100).now_or_never();
        let mut held: Vec<_> = from_fn(stream).collect();
        assert_eq!(held.len(), 8);
        assert!(admission.call(&admission.new_client(), usize::MAX).is_ok());
        held.pop();
        assert!(stream().is_some());
    }
}
