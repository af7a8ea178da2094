//! Why a file of decisions cannot be used. No message quotes an address.

use std::io;

/// The latest version of the file's format. Every earlier one must keep opening.
pub(super) const FORMAT: u32 = 1;
pub(super) const MAX_BYTES: u64 = 256 << 20;

/// Why a file of decisions cannot be used. Its message follows the file's name.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum DecisionsError {
    #[error(transparent)]
    Read(#[from] io::Error),
    #[error("it is over {} MiB, the limit for decisions", MAX_BYTES >> 20)]
    TooLarge,
    #[error("it is not UTF-8 text; in a spreadsheet, save it as \"CSV UTF-8\"")]
    NotUtf8,
    #[error("it has no header with the columns \"address\" and \"decision\"; save it from the report's page")]
    NoHeader,
    #[error("it has two columns named {0:?}; rename one")]
    RepeatedColumn(&'static str),
    #[error("line {line} {fault}")]
    Line { line: usize, fault: LineFault },
}

#[derive(Debug, thiserror::Error)]
pub enum LineFault {
    #[error("opens a quote that runs on into the next lines")]
    OpenQuote,
    #[error("has more cells than the header, so its columns may have shifted")]
    ExtraCells,
    #[error("is not in format {FORMAT}; if a later facteur wrote it, upgrade this one")]
    OtherFormat,
    #[error("has no address")]
    NoAddress,
    #[error("needs \"place\", \"position\" or \"reject\" as its decision")]
    UnknownDecision,
    #[error("chooses a place, and has no id")]
    NoId,
    #[error("has both a place and a position; empty lat and lon, or write \"position\" as its decision")]
    PlaceAndPosition,
    #[error("needs lat and lon in degrees, such as 48.8441 and 2.3088")]
    NoPosition,
    #[error("has lat and lon the wrong way round; the position is in France only if they are swapped")]
    SwappedPosition,
    #[error("decides the address of line {0} in another way; remove one of the two")]
    Conflict(usize),
}
