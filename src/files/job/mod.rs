//! What `parse` and `geocode` share: rows in, through a parser on all threads, and results out, in order.

mod open;
mod pass;

use std::marker::PhantomData;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::Context;

pub use self::open::Settings;
use self::open::{create, refuse_path_if_input};
use super::answer::{Answer, RowError};
use super::read::Reader;
use super::rows::Row;
use super::write::{Answered, Destination, Output, Rendered, Renderer};
use crate::parser::{Backend, Parse};

/// Told of each chunk that is read: its rows, and how to find the share of the input read so far.
pub type OnProgress = Box<dyn FnMut(usize, &dyn Fn() -> Option<f64>) + Send>;

/// An input, a parser and an output, to which `A` is added for each row.
pub struct Job<A> {
    reader: Reader,
    backend: Box<dyn Backend>,
    renderer: Renderer,
    output_path: Option<PathBuf>,
    /// Until it is written.
    destination: Mutex<Option<Destination>>,
    threads: usize,
    /// However many the parser would like.
    max_chunk_rows: usize,
    progress: Option<fn() -> OnProgress>,
    answers: PhantomData<fn(A)>,
}

pub struct Counts {
    pub rows: usize,
    pub failed_rows: usize,
    /// What the user should know, of what showed only during the pass.
    pub remarks: Vec<String>,
}

/// Each row of a chunk with its parse.
type Parsed<'a, 'b> = &'b mut dyn Iterator<Item = (Row<'a>, Result<Parse<'a>, &'a RowError>)>;

impl<A: Answer> Job<A> {
    pub fn backend(&self) -> &dyn Backend {
        &*self.backend
    }

    pub fn input_name(&self) -> &str {
        self.reader.name()
    }

    /// What the user should know of how the input is read.
    pub fn remarks(&self) -> &[String] {
        &self.reader.remarks
    }

    /// Whether the run is more than a question at a terminal, or a step in a pipe.
    pub fn is_batch(&self) -> bool {
        self.reader.is_table() || self.output_path.is_some()
    }

    /// Another file to write, such as a report.
    pub fn create(&self, path: &Path) -> anyhow::Result<Destination> {
        create(&self.reader, path)
    }

    pub fn refuse_if_input(&self, path: &Path) -> anyhow::Result<()> {
        refuse_path_if_input(&self.reader, path)
    }

    /// Reads the input from its start. `work` gets each chunk's parsed rows, and `collect` its results, in order.
    pub fn each<Done>(
        &self,
        work: impl Fn(Parsed) -> anyhow::Result<Done> + Sync,
        collect: impl FnMut(Done) -> anyhow::Result<()> + Send,
    ) -> anyhow::Result<()> {
        self.pass(|_, parsed| work(parsed), collect).map(drop)
    }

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
        let mut output = Output::start(destination, renderer).with_context(cannot_write)?;
        output.write(&opening).with_context(cannot_write)?;

        let usual_bytes = AtomicUsize::new(0);
        let render = |first_index: usize, parsed: Parsed| {
            let mut rendered = Rendered::default();
            rendered.bytes.reserve(usual_bytes.load(Ordering::Relaxed));
            let mut answers = Vec::with_capacity(parsed.size_hint().0);
            let mut failed_rows = 0;
            for (index, (row, parse)) in (first_index..).zip(parsed) {
                let answered = Answered { row, parse, answer: answer(row, parse)? };
                let start = rendered.bytes.len();
                renderer.row(index, &answered, &mut rendered).with_context(cannot_write)?;
                failed_rows += usize::from(answered.error().is_some());
                answers.push((answered.answer, renderer.lines(&rendered.bytes[start..])));
            }
            usual_bytes.store(rendered.bytes.len() * 5 / 4, Ordering::Relaxed);
            Ok((renderer.finish(rendered).with_context(cannot_write)?, answers, failed_rows))
        };
        let mut counts = Counts { rows: 0, failed_rows: 0, remarks: Vec::new() };
        let mut next_line = 1 + renderer.lines(&opening.bytes);
        counts.remarks = self.pass(render, |(rendered, answers, failed_rows)| {
            output.write(&rendered).with_context(cannot_write)?;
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

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
