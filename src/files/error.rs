//! Why an input cannot be read.

use std::io;

/// Its message follows the input's name.
#[derive(Debug, thiserror::Error)]
pub enum InputError {
    #[error(transparent)]
    Read(#[from] io::Error),
    #[error(transparent)]
    Csv(#[from] csv::Error),
    #[error("it is not a readable xlsx workbook: {0}")]
    Workbook(String),
    /// The file is sound, and other flags will read it.
    #[error("{0}")]
    Usage(String),
    #[error("{0}")]
    Content(String),
}

impl From<calamine::XlsxError> for InputError {
    fn from(error: calamine::XlsxError) -> Self {
        Self::Workbook(error.to_string())
    }
}
