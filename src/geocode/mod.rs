//! From parsed addresses to positions.
//!
//! An offline `index` or an `addok` service proposes candidates. One set of `trust` rules judges them, and gives a
//! [`Location`]. A person reviews a run in its `report`, and their `decisions` then overrule the rules.

// Only the file pipeline uses these two.
pub(crate) mod addok;
mod candidate;
pub(crate) mod cryptography;
mod date;
pub(crate) mod decisions;
mod index;
mod location;
mod reason;
pub(crate) mod report;
mod temporary;
mod trust;

pub use self::candidate::Kind;
pub use self::date::{Date, DateError};
pub use self::decisions::{Decisions, DecisionsError};
#[cfg(feature = "cli")]
pub(crate) use self::index::download;
pub use self::index::{
    BadRows, Coordinates, DEFAULT_MAX_STEPS, Feature, Filters, Found, GeocodeError, Geocoder, IndexBuilder,
    IndexContents, IndexError, MAX_LIMIT, MAX_RADIUS, ReverseOptions, SuggestOptions, default_index,
    own_index,
};
pub use self::location::{Change, Location, Position};
pub use self::reason::Reason;
pub(crate) use self::trust::Wanted;

/// The least score to trust, unless the caller says otherwise.
pub const DEFAULT_CUTOFF: f64 = 0.7;
