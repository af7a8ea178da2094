//! Why a model cannot be used.

use std::error::Error;
use std::path::PathBuf;

/// Why a model could not be loaded.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ModelError {
    #[error("there is no model \"{0}\"; expected small, base or a directory")]
    Unknown(String),
    #[error("cannot read {path}")]
    Read { path: PathBuf, source: std::io::Error },
    #[error("cannot write {path}")]
    Write { path: PathBuf, source: std::io::Error },
    #[error(
        "{file} does not match SHA256SUMS: it is damaged, missing or new. If you changed it on purpose, run `facteur checksum` on the directory"
    )]
    Damaged { file: &'static str },
    /// A file is malformed, asks for something unsupported, or disagrees with another.
    #[error("{file}: {cause}")]
    Invalid { file: &'static str, cause: Box<dyn Error + Send + Sync> },
    #[error("cannot use the GPU cuda:{index}: {cause}")]
    Device { index: u16, cause: Box<dyn Error + Send + Sync> },
}

impl ModelError {
    /// For `map_err`: blames an error on `file`.
    pub(crate) fn in_file<Cause: Into<Box<dyn Error + Send + Sync>>>(
        file: &'static str,
    ) -> impl Fn(Cause) -> Self {
        move |cause| Self::Invalid { file, cause: cause.into() }
    }
}
