//! One pass over the input: chunks are read in turn, parsed on any thread, and collected in order.

use std::iter;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use anyhow::Context;

use super::{Job, Parsed, lock};
use crate::files::answer::{Answer, RowError};
use crate::files::read::{Chunk, DecodeBuffers};
use crate::files::rows::Row;
use crate::parser::{Parses, map_in_order};

/// What one thread reuses from chunk to chunk.
#[derive(Default)]
struct Buffers {
    decoding: DecodeBuffers,
    parses: Parses,
    errors: Vec<Option<RowError>>,
}

impl<A: Answer> Job<A> {
    /// `work` is also told how many rows came before its chunk. Gives the reader's last remarks.
    pub(super) fn pass<Done>(
        &self,
        work: impl Fn(usize, Parsed) -> anyhow::Result<Done> + Sync,
        mut collect: impl FnMut(Done) -> anyhow::Result<()> + Send,
    ) -> anyhow::Result<Vec<String>> {
        let mut pass = self.reader.pass().with_context(|| self.cannot_read())?;
        let mut progress = self.progress.map(|start| start());
        let mut reading = Duration::ZERO;
        let mut working = Duration::ZERO;
        let mut writing = Duration::ZERO;

        let chunks = iter::from_fn(|| {
            let rows_before = pass.rows;
            let (chunk, time) = timed(|| pass.next(self.backend.batch_texts().min(self.max_chunk_rows)));
            reading += time;
            if let Some(progress) = &mut progress {
                progress(pass.rows - rows_before, &|| pass.share_read());
            }
            chunk.with_context(|| self.cannot_read()).transpose()
        });
        let spare_buffers = Mutex::new(Vec::new());
        let work_on = |chunk: Chunk| {
            let mut buffers = lock(&spare_buffers).pop().unwrap_or_default();
            let (done, time) =
                timed(|| self.parse(&chunk, &mut buffers, |parsed| work(chunk.rows_before, parsed)));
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
        pass.finish().with_context(|| self.cannot_read())
    }

    /// A failed device or server fails the run, and not a row.
    fn parse<Done>(
        &self,
        chunk: &Chunk,
        buffers: &mut Buffers,
        work: impl FnOnce(Parsed) -> anyhow::Result<Done>,
    ) -> anyhow::Result<Done> {
        let Buffers { decoding, parses, errors } = buffers;
        let rows = self.reader.decode(chunk, decoding).with_context(|| self.cannot_read())?;
        let inputs: Vec<_> = rows.iter().map(Row::input).collect();
        self.backend.parse_many(&inputs, parses)?;
        errors.clear();
        errors.extend(
            rows.iter()
                .zip(parses.iter())
                .map(|(row, parse)| row.fault().cloned().or(parse.err().map(RowError::from))),
        );
        work(&mut rows.iter().zip(parses.iter()).zip(&*errors).filter_map(
            |((row, parse), error)| match error {
                Some(error) => Some((row, Err(error))),
                None => Some((row, Ok(parse.ok()?))),
            },
        ))
    }

    fn cannot_read(&self) -> String {
        format!("cannot read {}", self.input_name())
    }
}

fn timed<T>(run: impl FnOnce() -> T) -> (T, Duration) {
    let start = Instant::now();
    (run(), start.elapsed())
}
