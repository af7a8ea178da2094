//! From parsed addresses to positions, through an addok geocoder.
//!
//! `survey` asks each distinct query once, through `client` and at `pace`, and keeps the hits in the
//! `journal`. `trust` then judges them for each row, and `report` sums it all up.

mod answer;
mod candidate;
mod client;
mod doubt;
mod hit;
mod journal;
mod likeness;
mod location;
mod pace;
mod query;
mod reason;
mod report;
mod survey;
mod trust;

/// The least score to trust, unless the caller says otherwise.
pub const DEFAULT_CUTOFF: f64 = 0.7;

pub use self::answer::Geocoded;
pub use self::candidate::Kind;
pub use self::client::{Client, NATIONAL_URL, Patience};
pub use self::journal::Journal;
pub use self::location::{Change, Location, Position};
pub use self::query::{query_of, raw_query};
pub use self::reason::Reason;
pub use self::report::Report;
pub use self::survey::{Findings, Survey};
