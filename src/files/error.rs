//! Why a file cannot be read or written.

use std::io;

use super::limits::{MAX_COLUMNS, MAX_ROW_BYTES};

/// Its message follows the file's name.
#[derive(Debug, thiserror::Error)]
pub enum FileError {
    #[error(transparent)]
    Read(#[from] io::Error),
    #[error("it is not a readable workbook: {0}")]
    Workbook(String),
    /// The file is sound, and other flags will work.
    #[error("{0}")]
    Usage(String),
    #[error(transparent)]
    CloseCall(CloseCall),
    #[error("{0}")]
    Content(String),
    #[error("one of its columns cannot be read: {0}")]
    Column(#[from] arrow_schema::ArrowError),
}

/// The file can be read in several ways, and only the user knows which is meant.
#[derive(Debug, thiserror::Error)]
#[error("{problem}")]
pub struct CloseCall {
    pub problem: String,
    pub flag: &'static str,
    /// For each way, the values of `flag` that choose it.
    pub choices: Vec<Vec<String>>,
}

impl FileError {
    pub(super) fn too_long(line: usize) -> Self {
        Self::Content(format!("line {line} holds more than {} MiB, the limit for a row", MAX_ROW_BYTES >> 20))
    }

    pub(super) fn open_quote(line: usize) -> Self {
        Self::Content(format!(
            "a quote is opened on line {line}, and not closed within {} MiB",
            MAX_ROW_BYTES >> 20
        ))
    }

    pub(super) fn too_wide(line: usize) -> Self {
        Self::Content(format!("line {line} has more than {MAX_COLUMNS} columns, the limit for a row"))
    }
}

impl From<calamine::XlsxError> for FileError {
    fn from(error: calamine::XlsxError) -> Self {
        Self::Workbook(error.to_string())
    }
}

impl From<calamine::Error> for FileError {
    fn from(error: calamine::Error) -> Self {
        Self::Workbook(error.to_string())
    }
}

impl From<zip::result::ZipError> for FileError {
    fn from(error: zip::result::ZipError) -> Self {
        Self::Workbook(error.to_string())
    }
}

/// Whether the output's reader has stopped reading, as `head` does.
pub fn is_broken_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}
