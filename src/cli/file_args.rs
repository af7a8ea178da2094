//! The flags of every command that reads rows and writes them out, and what such a command says of its run.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use encoding_rs::Encoding;

use super::progress::{Progress, say};
use super::status::{self, Usage};
use super::values::one_of;
use crate::files::{
    Answer, CloseCall, Counts, FileError, FileJob, InputFormat, JobSettings, OnProgress, OutputFormat,
    ReadOptions, ResultOptions, printable,
};

const INPUT_FORMATS: &[(&str, InputFormat, &str)] = &[
    ("lines", InputFormat::Lines, "One address on each line"),
    ("jsonl", InputFormat::Jsonl, "One JSON object on each line"),
    ("csv", InputFormat::Csv, "A table, with any usual separator"),
    ("tsv", InputFormat::Csv, "The same"),
    ("xlsx", InputFormat::Workbook, "A workbook: xlsx, xls or ods"),
    ("parquet", InputFormat::Parquet, "A Parquet file"),
];
const FORMATS: &[(&str, OutputFormat, &str)] = &[
    ("table", OutputFormat::Table, "A small table for each address, to read"),
    ("jsonl", OutputFormat::Jsonl, "One JSON object for each input row, in order"),
    ("csv", OutputFormat::Csv, "The input's columns, then ours"),
    ("xlsx", OutputFormat::Xlsx, "The same, in an Excel workbook"),
    ("parquet", OutputFormat::Parquet, "The same, with types; for geocode, GeoParquet"),
    ("geojson", OutputFormat::GeoJson, "The same, as points on a map (geocode and reverse)"),
];

#[derive(clap::Args)]
pub struct FileArgs {
    /// Addresses, each in quotes. With none, they are read from --input
    #[arg(
        value_name = "ADDRESS",
        conflicts_with_all = ["input", "columns", "no_header", "sheet", "encoding", "input_format"]
    )]
    arguments: Vec<String>,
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
    /// The workbook's sheet [default: the only one that has what is looked for]
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    /// Such as utf-8, windows-1252 or macintosh [default: detected]
    #[arg(long, value_name = "NAME", value_parser = encoding)]
    encoding: Option<&'static Encoding>,
    /// What the input is [default: told from its name and its first line]
    #[arg(long, value_name = "FORMAT", value_parser = one_of(INPUT_FORMATS))]
    input_format: Option<InputFormat>,
    /// Where to write the results [default: standard output]
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// How to write them [default: by the output's name; else csv for a table, unless on a terminal; else table]
    #[arg(long, value_parser = one_of(FORMATS))]
    format: Option<OutputFormat>,
    /// Put this before the name of each result, so that a file can keep those of two runs
    #[arg(long, value_name = "TEXT")]
    prefix: Option<String>,
}

impl FileArgs {
    /// `None` is standard output.
    pub fn output(&self) -> Option<&Path> {
        self.output.as_deref().filter(|&path| path != "-")
    }

    /// A command then sets what its own flags say.
    pub fn settings(&self, threads: usize) -> JobSettings<'_> {
        JobSettings {
            addresses: &self.arguments,
            input: &self.input,
            options: ReadOptions {
                columns: self.columns.clone(),
                no_header: self.no_header,
                sheet: self.sheet.clone(),
                encoding: self.encoding,
                format: self.input_format,
                ..ReadOptions::default()
            },
            output: self.output(),
            format: self.format,
            results: ResultOptions {
                prefix: self.prefix.clone().unwrap_or_default(),
                ..ResultOptions::default()
            },
            reads_twice: false,
            threads,
            progress: progress_bar,
        }
    }
}

/// Gives the last remarks and the count of rows, which `found` follows.
pub fn finish<A: Answer>(job: &FileJob<A>, counts: &Counts, found: impl Display) -> ExitCode {
    counts.remarks.iter().for_each(say);
    if job.is_batch() {
        say(format_args!("rows: {}{found}", counts.rows));
    }
    status::finished(counts.failed_rows)
}

/// Ends a close call with a command to paste for each choice.
pub fn with_commands(error: anyhow::Error) -> anyhow::Error {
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

fn encoding(label: &str) -> Result<&'static Encoding, &'static str> {
    Encoding::for_label_no_replacement(label.as_bytes())
        .ok_or("expected a name such as utf-8, utf-16le or windows-1252")
}
