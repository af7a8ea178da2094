//! How much work may wait. Calls and streams each have half of the room, and are measured alike.

use std::sync::Arc;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

/// The `size` of a text of 48 bytes, by which the room is counted out.
const TYPICAL_SIZE: usize = 16;

/// About the tokens that `text` will make, without the cost of tokenising it.
pub fn size(text: &str) -> usize {
    4 + text.len() / 4
}

#[derive(Debug, thiserror::Error)]
#[error("the server is overloaded; retry after a pause, or use a stream, which waits its turn")]
pub struct Overloaded;

/// Given back when it is dropped.
pub type Room = OwnedSemaphorePermit;

pub struct Admission {
    calls: Arc<Semaphore>,
    streams: Arc<Semaphore>,
    /// What the largest request counts for, so that there is room for it even beside a few others.
    largest: usize,
}

impl Admission {
    pub fn new(typical_texts: usize) -> Self {
        let half = typical_texts * TYPICAL_SIZE / 2;
        Self { calls: Semaphore::new(half).into(), streams: Semaphore::new(half).into(), largest: half / 3 }
    }

    /// A call may take up to half of what is left, so a flood of large ones leaves room for small ones.
    pub fn call(&self, size: usize) -> Result<Room, Overloaded> {
        let size = size.min(self.largest);
        if size > self.calls.available_permits() / 2 {
            return Err(Overloaded);
        }
        self.calls.clone().try_acquire_many_owned(size as u32).map_err(|_| Overloaded)
    }

    /// Streams wait for room, in turn.
    pub async fn stream(&self, size: usize) -> Room {
        let room = self.streams.clone().acquire_many_owned(size.min(self.largest) as u32).await;
        room.expect("the semaphore is never closed")
    }
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;

    use super::*;

    #[test]
    fn large_calls_are_refused_first_until_room_is_given_back() {
        let admission = Admission::new(100);
        let flood: Vec<_> = std::iter::from_fn(|| admission.call(100).ok()).collect();
        assert_eq!(flood.len(), 7);
        assert!(admission.call(TYPICAL_SIZE).is_ok());
        drop(flood);
        let _small = admission.call(TYPICAL_SIZE).unwrap();
        assert!(admission.call(usize::MAX).is_ok());
    }

    #[test]
    fn streams_wait_and_take_nothing_from_calls() {
        let admission = Admission::new(100);
        let mut held: Vec<_> = std::iter::from_fn(|| admission.stream(100).now_or_never()).collect();
        assert_eq!(held.len(), 8);
        assert!(admission.call(usize::MAX).is_ok());
        held.pop();
        assert!(admission.stream(100).now_or_never().is_some());
    }
}
