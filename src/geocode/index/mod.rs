//! Geocoding with no service, from one file that holds the Base Adresse Nationale (BAN).
//!
//! To build it, `ban` reads rows, `builder` gathers them, and `block` and `writer` lay them out as `format` says.
//! To use it, `reader` opens it and `geocoder` runs these steps:
//!
//! 1. `towns` finds the town, and `search` the street in it, or `similar` ones.
//! 2. `search` finds the house, or `positions` estimates where it would be.
//! 3. The candidates are compared with the text, and judged. `fit` weighs that comparison.
//!
//! `suggest` and `reverse` are the other two ways to search it. They give a `feature` for each place, and `best_matches`
//! puts geocoding and suggestions in one list.

mod ban;
mod best_matches;
mod block;
mod builder;
mod candidates;
mod decided;
mod default_index;
#[cfg(feature = "cli")]
pub mod download;
mod error;
mod feature;
#[cfg(feature = "cli")]
pub mod fit;
mod format;
mod geocoder;
mod geometry;
mod keys;
mod lookup;
mod positions;
mod projection;
mod reader;
mod reverse;
mod rows;
mod search;
mod similar;
mod storage;
mod suggest;
mod towns;
mod word_map;
mod writer;

pub use self::builder::{BadRows, IndexBuilder};
pub use self::default_index::{default_index, own_index};
pub use self::error::{GeocodeError, IndexError};
pub use self::feature::Feature;
pub use self::geocoder::Geocoder;
pub use self::geometry::{Coordinates, MAX_RADIUS};
pub use self::lookup::{DEFAULT_MAX_STEPS, Filters, Found, MAX_LIMIT};
pub use self::reverse::ReverseOptions;
pub use self::suggest::SuggestOptions;
pub use self::writer::IndexContents;
