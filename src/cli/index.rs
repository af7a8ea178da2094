//! `facteur index`

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context;
use bytesize::ByteSize;
use indicatif::HumanCount;

use super::progress::{Progress, say};
use super::{SOME_FAILED, Usage};
use crate::draft::Draft;
use crate::geocode::{BadRows, IndexBuilder, default_index, own_index};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  facteur index adresses-*.csv.gz --output france.index")]
pub struct Args {
    /// CSV files of the Base Adresse Nationale, or Bases Adresses Locales, plain or gzipped
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The index to write. An existing one is replaced only when the new one is complete [default: your own index]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let output = args.output.map_or_else(prepare_own_index, Ok)?;
    check_output(&output, &args.files)?;
    let mut builder = IndexBuilder::default();
    read_files(&args.files, &mut builder)?;
    let mut status = ExitCode::SUCCESS;
    for BadRows { reason, count, path, line } in builder.bad_rows() {
        let count = HumanCount(*count);
        say(format_args!(
            "rows left out for {reason}: {count} (the first is line {line} of {})",
            path.display()
        ));
        status = SOME_FAILED.into();
    }
    let contents = builder.write(&output)?;
    if contents.repeats > 0 {
        say(format_args!(
            "rows that repeat an address, whose first position is kept: {}",
            HumanCount(contents.repeats)
        ));
    }
    say(format_args!(
        "wrote {} ({}); addresses: {}, towns: {}",
        output.display(),
        ByteSize(contents.bytes).display().si(),
        HumanCount(contents.addresses),
        HumanCount(contents.towns),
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
fn check_output(path: &Path, files: &[PathBuf]) -> anyhow::Result<()> {
    let output = path.display();
    if files.iter().any(|file| same_file::is_same_file(file, path).unwrap_or(false)) {
        return Err(Usage(format!("{output} is one of the files to read; choose another --output")).into());
    }
    Draft::create(path).with_context(|| format!("cannot write {output}"))?;
    Ok(())
}

fn read_files(paths: &[PathBuf], builder: &mut IndexBuilder) -> anyhow::Result<()> {
    let unreadable = |path: &Path| format!("cannot read {}", path.display());
    let mut total = 0;
    for path in paths {
        total += fs::metadata(path).with_context(|| unreadable(path))?.len();
    }
    let mut meter = Meter { progress: Progress::new("bytes read", false), done: 0, total };
    for path in paths {
        let file = File::open(path).with_context(|| unreadable(path))?;
        builder.add(path, Metered { file, meter: &mut meter })?;
    }
    Ok(())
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
