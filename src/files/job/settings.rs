//! What a command asks of a job.

use std::path::Path;

use crate::files::read::ReadOptions;
use crate::files::results::ResultOptions;
use crate::files::write::OutputFormat;

/// Told of each chunk that is read: its rows, and how to find the share of the input read so far.
pub type OnProgress = Box<dyn FnMut(usize, &dyn Fn() -> Option<f64>) + Send>;

pub struct JobSettings<'a> {
    /// With none, `input` is read.
    pub addresses: &'a [String],
    /// `-` is standard input.
    pub input: &'a Path,
    pub options: ReadOptions,
    /// `None` is standard output.
    pub output: Option<&'a Path>,
    pub format: Option<OutputFormat>,
    pub results: ResultOptions,
    /// Whether there will be a pass before the one that writes.
    pub reads_twice: bool,
    pub threads: usize,
    /// Called as each pass starts, unless progress would be drawn among the results or over what is being typed.
    pub progress: fn() -> OnProgress,
}
