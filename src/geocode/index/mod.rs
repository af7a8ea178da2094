//! Geocoding with no service, from one file that holds the Base Adresse Nationale (BAN).
//!
//! To build it, `ban` reads rows, `builder` gathers them, and `block` and `writer` lay them out as `format` says.
//! To use it, `reader` maps it and `geocoder` runs these steps:
//!
//! 1. `towns` finds the town, and `street_name` the street's whole name.
//! 2. `search` finds that street, or `similar` ones, and the house. `score` rates them.
//! 3. The trust rules judge them. If they fall short, `readings` tries the parser's other readings.

mod ban;
mod block;
mod builder;
mod default_index;
mod error;
mod format;
mod geocoder;
mod keys;
mod reader;
mod readings;
mod score;
mod search;
mod similar;
mod street_name;
#[cfg(test)]
mod tests;
mod towns;
mod writer;

pub use self::builder::{BadRows, IndexBuilder};
pub use self::default_index::{default_index, own_index};
pub use self::error::{GeocodeError, IndexError};
pub use self::geocoder::Geocoder;
pub use self::writer::IndexContents;
