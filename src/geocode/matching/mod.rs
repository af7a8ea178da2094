//! Whether two texts are one address, with no base of addresses.
//!
//! A row's `entry` stands in for a place of the base, so the geocoder's comparison serves. `likeness` is stricter with
//! its levels than geocoding is. A `list` gathers entries into groups, and compares only those that share one of their
//! `keys`. `details` tell apart the flats and addressees of one address.

mod details;
mod entry;
mod expand;
mod hash;
mod keys;
mod likeness;
mod list;
mod matcher;

pub use self::expand::expand;
pub use self::likeness::Difference;
pub use self::list::{AddressList, Duplicate, Match};
pub use self::matcher::{Matcher, Prepared};
