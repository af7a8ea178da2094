//! From parsed addresses to positions, through an addok geocoder.
//!
//! `survey` asks each distinct query once, through `client` and at `pace`, and keeps the hits in the
//! `journal`. `trust` then judges them for each row, and `report` sums it all up.

mod answer;
mod client;
mod hit;
mod journal;
mod likeness;
mod pace;
mod query;
mod report;
mod survey;
mod trust;

pub use self::answer::Geocoded;
pub use self::client::{Geocoder, NATIONAL_URL, Patience};
pub use self::journal::Journal;
pub use self::query::{query_of, raw_query};
pub use self::report::Report;
pub use self::survey::{Findings, Survey};
