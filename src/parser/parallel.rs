//! Shares work out among threads, and keeps its results in order.
//!
//! Each thread takes a chunk, works on it, waits for the output to be handed on by the thread
//! with the chunk before, writes, and hands it on in turn. Memory is one chunk for each thread.

use std::sync::{Mutex, PoisonError, mpsc};
use std::thread;

/// Stops at the first error, in the order of `chunks`, once all before it is written.
pub fn map_in_order<Chunk, Done, Error: Send>(
    threads: usize,
    chunks: impl Iterator<Item = Result<Chunk, Error>> + Send,
    work: impl Fn(Chunk) -> Result<Done, Error> + Sync,
    write: impl FnMut(Done) -> Result<(), Error> + Send,
) -> Result<(), Error> {
    // A thread's turn comes when `write` itself reaches it, through a channel from the thread before.
    let (start, first_turn) = mpsc::channel();
    start.send(write).ok();
    let source = Mutex::new((chunks.fuse(), first_turn));
    let run = || loop {
        let (chunk, turn, to_next) = {
            let (chunks, last_turn) = &mut *source.lock().unwrap_or_else(PoisonError::into_inner);
            let Some(chunk) = chunks.next() else { return Ok(()) };
            let (to_next, next_turn) = mpsc::channel();
            (chunk, std::mem::replace(last_turn, next_turn), to_next)
        };
        let done = chunk.and_then(&work);
        // An earlier chunk failed, and its thread returns the error.
        let Ok(mut write) = turn.recv() else { return Ok(()) };
        write(done?)?;
        to_next.send(write).ok();
    };
    thread::scope(|scope| {
        // Should the system refuse a thread, the others do its share.
        let helpers: Vec<_> =
            (1..threads).flat_map(|_| thread::Builder::new().spawn_scoped(scope, run)).collect();
        let own = run();
        helpers.into_iter().fold(own, |outcome, helper| {
            outcome.and(helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        })
    })
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    fn written(chunks: impl Iterator<Item = u64> + Send, bad: u64) -> (Vec<u64>, Result<(), u64>) {
        let work = |chunk| {
            thread::sleep(Duration::from_micros(chunk * 37 % 5 * 100));
            if chunk >= bad { Err(chunk) } else { Ok(chunk) }
        };
        let mut written = Vec::new();
        let write = |chunk| {
            written.push(chunk);
            Ok(())
        };
        let outcome = map_in_order(4, chunks.map(Ok), work, write);
        (written, outcome)
    }

    #[test]
    fn results_are_written_in_order_however_long_each_takes() {
        assert_eq!(written(0..100, 100), ((0..100).collect(), Ok(())));
    }

    #[test]
    fn the_first_error_stops_endless_work_after_all_before_it() {
        assert_eq!(written(0.., 41), ((0..41).collect(), Err(41)));
    }
}
