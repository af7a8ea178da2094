//! Exit statuses. docs/command-line.md lists them.

use std::process::ExitCode;

use super::progress::say;
use crate::files::FileError;

const WRONG_USAGE: u8 = 2;
/// The status of a run that finished, but in which some rows or requests failed.
pub const SOME_FAILED: u8 = 3;

/// Wrong usage, with what to do about it.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Usage(pub String);

/// The status of a run that reached the end of its input.
pub fn finished(failed_rows: usize) -> ExitCode {
    if failed_rows == 0 {
        return ExitCode::SUCCESS;
    }
    say(format_args!("rows that carry an error: {failed_rows}"));
    SOME_FAILED.into()
}

/// The status of a run that `error` stopped.
pub fn failed(error: &anyhow::Error) -> ExitCode {
    let is_usage = error.is::<Usage>()
        || matches!(error.downcast_ref(), Some(FileError::Usage(_) | FileError::CloseCall(_)));
    if is_usage { WRONG_USAGE.into() } else { ExitCode::FAILURE }
}
