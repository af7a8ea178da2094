//! The other files of a run: the journal, the report, the decisions and the index. None may replace another.

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};

use super::answer::Geocoded;
use crate::files::{Destination, FileError, FileJob};
use crate::geocode::Decisions;
use crate::geocode::addok::Journal;

/// Where the answers for `output` are kept until it is written. A pipe or a device has no journal.
pub fn journal_path(output: &Path) -> Option<PathBuf> {
    (output.is_file() || !output.exists()).then(|| output.with_added_extension("journal"))
}

/// With no `path`, the journal is a temporary file.
pub fn open_journal(job: &FileJob<Geocoded>, path: Option<&Path>) -> anyhow::Result<Journal> {
    let Some(path) = path else { return Ok(Journal::temporary()?) };
    job.refuse_if_input(path)?;
    Journal::open(path).with_context(|| format!("cannot use the journal {}", path.display()))
}

/// Refuses a name that would have the report replace the input, the output or its journal.
pub fn create_report(
    job: &FileJob<Geocoded>,
    path: &Path,
    output: Option<&Path>,
) -> anyhow::Result<Destination> {
    let journal = output.and_then(journal_path);
    let mut others = journal.as_deref().into_iter().chain(output.filter(|_| journal.is_some()));
    ensure!(
        !others.any(|other| resolved(other) == resolved(path)),
        FileError::Usage("--report names the output, or its journal".into())
    );
    job.create(path)
}

/// Refuses a file that the run would replace with its output, its journal or its report.
pub fn open_decisions(
    path: &Path,
    output: Option<&Path>,
    report: Option<&Path>,
) -> anyhow::Result<Decisions> {
    let journal = output.and_then(journal_path);
    let mut written = [output, journal.as_deref(), report].into_iter().flatten();
    ensure!(
        !written.any(|written| resolved(written) == resolved(path)),
        FileError::Usage(format!("{} holds the decisions; write to another file", path.display()))
    );
    Decisions::open(path).with_context(|| format!("cannot use the decisions in {}", path.display()))
}

pub fn refuse_if_index(written: &Path, index: &Path) -> anyhow::Result<()> {
    ensure!(
        resolved(written) != resolved(index),
        FileError::Usage(format!("{} is the index; write to another file", written.display()))
    );
    Ok(())
}

/// Absolute and without links, whether or not the file exists.
fn resolved(path: &Path) -> Option<PathBuf> {
    let absolute = std::path::absolute(path).ok()?;
    path.canonicalize()
        .ok()
        .or_else(|| Some(absolute.parent()?.canonicalize().ok()?.join(absolute.file_name()?)))
}
