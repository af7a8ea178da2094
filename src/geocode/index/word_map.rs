//! A map from words to numbers, read from an index's bytes.
//!
//! `fst` trusts those bytes and has no way to check them, so it panics on some that are wrong but match their checksum.
//! Such a map then lacks the word.

use std::panic::{AssertUnwindSafe, catch_unwind};

use fst::{Automaton, IntoStreamer, Streamer};

pub struct WordMap<'a>(fst::Map<&'a [u8]>);

impl<'a> WordMap<'a> {
    pub fn new(bytes: &'a [u8]) -> Option<Self> {
        unless_malformed(|| fst::Map::new(bytes).ok().map(Self))
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn get(&self, word: &str) -> Option<u64> {
        unless_malformed(|| self.0.get(word))
    }

    /// The number of the first word from `bound` on.
    pub fn first_from(&self, bound: &[u8]) -> Option<u64> {
        unless_malformed(|| Some(self.0.range().ge(bound).into_stream().next()?.1))
    }

    /// The numbers of the words that `automaton` accepts, in order.
    pub fn search(&self, automaton: impl Automaton) -> impl Iterator<Item = u64> {
        let mut words = unless_malformed(|| Some(self.0.search(automaton).into_stream()));
        std::iter::from_fn(move || unless_malformed(|| Some(words.as_mut()?.next()?.1)))
    }
}

fn unless_malformed<T>(read: impl FnOnce() -> Option<T>) -> Option<T> {
    catch_unwind(AssertUnwindSafe(read)).ok()?
}
