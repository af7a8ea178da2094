//! The hash that stands for a value in a key or a comparison.

use std::hash::{BuildHasher, Hash};

use foldhash::quality::FixedState;

pub fn hash(value: impl Hash) -> u64 {
    FixedState::default().hash_one(value)
}
