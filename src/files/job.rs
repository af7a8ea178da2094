//! What `parse` and `geocode` share: rows in, through a parser on all threads, and results out, in order.

use std::io::{self, IsTerminal};
use std::iter;
use std::marker::PhantomData;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use anyhow::{Context, bail, ensure};
use same_file::Handle;

use super::answer::{Answer, RowError};
use super::columns::OwnNames;
use super::error::FileError;
use super::limits::CHUNK_CELLS;
use super::read::{Chunk, DecodeBuffers, ReadOptions, Reader, Source};
use super::rows::Row;
use super::write::{
    Answered, CsvWriter, Destination, Format, InputColumns, Output, Rendered, Renderer, SheetWriter, Table,
    extension_of,
};
use crate::parser::{Backend, Parse, Parses, map_in_order};

/// Told of each chunk that is read: its rows, and how to find the share of the input read so far.
pub type OnProgress = Box<dyn FnMut(usize, &dyn Fn() -> Option<f64>) + Send>;

pub struct Settings<'a> {
    /// With none, `input` is read.
    pub addresses: &'a [String],
    /// `-` is standard input.
    pub input: &'a Path,
    pub options: ReadOptions,
    /// `None` is standard output.
    pub output: Option<&'a Path>,
    pub format: Option<Format>,
    /// Whether a table gets each label's normal form too.
    pub with_normalized: bool,
    /// Whether there will be a pass before the one that writes.
    pub reads_twice: bool,
    pub threads: usize,
    /// Called as each pass starts, unless progress would be drawn among the results or over what is being typed.
    pub progress: fn() -> OnProgress,
}

/// An input, a parser and an output, to which `A` is added for each row.
pub struct Job<A> {
    reader: Reader,
    backend: Box<dyn Backend>,
    renderer: Renderer,
    output_path: Option<PathBuf>,
    /// Until it is written.
    destination: Mutex<Option<Destination>>,
    threads: usize,
    chunk_rows: usize,
    progress: Option<fn() -> OnProgress>,
    answers: PhantomData<fn(A)>,
}

pub struct Counts {
    pub rows: usize,
    pub failed_rows: usize,
    /// What the user should know, of what showed only during the pass.
    pub remarks: Vec<String>,
}

/// What one thread reuses from chunk to chunk.
#[derive(Default)]
struct Buffers {
    decoding: DecodeBuffers,
    parses: Parses,
    errors: Vec<Option<RowError>>,
}

/// Each row of a chunk with its parse.
type Parsed<'a, 'b> = &'b mut dyn Iterator<Item = (Row<'a>, Result<Parse<'a>, &'a RowError>)>;

impl<A: Answer> Job<A> {
    /// All that can be refused is refused here, before any work. `load` is told about how many rows there are.
    pub fn open(
        settings: Settings,
        load: impl FnOnce(Option<usize>) -> anyhow::Result<Box<dyn Backend>>,
    ) -> anyhow::Result<Self> {
        let is_shown = settings.output.is_none() && io::stdout().is_terminal();
        let requested = Format::requested(settings.format, settings.output)?;
        let mut reader = open_input(&settings, requested, OwnNames::of::<A>())?;
        let format =
            requested.unwrap_or(if reader.is_table() && !is_shown { Format::Csv } else { Format::Table });
        check_format(format, A::HAS_POINT, is_shown, settings.with_normalized)?;
        if let Some(sheet) = reader.sheet().filter(|sheet| !sheet.links.is_empty() && format != Format::Xlsx)
        {
            reader.remarks.push(format!("hyperlinks, which only a workbook keeps: {}", sheet.links.len()));
        }
        let destination = match settings.output {
            Some(path) => create(&reader, path)?,
            None => refuse_if_input(&reader, Handle::stdout(), "standard output")
                .map(|()| Destination::standard_output())?,
        };
        let columns = InputColumns::survey(&mut reader, format);
        let InputColumns { names, is_numeric } =
            columns.with_context(|| format!("cannot use {}", name_of(&reader)))?;

        let backend = load(reader.expected_rows)?;
        let table = Table::new::<A>(&names, backend.labels(), settings.with_normalized);
        let chunk_rows = backend.batch_texts().min(CHUNK_CELLS / table.header.len()).max(1);
        let separator = if extension_of(settings.output) == "tsv" { b'\t' } else { reader.separator() };
        let sheet = SheetWriter { input: reader.sheet().cloned(), is_numeric };
        let is_in_the_way = is_shown || reader.source().is_none_or(Source::is_terminal);
        let chunks =
            reader.expected_rows.filter(|_| reader.source().is_none()).map(|rows| rows.div_ceil(chunk_rows));
        Ok(Self {
            renderer: Renderer::new(format, table, CsvWriter::new(separator), sheet),
            output_path: settings.output.map(Path::to_owned),
            destination: Mutex::new(Some(destination)),
            threads: settings.threads.min(chunks.unwrap_or(usize::MAX)),
            chunk_rows,
            progress: (!is_in_the_way).then_some(settings.progress),
            answers: PhantomData,
            reader,
            backend,
        })
    }

    pub fn backend(&self) -> &dyn Backend {
        &*self.backend
    }

    pub fn input_name(&self) -> &str {
        name_of(&self.reader)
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
            Ok((rendered, answers, failed_rows))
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

    /// `work` is also told how many rows came before its chunk. Gives the reader's last remarks.
    fn pass<Done>(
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
            let first_index = pass.rows;
            let (chunk, time) = timed(|| pass.next(self.chunk_rows));
            reading += time;
            if let Some(progress) = &mut progress {
                progress(pass.rows - first_index, &|| pass.share_read());
            }
            Some(chunk.with_context(|| self.cannot_read()).transpose()?.map(|chunk| (first_index, chunk)))
        });
        let spare_buffers = Mutex::new(Vec::new());
        let work_on = |(first_index, chunk)| {
            let mut buffers = lock(&spare_buffers).pop().unwrap_or_default();
            let (done, time) = timed(|| self.parse(&chunk, &mut buffers, |parsed| work(first_index, parsed)));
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

fn open_input(settings: &Settings, format: Option<Format>, own: OwnNames) -> anyhow::Result<Reader> {
    let is_file = |text: &&String| Path::new(text).extension().is_some() && Path::new(text).is_file();
    if let Some(file) = settings.addresses.iter().find(is_file) {
        bail!(FileError::Usage(format!("{file} is a file, and no address; pass --input {file}")));
    }
    if !settings.addresses.is_empty() {
        return Ok(Reader::of_arguments(settings.addresses, own));
    }
    let mut source =
        Source::open(settings.input).with_context(|| format!("cannot read {}", settings.input.display()))?;
    let cannot_read = format!("cannot read {}", source.name);
    // The columns of a table may have to be surveyed first.
    if settings.reads_twice || format.is_some_and(Format::has_columns) {
        source.make_rereadable().context(cannot_read.clone())?;
    }
    Reader::open(source, &settings.options, own).context(cannot_read)
}

fn check_format(
    format: Format,
    has_point: bool,
    is_shown: bool,
    with_normalized: bool,
) -> Result<(), FileError> {
    let problem = match format {
        Format::GeoJson if !has_point => "GeoJSON needs positions; use facteur geocode",
        Format::Xlsx if is_shown => "a workbook cannot be shown; pass --output FILE.xlsx",
        _ if with_normalized && !format.has_columns() => {
            "--normalized has an effect only on csv, xlsx and geojson"
        }
        _ => return Ok(()),
    };
    Err(FileError::Usage(problem.into()))
}

fn name_of(reader: &Reader) -> &str {
    reader.source().map_or("the arguments", |source| &source.name)
}

fn create(reader: &Reader, path: &Path) -> anyhow::Result<Destination> {
    refuse_path_if_input(reader, path)?;
    Destination::create(path).with_context(|| format!("cannot write {}", path.display()))
}

fn refuse_path_if_input(reader: &Reader, path: &Path) -> anyhow::Result<()> {
    // Opening a pipe would wait.
    if path.is_file() {
        refuse_if_input(reader, Handle::from_path(path), &path.display().to_string())
    } else {
        Ok(())
    }
}

fn refuse_if_input(reader: &Reader, written: io::Result<Handle>, name: &str) -> anyhow::Result<()> {
    let is_input = reader.source().zip(written.ok()).is_some_and(|(source, written)| source.is(&written));
    ensure!(!is_input, FileError::Usage(format!("{name} is the input; write to another file")));
    Ok(())
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn timed<T>(run: impl FnOnce() -> T) -> (T, Duration) {
    let start = Instant::now();
    (run(), start.elapsed())
}
