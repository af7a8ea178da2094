//! `facteur index`

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context;
use bytesize::ByteSize;
use indicatif::HumanCount;

use super::download;
use super::progress::{Progress, say};
use super::status::{SOME_FAILED, Usage};
use crate::geocode::{BadRows, Date, IndexBuilder, IndexError, default_index, own_index};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  facteur index --download france
  facteur index --download 22,29,35,56 --output bretagne.index
  facteur index adresses-*.csv.gz --output france.index")]
pub struct IndexArgs {
    /// CSV files of the Base Adresse Nationale, or Bases Adresses Locales, plain or gzipped
    #[arg(required_unless_present = "download", value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The index to write. An existing one is replaced only when the new one is complete [default: your own index]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The day on which the base was published [default: that on which its oldest file was last modified]
    #[arg(long, value_name = "YYYY-MM-DD")]
    date: Option<Date>,
    #[command(flatten)]
    source: download::DownloadArgs,
}

pub fn run(args: IndexArgs) -> anyhow::Result<ExitCode> {
    let output = args.output.map_or_else(prepare_own_index, Ok)?;
    check_output(&output, &args.files)?;
    let downloads = args.source.fetch(&output)?;
    let mut builder = IndexBuilder::default();
    let downloaded = downloads.as_ref().map_or(&[][..], |downloads| &downloads.files);
    let files_with_rows = read_files(&args.files, downloaded, &mut builder)?;
    let date = args.date.or_else(|| oldest_date(&files_with_rows));
    if let Some(date) = date {
        builder.set_date(date);
    }
    let status = say_what_was_left_out(&builder);
    let contents = builder.write(&output)?;
    downloads.iter().for_each(download::Downloads::remove);
    if contents.repeats > 0 {
        say(format_args!(
            "rows that repeat an address, whose entrance or else first position is kept: {}",
            HumanCount(contents.repeats)
        ));
    }
    say(format_args!(
        "wrote {} ({}); addresses: {}, towns: {}, date: {}",
        output.display(),
        ByteSize(contents.bytes).display().si(),
        HumanCount(contents.addresses),
        HumanCount(contents.towns),
        date.as_ref().map_or("unknown", Date::as_str),
    ));
    Ok(status)
}

/// For the commands that read an index.
pub fn named_or_default(named: Option<&Path>) -> Result<PathBuf, Usage> {
    named.map_or_else(default_index, |path| Ok(path.to_owned())).map_err(|error| Usage(error.to_string()))
}

/// Its path, in a folder that exists.
fn prepare_own_index() -> anyhow::Result<PathBuf> {
    let path = own_index().map_err(|error| Usage(error.to_string()))?;
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
    }
    if let Some(other) = default_index().ok().filter(|default| *default != path) {
        say(format_args!(
            "FACTEUR_INDEX names {}, which commands will use in place of this index",
            other.display()
        ));
    }
    Ok(path)
}

/// Fails now, and not after all the reading.
fn check_output(output: &Path, files: &[PathBuf]) -> anyhow::Result<()> {
    if files.iter().any(|file| same_file::is_same_file(file, output).unwrap_or(false)) {
        let output = output.display();
        return Err(Usage(format!("{output} is one of the files to read; choose another --output")).into());
    }
    IndexBuilder::check_output(output).map_err(|error| match error {
        IndexError::WouldReplace { .. } => Usage(error.to_string()).into(),
        _ => error.into(),
    })
}

/// A pipe has no date.
fn oldest_date(paths: &[&Path]) -> Option<Date> {
    let files = paths.iter().flat_map(fs::metadata).filter(fs::Metadata::is_file);
    files.filter_map(|file| Date::of(file.modified().ok()?)).min()
}

fn say_what_was_left_out(builder: &IndexBuilder) -> ExitCode {
    if builder.unplaced_localities() > 0 {
        let count = HumanCount(builder.unplaced_localities());
        say(format_args!("lieux-dits left out because the base gives them no position: {count}"));
    }
    let mut status = ExitCode::SUCCESS;
    for BadRows { reason, count, path, line } in builder.bad_rows() {
        let count = HumanCount(*count);
        say(format_args!(
            "rows left out for {reason}: {count} (the first is line {line} of {})",
            path.display()
        ));
        status = SOME_FAILED.into();
    }
    status
}

/// Returns those that had rows.
fn read_files<'a>(
    named: &'a [PathBuf],
    downloaded: &'a [PathBuf],
    builder: &mut IndexBuilder,
) -> anyhow::Result<Vec<&'a Path>> {
    let mut total = 0;
    for path in named.iter().chain(downloaded) {
        total += fs::metadata(path).with_context(|| unreadable(path))?.len();
    }
    let mut meter = Meter { progress: Progress::new("bytes read", false), done: 0, total };
    let mut with_rows = Vec::new();
    for path in named.iter().chain(downloaded) {
        let outcome = read_file(path, builder, &mut meter);
        let has_rows = if downloaded.contains(path) { download::check(path, outcome) } else { outcome };
        if has_rows? {
            with_rows.push(path.as_path());
        } else {
            meter.progress.say(format_args!("{} is empty", path.display()));
        }
    }
    Ok(with_rows)
}

/// Returns whether it had rows.
fn read_file(path: &Path, builder: &mut IndexBuilder, meter: &mut Meter) -> anyhow::Result<bool> {
    let file = File::open(path).with_context(|| unreadable(path))?;
    let rows_before = builder.rows();
    builder.add(path, Metered { file, meter })?;
    Ok(builder.rows() > rows_before)
}

fn unreadable(path: &Path) -> String {
    format!("cannot read {}", path.display())
}

struct Meter {
    progress: Progress,
    done: u64,
    /// 0 for pipes.
    total: u64,
}

/// A file that moves the progress bar as it is read.
struct Metered<'a> {
    file: File,
    meter: &'a mut Meter,
}

impl Read for Metered<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.file.read(buffer)?;
        let Meter { progress, done, total } = self.meter;
        *done += count as u64;
        progress.advance(count, || (*done <= *total).then(|| *done as f64 / *total as f64));
        Ok(count)
    }
}
