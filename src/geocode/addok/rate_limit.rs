//! When the next call may leave, for all threads together.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

pub struct RateLimit {
    pub interval: Duration,
    next: Mutex<Instant>,
}

impl RateLimit {
    pub fn new(interval: Duration) -> Self {
        Self { interval, next: Instant::now().into() }
    }

    /// No turn is booked ahead, so a pause also holds back the threads that were already waiting.
    pub fn wait_for_turn(&self) {
        loop {
            let mut next = self.next();
            let now = Instant::now();
            if *next <= now {
                *next = now + self.interval;
                return;
            }
            let wait = *next - now;
            drop(next);
            std::thread::sleep(wait);
        }
    }

    /// The national service counts its penalty down only once all traffic has stopped.
    pub fn pause(&self, duration: Duration) {
        let mut next = self.next();
        *next = (*next).max(Instant::now() + duration);
    }

    fn next(&self) -> MutexGuard<'_, Instant> {
        self.next.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
