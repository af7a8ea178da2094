//! The pass that writes the output.

use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::Context;

use super::{Counts, FileJob, Parsed, lock};
use crate::files::answer::{Answer, RowError};
use crate::files::read::InputChunk;
use crate::files::rows::Row;
use crate::files::write::{Answered, OutputWriter};
use crate::parser::Parse;

impl<A: Answer> FileJob<A> {
    /// Writes each row with its parse and what `answer` makes of it. `written` then gets that answer, with the
    /// row's line in the output, in order. After an error, an older output file is left as it was.
    pub fn write(
        &self,
        answer: impl Fn(Row, Result<Parse, &RowError>) -> anyhow::Result<A> + Sync,
        mut written: impl FnMut(A, usize) -> anyhow::Result<()> + Send,
    ) -> anyhow::Result<Counts> {
        let name = self.output_path.as_deref().unwrap_or("the output".as_ref());
        let cannot_write = || format!("cannot write {}", name.display());
        let renderer = &self.renderer;
        let destination = lock(&self.destination).take().context("the output is already written")?;
        let opening = renderer.opening().with_context(cannot_write)?;
        let mut output = OutputWriter::start(destination, renderer).with_context(cannot_write)?;
        let mut next_line = 1 + if opening.bytes.is_empty() { 0 } else { renderer.lines(&opening.bytes) };
        output.write(opening).with_context(cannot_write)?;

        let usual_bytes = AtomicUsize::new(0);
        let render = |chunk: &InputChunk, parsed: Parsed| {
            let mut rendered = renderer.start();
            rendered.bytes.reserve(usual_bytes.load(Ordering::Relaxed));
            let mut answers = Vec::with_capacity(parsed.size_hint().0);
            let mut failed_rows = 0;
            for (index, (row, parse)) in (chunk.rows_before..).zip(parsed) {
                let answered = Answered { row, parse, answer: answer(row, parse)? };
                let start = rendered.bytes.len();
                renderer.row(index, &answered, &mut rendered).with_context(cannot_write)?;
                failed_rows += usize::from(answered.error().is_some());
                answers.push((answered.answer, renderer.lines(&rendered.bytes[start..])));
            }
            usual_bytes.store(rendered.bytes.len() * 5 / 4, Ordering::Relaxed);
            Ok((renderer.finish(rendered, chunk.batch()).with_context(cannot_write)?, answers, failed_rows))
        };
        let mut counts = Counts { rows: 0, failed_rows: 0, remarks: Vec::new() };
        counts.remarks = self.pass(render, |(rendered, answers, failed_rows)| {
            output.write(rendered).with_context(cannot_write)?;
            counts.rows += answers.len();
            counts.failed_rows += failed_rows;
            for (answer, lines) in answers {
                written(answer, next_line)?;
                next_line += lines;
            }
            Ok(())
        })?;
        output.finish(renderer).with_context(cannot_write)?;
        Ok(counts)
    }
}
