//! From parsed addresses to positions.
//!
//! `wanted` reads what a parse asks for. An offline `index` or an `addok` service proposes candidates, and `compare`
//! finds how each agrees with the text. `judge` ranks them, and gives a [`Location`]. A person reviews a run in
//! its `report`, and their `decisions` then overrule it.

pub(crate) mod addok;
mod candidate;
mod compare;
pub(crate) mod cryptography;
mod date;
pub(crate) mod decisions;
mod distance;
mod index;
mod judge;
mod location;
pub(crate) mod matching;
mod official;
mod reason;
pub(crate) mod report;
mod temporary;
mod wanted;

pub use self::date::{Date, DateError};
pub use self::decisions::{Decisions, DecisionsError};
pub use self::index::{
    BadRows, Coordinates, DEFAULT_MAX_STEPS, Feature, Filters, Found, GeocodeError, Geocoder, IndexBuilder,
    IndexContents, IndexError, MAX_LIMIT, MAX_RADIUS, ReverseOptions, SuggestOptions, default_index,
    own_index,
};
#[cfg(feature = "cli")]
pub(crate) use self::index::{download, fit};
pub use self::judge::DEFAULT_CUTOFF;
pub use self::location::{Change, Location, Position};
pub use self::official::{Kind, OfficialPlace};
pub use self::reason::Reason;
pub(crate) use self::wanted::Wanted;
