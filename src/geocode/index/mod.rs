//! Geocoding with no service, from one file that holds the Base Adresse Nationale (BAN).
//!
//! To build it, `ban` reads rows, `builder` gathers them, and `block` and `writer` lay them out as `format` says.
//! To use it, `reader` maps it, `towns` finds the town and `search` the street and the house, `score` rates what they
//! found, and `geocoder` has the trust rules judge it.

mod ban;
mod block;
mod builder;
mod error;
mod format;
mod geocoder;
mod keys;
mod reader;
mod score;
mod search;
mod towns;
mod writer;

pub use self::builder::{BadRows, IndexBuilder};
pub use self::error::{GeocodeError, IndexError};
pub use self::geocoder::Geocoder;
pub use self::writer::IndexContents;
