//! What can go wrong with an index, or with the files that it is built from.

use std::io;
use std::path::PathBuf;

use super::format::VERSION;
use crate::parser::ParseError;

/// Why an index could not be built, opened or read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum IndexError {
    #[error("cannot read {path}: {cause}")]
    Read { path: PathBuf, cause: io::Error },
    #[error("cannot write {path}: {cause}")]
    Write { path: PathBuf, cause: io::Error },
    #[error(
        "{path} has no column \"{column}\"; expected a CSV file of the BAN or a Base Adresse Locale, in UTF-8 \
         and with a header on its first line"
    )]
    MissingColumn { path: PathBuf, column: &'static str },
    #[error("the files hold no usable address, so no index was written")]
    NoAddresses,
    #[error(
        "there is no index at {path}; get one with `facteur index --download france`, or set FACTEUR_INDEX to one \
         that you have"
    )]
    NoIndex { path: PathBuf },
    #[error("this user has no home folder to keep an index in; name the index's file")]
    NoHome,
    #[error("{path} is not an index; build one with `facteur index`")]
    NotAnIndex { path: PathBuf },
    #[error(
        "{path} is an index of format {version}, and this facteur reads formats up to {VERSION}; upgrade facteur, or build \
         the index again"
    )]
    UnknownVersion { path: PathBuf, version: u32 },
    #[error("{path} is damaged or cut short; copy it or build it again")]
    Damaged { path: PathBuf },
    #[error(
        "{path} was written to while it was open; open it again. To replace an index that is in use, rename another \
         over it, as `mv` and `facteur index` do"
    )]
    Overwritten { path: PathBuf },
    #[error(
        "{path} is an index of format 1, which has no suggestions and no reverse geocoding; build it again with \
         `facteur index`"
    )]
    NeedsRebuilding { path: PathBuf },
    #[error(
        "{path} exists and is not an index, so it was not replaced; name another file, or remove that one"
    )]
    WouldReplace { path: PathBuf },
}

/// Why a text could not be geocoded. An address that is not found is no error.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum GeocodeError {
    #[error(transparent)]
    Parse(#[from] ParseError),
    #[error(transparent)]
    Index(#[from] IndexError),
}
