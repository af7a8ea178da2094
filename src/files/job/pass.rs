//! One pass over the input: chunks are read in turn, parsed on any thread, and collected in order.

use std::iter;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use anyhow::Context;

use super::{FileJob, Parsed, lock};
use crate::files::answer::Answer;
use crate::files::parsing::ParseBuffers;
use crate::files::read::{DecodeBuffers, InputChunk};
use crate::parser::map_in_order;

/// What one thread reuses from chunk to chunk.
#[derive(Default)]
struct ChunkBuffers {
    decoding: DecodeBuffers,
    parsing: ParseBuffers,
}

impl<A: Answer> FileJob<A> {
    /// Reads the input from its start. `work` gets each chunk's parsed rows, and `collect` its results, in order.
    pub fn each<Done>(
        &self,
        work: impl Fn(Parsed) -> anyhow::Result<Done> + Sync,
        collect: impl FnMut(Done) -> anyhow::Result<()> + Send,
    ) -> anyhow::Result<()> {
        self.pass(|_, parsed| work(parsed), collect).map(drop)
    }

    /// `work` is also given the chunk itself. Gives the reader's last remarks.
    pub(super) fn pass<Done>(
        &self,
        work: impl Fn(&InputChunk, Parsed) -> anyhow::Result<Done> + Sync,
        mut collect: impl FnMut(Done) -> anyhow::Result<()> + Send,
    ) -> anyhow::Result<Vec<String>> {
        let mut pass = self.reader.pass().with_context(|| self.cannot_read())?;
        let mut progress = self.progress.map(|start| start());
        let mut reading = Duration::ZERO;
        let mut working = Duration::ZERO;
        let mut writing = Duration::ZERO;

        let chunks = iter::from_fn(|| {
            let rows_before = pass.rows;
            let rows = self.backend.batch_texts().max(*self.chunk_rows.start()).min(*self.chunk_rows.end());
            let (chunk, time) = timed(|| pass.next(rows));
            reading += time;
            if let Some(progress) = &mut progress {
                progress(pass.rows - rows_before, &|| self.reader.share_read(&pass));
            }
            chunk.with_context(|| self.cannot_read()).transpose()
        });
        let spare_buffers = Mutex::new(Vec::new());
        let work_on = |chunk: InputChunk| {
            let mut buffers = lock(&spare_buffers).pop().unwrap_or_default();
            let (done, time) = timed(|| self.parse(&chunk, &mut buffers, |parsed| work(&chunk, parsed)));
            lock(&spare_buffers).push(buffers);
            Ok((done?, time))
        };
        map_in_order(self.threads, chunks, work_on, |(done, work_time)| {
            let (outcome, time) = timed(|| collect(done));
            working += work_time;
            writing += time;
            outcome
        })?;
        // Reading and writing are done by one thread at a time, so they limit what more threads can bring.
        let [reading, working, writing] = [reading, working, writing].map(|time| time.as_secs_f64());
        tracing::debug!(rows = pass.rows, reading, working, writing, "seconds in each stage");
        self.reader.finish(pass).with_context(|| self.cannot_read())
    }

    fn parse<Done>(
        &self,
        chunk: &InputChunk,
        buffers: &mut ChunkBuffers,
        work: impl FnOnce(Parsed) -> anyhow::Result<Done>,
    ) -> anyhow::Result<Done> {
        let rows = self.reader.decode(chunk, &mut buffers.decoding).with_context(|| self.cannot_read())?;
        work(&mut buffers.parsing.parse(rows, &*self.backend)?)
    }

    fn cannot_read(&self) -> String {
        format!("cannot read {}", self.input_name())
    }
}

fn timed<T>(run: impl FnOnce() -> T) -> (T, Duration) {
    let start = Instant::now();
    (run(), start.elapsed())
}
