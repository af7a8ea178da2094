//! Whether two texts are one address, with no base of addresses.
//!
//! A row's `entry` stands in for a place of the base, so the geocoder's comparison serves. `likeness` is stricter with
//! its levels than geocoding is. A `list` gathers entries into groups, and compares only those that share one of their
//! `keys`. `details` tell apart the flats and addressees of one address.

mod details;
mod entry;
mod expand;
mod keys;
mod likeness;
mod list;

pub use self::expand::expand;
pub use self::likeness::{Difference, Likeness};
pub use self::list::{AddressList, Duplicate, Match};

use self::details::Details;
use self::entry::Entry;
use self::keys::Keys;
use super::{Geocoder, IndexError, Wanted};
use crate::country::gazetteer::Gazetteer;
use crate::parser::{Parse, Parses};

/// Prepares rows for comparing. Any number of threads can share one.
#[derive(Clone, Copy)]
pub struct Matcher<'a> {
    pub gazetteer: &'a Gazetteer,
    /// With one, the base decides between the rows that it trusts.
    pub geocoder: Option<&'a Geocoder>,
}

/// A row that has an address.
pub struct Prepared {
    entry: Entry,
    details: Details,
    keys: Keys,
    /// A batch of one.
    parses: Parses,
}

impl Matcher<'_> {
    /// `None` if the text has no street, lieu-dit or box. `name` is an addressee from outside the text, or empty.
    pub fn prepare(self, parse: Parse, name: &str) -> Result<Option<Prepared>, IndexError> {
        let location = self.geocoder.map(|index| index.locate_parse(self.gazetteer, parse)).transpose()?;
        let parse = location.as_ref().map_or(parse, |location| location.parse(parse));
        let entry = Entry::new(&Wanted::new(parse, self.gazetteer), location.as_ref());
        Ok(entry.map(|entry| Prepared {
            keys: Keys::of(&entry),
            details: Details::new(parse, &entry, name),
            entry,
            parses: parse.to_batch(),
        }))
    }

    /// The answer is the same in either order.
    pub fn compare(self, a: Parse, b: Parse) -> Result<Likeness, IndexError> {
        let (Some(a), Some(b)) = (self.prepare(a, "")?, self.prepare(b, "")?) else {
            return Ok(Likeness::none());
        };
        let [forward, backward] = [(&a, &b), (&b, &a)]
            .map(|(row, other)| Likeness::new(&row.wanted(self.gazetteer), &row.entry, &other.entry));
        let mut likeness = if forward.confidence >= backward.confidence { forward } else { backward };
        likeness.differences.extend(a.details.differences(b.details));
        Ok(likeness)
    }
}

impl Prepared {
    fn wanted<'a>(&'a self, gazetteer: &'a Gazetteer) -> Wanted<'a> {
        Wanted::new(self.parses.get(0).expect("it is the copy of a parse"), gazetteer)
    }
}
