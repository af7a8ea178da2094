//! Prepares a row for comparing, and compares two.

use super::details::Details;
use super::entry::ListedAddress;
use super::keys::Keys;
use super::likeness::Likeness;
use crate::country::gazetteer::Gazetteer;
use crate::geocode::index::{Geocoder, IndexError};
use crate::geocode::wanted::Wanted;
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
    pub(super) entry: ListedAddress,
    pub(super) details: Details,
    pub(super) keys: Keys,
    /// A batch of one.
    parses: Parses,
}

impl Matcher<'_> {
    /// `None` if the text has no street, lieu-dit or box. `name` is an addressee from outside the text, or empty.
    pub fn prepare(self, parse: Parse, name: &str) -> Result<Option<Prepared>, IndexError> {
        let location = self.geocoder.map(|index| index.locate_parse(self.gazetteer, parse)).transpose()?;
        let parse = location.as_ref().map_or(parse, |location| location.parse(parse));
        let entry = ListedAddress::new(&Wanted::new(parse, self.gazetteer), location.as_ref());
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
    pub(super) fn wanted<'a>(&'a self, gazetteer: &'a Gazetteer) -> Wanted<'a> {
        Wanted::new(self.parses.get(0).expect("it is the copy of a parse"), gazetteer)
    }
}
