//! Shares the chunks of one call among threads.
//!
//! They last for the call alone, so a forked child never finds a pool with no threads in it.

use std::num::NonZero;
use std::thread;
use std::time::{Duration, Instant};

use facteur::internal::map_in_order;
use pyo3::prelude::*;

/// Each chunk becomes a batch of a table, and Ctrl-C is noticed between chunks.
const MAX_CHUNK_ROWS: usize = 2048;
/// Short lists are cut finer, so that all threads end at about the same time.
const CHUNKS_PER_THREAD: usize = 8;
/// Checking takes the GIL, which a busy thread can keep for 5 ms.
const SIGNAL_CHECK_PERIOD: Duration = Duration::from_millis(100);

#[derive(Clone, Copy)]
pub struct Threads {
    /// `None` is one for each core.
    pub wanted: Option<usize>,
    /// As many as the parser takes at a time.
    pub least_chunk_rows: usize,
}

impl Threads {
    pub fn count(self) -> usize {
        self.wanted.unwrap_or_else(|| thread::available_parallelism().map_or(1, NonZero::get))
    }

    pub fn chunk_rows(self, rows: usize) -> usize {
        // Counting the cores takes as long as parsing a few rows.
        if rows <= self.least_chunk_rows {
            return self.least_chunk_rows;
        }
        (rows / (self.count() * CHUNKS_PER_THREAD)).min(MAX_CHUNK_ROWS).max(self.least_chunk_rows)
    }

    /// Keeps the chunks' order. Call it without the GIL.
    pub fn map<Chunk, Done: Send>(
        self,
        chunks: impl ExactSizeIterator<Item = Chunk> + Send,
        work: impl Fn(Chunk) -> PyResult<Done> + Sync,
    ) -> PyResult<Vec<Done>> {
        let mut all_done = Vec::with_capacity(chunks.len());
        self.each(chunks, work, |done| all_done.push(done))?;
        Ok(all_done)
    }

    /// The same, but `collect` gets each result as its turn comes.
    pub fn each<Chunk, Done>(
        self,
        mut chunks: impl ExactSizeIterator<Item = Chunk> + Send,
        work: impl Fn(Chunk) -> PyResult<Done> + Sync,
        mut collect: impl FnMut(Done) + Send,
    ) -> PyResult<()> {
        if chunks.len() <= 1 {
            return chunks.try_for_each(|chunk| work(chunk).map(&mut collect));
        }
        let keep = |done| {
            collect(done);
            Ok(())
        };
        let threads = self.count().min(chunks.len());
        let mut check_signals = signal_checker();
        map_in_order(threads, chunks.map(|chunk| check_signals().map(|()| chunk)), work, keep)
    }
}

/// Makes a function that fails after Ctrl-C. Any thread may call it, but it only checks on the one that made it,
/// since Python runs signal handlers on its main thread alone.
fn signal_checker() -> impl FnMut() -> PyResult<()> + Send {
    let caller = thread::current().id();
    let mut last_check = Instant::now();
    move || {
        if thread::current().id() != caller || last_check.elapsed() < SIGNAL_CHECK_PERIOD {
            return Ok(());
        }
        last_check = Instant::now();
        Python::attach(|py| py.check_signals())
    }
}
