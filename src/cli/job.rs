//! What `parse` and `geocode` share: rows in, through a parser on all threads, and answers out.

use std::io::{self, IsTerminal};
use std::iter;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use same_file::Handle;

use super::Usage;
use super::backend::Backend;
use super::credentials::Credentials;
use super::engine::Engine;
use super::progress::{Progress, say};
use crate::files::{
    Answer, Destination, Format, Input, Layout, Options, Output, Parsed, Renderer, Row, Source,
};
use crate::parser::map_in_order;

#[derive(clap::Args)]
pub struct Args {
    /// Addresses, each in quotes. With none, they are read from --input
    #[arg(value_name = "ADDRESS", conflicts_with_all = ["input", "columns"])]
    addresses: Vec<String>,
    /// Lines of text, JSON Lines, CSV, TSV or xlsx; `-` is standard input
    #[arg(long, default_value = "-", value_name = "FILE")]
    input: PathBuf,
    #[command(flatten)]
    options: Options,
    /// Where to write the results [default: standard output]
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// How to write them [default: by the output's name; else csv for a table, unless on a terminal; else table]
    #[arg(long)]
    format: Option<Format>,
    /// Have this running server parse the addresses
    #[arg(long, value_name = "HOST:PORT")]
    server: Option<String>,
    #[command(flatten)]
    engine: Engine,
    #[command(flatten)]
    credentials: Credentials,
}

impl Args {
    pub fn output(&self) -> Option<&Path> {
        self.output.as_deref().filter(|&path| path != "-")
    }

    fn output_extension(&self) -> String {
        self.output().and_then(Path::extension).unwrap_or_default().to_string_lossy().to_lowercase()
    }

    fn format(&self, is_table: bool) -> anyhow::Result<Format> {
        let is_shown = self.output().is_none() && io::stdout().is_terminal();
        let format = match (self.format, self.output_extension().as_str()) {
            (Some(format), _) => format,
            (_, "jsonl" | "ndjson" | "json") => Format::Jsonl,
            (_, "csv" | "tsv") => Format::Csv,
            (_, "xlsx") => Format::Xlsx,
            (_, other @ ("xls" | "xlsm" | "ods")) => {
                Err(Usage(format!("cannot write .{other}; name the output .xlsx or .csv")))?
            }
            _ if is_table && !is_shown => Format::Csv,
            _ => Format::Table,
        };
        ensure!(
            format == Format::Xlsx || self.output_extension() != "xlsx",
            Usage("--format is at odds with a name in .xlsx".into())
        );
        ensure!(
            !(format == Format::Xlsx && is_shown),
            Usage("a workbook cannot be shown; pass --output FILE.xlsx".into())
        );
        Ok(format)
    }
}

pub struct Job<'a> {
    args: &'a Args,
    /// `None` when the addresses are arguments.
    source: Option<Source>,
    /// Opened to learn the layout, and not yet read.
    unread: Option<Input>,
    layout: Layout,
    format: Format,
    backend: Backend,
    destination: Option<Destination>,
    /// Whether the run is more than a question at a terminal, or a step in a pipe.
    is_batch: bool,
}

impl<'a> Job<'a> {
    /// All that can be refused is refused here, before any work.
    pub fn open(args: &'a Args, reads_twice: bool) -> anyhow::Result<Self> {
        let (mut source, mut unread, mut layout, mut is_table) = (None, None, Layout::of_lines(), false);
        if let Some(file) = args
            .addresses
            .iter()
            .find(|text| Path::new(text).extension().is_some() && Path::new(text).is_file())
        {
            bail!(Usage(format!("{file} is a file, and no address; pass --input {file}")));
        }
        if args.addresses.is_empty() {
            let opened =
                Source::open(&args.input).with_context(|| format!("cannot read {}", args.input.display()))?;
            let source = source.insert(opened);
            // JSON Lines are read once for their keys, before a table's header can be written.
            let writes_table = matches!(args.format(false)?, Format::Csv | Format::Xlsx);
            if reads_twice || writes_table {
                source.keep().with_context(|| cannot_read(source))?;
            }
            let input = Input::open(source, &args.options).with_context(|| cannot_read(source))?;
            is_table = input.is_table();
            match input.layout() {
                None if writes_table => layout = input.json_layout().with_context(|| cannot_read(source))?,
                known => (layout, unread) = (known.unwrap_or(layout), Some(input)),
            }
        }
        if args.output_extension() == "tsv" {
            layout.separator = b'\t';
        }
        let format = args.format(is_table)?;
        let backend = match &args.server {
            Some(server) => Backend::connect(server, &args.credentials.remote(server)?)?,
            None => Backend::Local(Box::new(args.engine.load(None)?)),
        };
        let is_batch = is_table || args.output().is_some();
        let mut job = Self { args, source, unread, layout, format, backend, destination: None, is_batch };
        match args.output() {
            Some(path) => job.destination = Some(job.create(path)?),
            None => job.refuse_if_input(Handle::stdout(), "standard output")?,
        }
        job.layout.remarks.iter().for_each(say);
        Ok(job)
    }

    pub fn input_name(&self) -> &str {
        self.source.as_ref().map_or("the arguments", |source| &source.name)
    }

    pub fn create(&self, path: &Path) -> anyhow::Result<Destination> {
        self.spare_the_input(path)?;
        Destination::create(path).with_context(|| format!("cannot write {}", path.display()))
    }

    pub fn spare_the_input(&self, path: &Path) -> anyhow::Result<()> {
        // Opening a pipe would wait.
        if path.is_file() {
            self.refuse_if_input(Handle::from_path(path), &path.display().to_string())
        } else {
            Ok(())
        }
    }

    fn refuse_if_input(&self, written: io::Result<Handle>, name: &str) -> anyhow::Result<()> {
        let is_input =
            self.source.as_ref().zip(written.ok()).is_some_and(|(source, written)| source.is(&written));
        ensure!(!is_input, Usage(format!("{name} is the input; write to another file")));
        Ok(())
    }

    /// Reads the input from its start. `work` gets each run of parsed rows, and `collect` its results, in order.
    pub fn each<Done>(
        &mut self,
        work: impl Fn(&mut dyn Iterator<Item = (Row, Parsed)>) -> anyhow::Result<Done> + Sync,
        collect: impl FnMut(Done) -> anyhow::Result<()> + Send,
    ) -> anyhow::Result<()> {
        let (threads, parse) = (self.args.engine.threads(), |rows| self.backend.parse(rows, &work));
        let Some(source) = &self.source else {
            let rows = (1..).zip(&self.args.addresses).map(|(number, text)| Row::line(number, text.clone()));
            return map_in_order(1, rows.map(|row| Ok(vec![row])), parse, collect);
        };
        let reopen = || Input::open(source, &self.args.options).with_context(|| cannot_read(source));
        let mut input = self.unread.take().map_or_else(reopen, Ok)?;
        // A bar would be drawn among the results, or over what is being typed.
        let is_in_the_way =
            (self.args.output().is_none() && io::stdout().is_terminal()) || source.is_terminal();
        let progress = Progress::new("rows", is_in_the_way);
        let chunks = iter::from_fn(|| {
            let rows = input.next()?.with_context(|| cannot_read(source));
            progress.advance(rows.as_ref().map_or(0, Vec::len), || input.share_read(source));
            Some(rows)
        });
        map_in_order(threads, chunks, parse, collect)
    }

    /// Writes each row with what `answer` makes of its parse.
    pub fn write<A: Answer>(
        &mut self,
        answer: impl Fn(&Row, Parsed) -> anyhow::Result<A> + Sync,
    ) -> anyhow::Result<Counts> {
        let renderer = Renderer::new(self.format, self.layout.clone(), self.backend.labels());
        let cannot_write =
            format!("cannot write {}", self.args.output().unwrap_or("the output".as_ref()).display());
        let destination = self.destination.take().unwrap_or_else(Destination::standard_output);
        let mut output = Output::start(destination, &renderer).context(cannot_write.clone())?;
        let mut counts = Counts { rows: 0, failed_rows: 0, is_batch: self.is_batch };
        self.each(
            |parsed| renderer.render(parsed.map(|(row, parsed)| Ok((answer(&row, parsed)?, row)))),
            |rendered| {
                counts.rows += rendered.rows;
                counts.failed_rows += rendered.failed_rows;
                output.write(rendered).with_context(|| cannot_write.clone())
            },
        )?;
        output.finish().context(cannot_write)?;
        Ok(counts)
    }
}

pub struct Counts {
    pub rows: usize,
    pub failed_rows: usize,
    pub is_batch: bool,
}

fn cannot_read(source: &Source) -> String {
    format!("cannot read {}", source.name)
}
