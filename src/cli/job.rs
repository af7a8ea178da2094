//! The flags that `parse` and `geocode` share.

use std::path::{Path, PathBuf};

use anyhow::bail;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::parser::ValueSource;
use clap::{ArgMatches, Command};
use encoding_rs::Encoding;

use super::Usage;
use super::credentials::Credentials;
use super::engine::Engine;
use super::progress::{Progress, say};
use crate::country::Country;
use crate::files::{
    Answer, CloseCall, FileError, Format, InputFormat, Job, NoAnswer, OnProgress, ReadOptions, ResultOptions,
    Settings, printable,
};
use crate::parser::Backend;

pub const INPUT_FORMATS: &[(&str, InputFormat, &str)] = &[
    ("lines", InputFormat::Lines, "One address on each line"),
    ("jsonl", InputFormat::Jsonl, "One JSON object on each line"),
    ("csv", InputFormat::Csv, "A table, with any usual separator"),
    ("tsv", InputFormat::Csv, "The same"),
    ("xlsx", InputFormat::Workbook, "A workbook: xlsx, xls or ods"),
    ("parquet", InputFormat::Parquet, "A Parquet file"),
];
pub const FORMATS: &[(&str, Format, &str)] = &[
    ("table", Format::Table, "A small table for each address, to read"),
    ("jsonl", Format::Jsonl, "One JSON object for each input row, in order"),
    ("csv", Format::Csv, "The input's columns, then ours"),
    ("xlsx", Format::Xlsx, "The same, in an Excel workbook"),
    ("parquet", Format::Parquet, "The same, with types; for geocode, GeoParquet"),
    ("geojson", Format::GeoJson, "The same, as points on a map (geocode only)"),
];

#[derive(clap::Args)]
pub struct Args {
    // First, since clap removes each value from its matches as it fills a field.
    #[command(flatten)]
    typed: TypedFlags,
    /// Addresses, each in quotes. With none, they are read from --input
    #[arg(
        value_name = "ADDRESS",
        conflicts_with_all = ["input", "columns", "no_header", "sheet", "encoding", "input_format"]
    )]
    addresses: Vec<String>,
    /// Lines of text, JSON Lines, CSV, TSV, xlsx, xls, ods or Parquet; `-` is standard input
    #[arg(long, default_value = "-", value_name = "FILE")]
    input: PathBuf,
    /// A column or key of the address; repeat it to join several. A role, as in postcode=CP, says what it holds
    /// [default: all that are part of it]
    #[arg(long = "column", value_name = "[ROLE=]NAME|NUMBER")]
    columns: Vec<String>,
    /// The table's first row is data [default: detected]
    #[arg(long)]
    no_header: bool,
    /// The workbook's sheet [default: the one that has addresses]
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    /// Such as utf-8, windows-1252 or macintosh [default: detected]
    #[arg(long, value_name = "NAME", value_parser = encoding)]
    encoding: Option<&'static Encoding>,
    /// What the input is [default: told from its name and its first line]
    #[arg(long, value_name = "FORMAT", value_parser = one_of(INPUT_FORMATS))]
    input_format: Option<InputFormat>,
    /// The country of the addresses that have none in a column, such as BE [default: detected]
    #[arg(long, value_name = "CODE", value_parser = country)]
    country: Option<Country>,
    /// Where to write the results [default: standard output]
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// How to write them [default: by the output's name; else csv for a table, unless on a terminal; else table]
    #[arg(long, value_parser = one_of(FORMATS))]
    format: Option<Format>,
    /// Also give a table a column for each label's normal form
    #[arg(long)]
    normalized: bool,
    /// Also give the lines of the envelope, as La Poste asks for them
    #[arg(long)]
    postal_lines: bool,
    /// Put this before the name of each result, so that a file can keep those of two addresses
    #[arg(long, value_name = "TEXT")]
    prefix: Option<String>,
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

    /// `reads_twice` if there will be a pass before the one that writes.
    pub fn open<A: Answer>(&self, reads_twice: bool) -> anyhow::Result<Job<A>> {
        self.refuse_idle_flags()?;
        let settings = Settings {
            addresses: &self.addresses,
            input: &self.input,
            options: ReadOptions {
                columns: self.columns.clone(),
                no_header: self.no_header,
                sheet: self.sheet.clone(),
                encoding: self.encoding,
                format: self.input_format,
                country: self.country,
                has_points: false,
            },
            output: self.output(),
            format: self.format,
            results: ResultOptions {
                prefix: self.prefix.clone().unwrap_or_default(),
                with_normalized: self.normalized,
                with_postal_lines: self.postal_lines,
            },
            reads_twice,
            threads: self.engine.threads(),
            progress: progress_bar,
        };
        let job = Job::open(settings, |expected_rows| self.backend(expected_rows)).map_err(with_commands)?;
        job.remarks().iter().for_each(say);
        Ok(job)
    }

    /// The second list of `match`, which is only read.
    pub fn open_against(
        &self,
        input: &Path,
        columns: Vec<String>,
        sheet: Option<String>,
    ) -> anyhow::Result<Job<NoAnswer>> {
        self.refuse_idle_flags()?;
        let settings = Settings {
            addresses: &[],
            input,
            options: ReadOptions { columns, sheet, country: self.country, ..ReadOptions::default() },
            output: None,
            format: Some(Format::Jsonl),
            results: ResultOptions::default(),
            reads_twice: false,
            threads: self.engine.threads(),
            progress: progress_bar,
        };
        let job = Job::open(settings, |expected_rows| self.backend(expected_rows)).map_err(|mut error| {
            if let Some(FileError::CloseCall(call)) = error.downcast_mut() {
                call.flag = if call.flag == "--sheet" { "--against-sheet" } else { "--against-column" };
                return with_commands(error);
            }
            error.context("in the list of --against, whose flags are --against-column and --against-sheet")
        })?;
        job.remarks().iter().for_each(|remark| say(format_args!("{}: {remark}", job.input_name())));
        Ok(job)
    }

    fn backend(&self, expected_rows: Option<usize>) -> anyhow::Result<Box<dyn Backend>> {
        match &self.server {
            Some(server) => Ok(Box::new(self.credentials.connect(server)?)),
            None => self.engine.backend(expected_rows),
        }
    }

    fn refuse_idle_flags(&self) -> anyhow::Result<()> {
        let (idle, cause) = match self.server {
            Some(_) => (&["model", "device"][..], "with --server, which has its own"),
            None => (&["tls_ca", "tls_cert", "tls_key", "token_file"][..], "without --server"),
        };
        if let Some(flag) = self.typed.0.iter().find(|flag| idle.contains(&flag.as_str())) {
            bail!(Usage(format!("--{} has no effect {cause}", flag.replace('_', "-"))));
        }
        Ok(())
    }
}

/// Ends a close call with a command to paste for each choice.
fn with_commands(error: anyhow::Error) -> anyhow::Error {
    let Some(FileError::CloseCall(CloseCall { flag, choices, .. })) = error.downcast_ref() else {
        return error;
    };
    let typed: Vec<_> = std::env::args_os().map(|argument| argument.to_string_lossy().into_owned()).collect();
    let command = |values: &Vec<String>| {
        let added = values.iter().flat_map(|value| [*flag, value]);
        let words = typed.iter().map(String::as_str).chain(added);
        format!("\n  {}", printable(&shlex::try_join(words).unwrap_or_default()))
    };
    Usage(format!("{error:#}. Choose one of:{}", choices.iter().map(command).collect::<String>())).into()
}

pub fn progress_bar() -> OnProgress {
    let progress = Progress::new("rows", false);
    Box::new(move |rows, share| progress.advance(rows, share))
}

fn country(name: &str) -> Result<Country, String> {
    Country::from_name(name).ok_or_else(|| {
        format!("expected one of {}", Country::all().map(Country::code).collect::<Vec<_>>().join(", "))
    })
}

pub fn encoding(label: &str) -> Result<&'static Encoding, &'static str> {
    Encoding::for_label_no_replacement(label.as_bytes())
        .ok_or("expected a name such as utf-8, utf-16le or windows-1252")
}

/// Each choice has its name, its value and its help.
pub fn one_of<T: Copy + Send + Sync>(
    choices: &'static [(&str, T, &str)],
) -> impl TypedValueParser<Value = T> {
    let names = choices.iter().map(|&(name, _, help)| PossibleValue::new(name).help(help));
    PossibleValuesParser::new(names).try_map(|typed| {
        choices
            .iter()
            .find(|(name, ..)| *name == typed)
            .map(|&(_, value, _)| value)
            .ok_or("it is not a choice")
    })
}

/// The flags on the command line itself. Those set in the environment serve other commands too, so they are
/// never refused for having no effect.
struct TypedFlags(Vec<String>);

impl clap::FromArgMatches for TypedFlags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let is_typed = |id: &&str| matches.value_source(id) == Some(ValueSource::CommandLine);
        Ok(Self(matches.ids().map(|id| id.as_str()).filter(is_typed).map(str::to_owned).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|typed| *self = typed)
    }
}

impl clap::Args for TypedFlags {
    fn augment_args(command: Command) -> Command {
        command
    }

    fn augment_args_for_update(command: Command) -> Command {
        command
    }
}
