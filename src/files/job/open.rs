//! Sets a job up. All that can be refused is refused here, before any work.

use std::io::{self, IsTerminal};
use std::marker::PhantomData;
use std::path::Path;
use std::sync::Mutex;
use std::time::Instant;

use anyhow::{Context, bail, ensure};
use same_file::Handle;

use super::FileJob;
use super::settings::JobSettings;
use crate::files::answer::Answer;
use crate::files::error::FileError;
use crate::files::limits::CHUNK_CELLS;
use crate::files::own_names::OwnNames;
use crate::files::read::{InputSource, Reader};
use crate::files::results::{ResultColumns, ResultOptions};
use crate::files::write::{
    CsvWriter, Destination, InputColumns, OutputFormat, OutputTable, Renderer, SheetWriter, extension_of,
    parquet_table,
};
use crate::parser::Backend;

/// Parquet's writer has a cost for each column of each batch.
const PARQUET_CHUNK_ROWS: usize = 1024;

impl<A: Answer> FileJob<A> {
    /// `load` is told about how many rows there are, if that is known.
    pub fn open(
        settings: JobSettings,
        load: impl FnOnce(Option<usize>) -> anyhow::Result<Box<dyn Backend>>,
    ) -> anyhow::Result<Self> {
        let start = Instant::now();
        let is_shown = settings.output.is_none() && io::stdout().is_terminal();
        let requested = OutputFormat::requested(settings.format, settings.output)?;
        let mut reader = open_input(&settings, requested, &OwnNames::of::<A>(&settings.results.prefix))?;
        tracing::debug!(opening = start.elapsed().as_secs_f64(), "seconds before the first pass");
        let format = requested.unwrap_or(if reader.is_table() && !is_shown {
            OutputFormat::Csv
        } else {
            OutputFormat::Table
        });
        check_format(format, A::HAS_POINT, is_shown, &settings.results)?;
        if let Some(links @ 1..) = reader.sheet().map(|sheet| sheet.links.len())
            && format != OutputFormat::Xlsx
        {
            reader.remarks.push(format!("hyperlinks, which only a workbook keeps: {links}"));
        }
        let destination = open_output(&reader, settings.output)?;
        let InputColumns { names, is_numeric, types } =
            InputColumns::survey(&mut reader, format, settings.threads)
                .with_context(|| format!("cannot use {}", reader.name()))?;

        let backend = load(reader.expected_rows)?;
        let table = OutputTable::new(&names, ResultColumns::new::<A>(backend.labels(), &settings.results));
        let least_chunk_rows = if format == OutputFormat::Parquet { PARQUET_CHUNK_ROWS } else { 1 };
        let chunk_rows = least_chunk_rows..=(CHUNK_CELLS / table.header.len()).max(1);
        let renderer = match format {
            OutputFormat::Table => Renderer::Readable(settings.results.clone()),
            OutputFormat::Jsonl => Renderer::JsonLines(settings.results.clone()),
            OutputFormat::Csv => {
                Renderer::Csv(table, CsvWriter::new(output_separator(&reader, settings.output)))
            }
            OutputFormat::Xlsx => {
                Renderer::Xlsx(table, SheetWriter { input: reader.sheet().cloned(), is_numeric })
            }
            OutputFormat::GeoJson => Renderer::geojson(table),
            OutputFormat::Parquet => {
                Renderer::Parquet(parquet_table::<A>(table, reader.pass_batches_on(), types))
            }
        };
        let hides_progress = is_shown || reader.source().is_none_or(InputSource::is_terminal);
        // Starting threads would only delay the answer to an address or two.
        let is_few_arguments = (1..=backend.batch_texts()).contains(&settings.addresses.len());
        Ok(Self {
            chunk_rows,
            renderer,
            output_path: settings.output.map(Path::to_owned),
            destination: Mutex::new(Some(destination)),
            threads: if is_few_arguments { 1 } else { settings.threads },
            progress: (!hides_progress).then_some(settings.progress),
            answers: PhantomData,
            reader,
            backend,
        })
    }

    /// Another file to write, such as a report.
    pub fn create(&self, path: &Path) -> anyhow::Result<Destination> {
        create(&self.reader, path)
    }

    pub fn refuse_if_input(&self, path: &Path) -> anyhow::Result<()> {
        refuse_path_if_input(&self.reader, path)
    }
}

fn open_input(
    settings: &JobSettings,
    format: Option<OutputFormat>,
    own: &OwnNames,
) -> anyhow::Result<Reader> {
    let is_file = |text: &&String| Path::new(text).extension().is_some() && Path::new(text).is_file();
    if let Some(file) = settings.addresses.iter().find(is_file) {
        bail!(FileError::Usage(format!("{file} is a file, and no address; pass --input {file}")));
    }
    if !settings.addresses.is_empty() {
        return Ok(Reader::of_arguments(settings.addresses, settings.options.country, own));
    }
    let mut source = InputSource::open(settings.input)
        .with_context(|| format!("cannot read {}", settings.input.display()))?;
    let cannot_read = format!("cannot read {}", source.name);
    // The columns of a table may have to be surveyed first.
    if settings.reads_twice || format.is_some_and(OutputFormat::has_columns) {
        source.make_rereadable().context(cannot_read.clone())?;
    }
    Reader::open(source, &settings.options, own).context(cannot_read)
}

fn check_format(
    format: OutputFormat,
    has_point: bool,
    is_shown: bool,
    results: &ResultOptions,
) -> Result<(), FileError> {
    let problem = match format {
        OutputFormat::GeoJson if !has_point => "GeoJSON needs positions; use facteur geocode",
        OutputFormat::Xlsx if is_shown => "a workbook cannot be shown; pass --output FILE.xlsx",
        OutputFormat::Parquet if is_shown => "Parquet cannot be shown; pass --output FILE.parquet",
        OutputFormat::Table if !results.prefix.is_empty() => "--prefix has no effect on --format table",
        _ if results.with_normalized && !format.has_columns() => {
            "--normalized has an effect only on csv, xlsx, parquet and geojson"
        }
        _ => return Ok(()),
    };
    Err(FileError::Usage(problem.into()))
}

/// The input's, if it has one. Otherwise French spreadsheets expect a semicolon, and programs a comma.
fn output_separator(reader: &Reader, output: Option<&Path>) -> u8 {
    if extension_of(output) == "tsv" {
        return b'\t';
    }
    reader.separator().unwrap_or(if reader.is_from_spreadsheet() { b';' } else { b',' })
}

fn open_output(reader: &Reader, path: Option<&Path>) -> anyhow::Result<Destination> {
    if let Some(path) = path {
        return create(reader, path);
    }
    refuse_if_input(reader, Handle::stdout(), "standard output")?;
    Ok(Destination::standard_output())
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
