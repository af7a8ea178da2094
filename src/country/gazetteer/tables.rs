//! Reads the tables that `format.rs` describes. Every read is checked, so a damaged file cannot cause a panic.

use std::ops::Range;

use super::format::{NameEntry, NameHash, PostcodeLink};
use crate::country::Country;

/// A little-endian `u32`.
type StoredNumber = [u8; 4];
type StoredPair = [StoredNumber; 2];

/// Few buckets have more entries.
const USUAL_BUCKET: usize = 4;

#[derive(Clone, Copy)]
pub struct Tables<'a> {
    buckets: &'a [StoredNumber],
    entries: &'a [StoredPair],
    postcodes: &'a [StoredNumber],
    links: &'a [StoredPair],
}

/// Some of one postcode's links, each with the index of the entry that it leads to.
#[derive(Clone, Copy)]
pub struct PostcodeLinks<'a>(&'a [StoredPair]);

impl<'a> Tables<'a> {
    /// From the bytes of each of `TENSORS`.
    #[inline]
    pub fn new([buckets, entries, postcodes, links]: [&'a [u8]; 4]) -> Self {
        Self {
            buckets: buckets.as_chunks().0,
            entries: entries.as_chunks().0.as_chunks().0,
            postcodes: postcodes.as_chunks().0,
            links: links.as_chunks().0.as_chunks().0,
        }
    }

    /// The indexes of a name's entries.
    #[inline]
    pub fn entries(&self, name: NameHash) -> Range<usize> {
        self.entries_in(self.bucket(name), name)
    }

    /// The indexes of the entries among which a name's would be.
    #[inline]
    pub fn bucket(&self, name: NameHash) -> Range<usize> {
        range_at(self.buckets, name.key().0)
    }

    /// A bucket is sorted by fingerprint. Counting takes no branch on it, so the processor need not wait for its memory.
    #[inline(always)]
    pub fn entries_in(&self, bucket: Range<usize>, name: NameHash) -> Range<usize> {
        let (_, fingerprint) = name.key();
        let mut entries = bucket.start..bucket.start;
        let mut count = |(index, [stored, _]): (usize, &StoredPair)| {
            let is_in_bucket = index < bucket.len();
            entries.start += usize::from(is_in_bucket & (u32::from_le_bytes(*stored) < fingerprint));
            entries.end += usize::from(is_in_bucket & (u32::from_le_bytes(*stored) <= fingerprint));
        };
        // A loop of fixed length is never mispredicted.
        match self.entries.get(bucket.start..).and_then(<[_]>::first_chunk::<USUAL_BUCKET>) {
            Some(pairs) if bucket.len() <= USUAL_BUCKET => pairs.iter().enumerate().for_each(&mut count),
            _ => self.entries.get(bucket.clone()).unwrap_or_default().iter().enumerate().for_each(&mut count),
        }
        entries
    }

    #[inline]
    pub fn entry(&self, index: usize) -> NameEntry {
        self.entries.get(index).map_or_else(NameEntry::default, |pair| NameEntry(u32::from_le_bytes(pair[1])))
    }

    /// The indexes of the links of a postcode read as a number, in any country.
    #[inline]
    pub fn link_range(&self, postcode: usize) -> Range<usize> {
        range_at(self.postcodes, postcode)
    }

    #[inline]
    pub fn link(&self, index: usize) -> PostcodeLink {
        PostcodeLink(self.links.get(index).map_or(0, |pair| u32::from_le_bytes(pair[1])))
    }

    #[inline]
    pub fn links(&self, indexes: Range<usize>) -> PostcodeLinks<'a> {
        PostcodeLinks(self.links.get(indexes).unwrap_or_default())
    }
}

impl<'a> PostcodeLinks<'a> {
    #[inline]
    pub fn iter(self) -> impl Iterator<Item = (usize, PostcodeLink)> + Clone + use<'a> {
        self.0.iter().map(|&[entry, link]| (index(entry), PostcodeLink(u32::from_le_bytes(link))))
    }

    #[inline]
    pub fn in_country(
        self,
        country: Country,
    ) -> impl Iterator<Item = (usize, PostcodeLink)> + Clone + use<'a> {
        self.iter().filter(move |(_, link)| link.is_in(country))
    }

    /// Those that lead to one of `entries`.
    #[inline]
    pub fn to(self, entries: &Range<usize>) -> Self {
        let [start, end] =
            [entries.start, entries.end].map(|bound| self.0.partition_point(|pair| index(pair[0]) < bound));
        Self(self.0.get(start..end).unwrap_or_default())
    }
}

/// From a table of starts.
#[inline]
fn range_at(starts: &[StoredNumber], position: usize) -> Range<usize> {
    let bounds = starts.get(position..).and_then(<[_]>::first_chunk);
    bounds.map_or(0..0, |&[start, end]| index(start)..index(end))
}

#[inline]
fn index(number: StoredNumber) -> usize {
    u32::from_le_bytes(number) as usize
}
