//! Sequences that go through a layer together, packed end to end in tiles.

use std::ops::Range;

use bytemuck::Zeroable;

use super::simd::{LANES, Simd};

/// A group has about this many tokens, so that its states stay in cache.
const GROUP_TOKENS: usize = 256;

pub struct Group<S: Simd> {
    hidden: usize,
    pub members: Vec<Member>,
    /// `[tile][column]`. Spare lanes hold leftovers. They are computed too, and never mix with the others.
    states: Vec<S::Vector>,
}

/// One sequence of a group.
pub struct Member {
    /// Where it lies in the group.
    pub tokens: Range<usize>,
    /// Where it starts in the batch.
    pub first_in_batch: usize,
}

impl<S: Simd> Group<S> {
    pub fn new(hidden: usize) -> Self {
        Self { hidden, members: Vec::new(), states: Vec::new() }
    }

    pub fn tokens(&self) -> usize {
        self.members.last().map_or(0, |member| member.tokens.end)
    }

    pub fn has_room(&self, tokens: usize) -> bool {
        self.members.is_empty() || self.tokens() + tokens <= GROUP_TOKENS
    }

    pub fn states(&mut self) -> &mut [S::Vector] {
        let vectors = self.tokens().div_ceil(LANES) * self.hidden;
        if self.states.len() < vectors {
            self.states.resize(vectors, Zeroable::zeroed());
        }
        &mut self.states[..vectors]
    }

    /// Adds a sequence whose states are still to be written.
    pub fn push(&mut self, first_in_batch: usize, tokens: usize) {
        let start = self.tokens();
        self.members.push(Member { tokens: start..start + tokens, first_in_batch });
    }

    /// Adds a member of another group, with its states.
    pub fn push_from(&mut self, other: &Self, member: &Member) {
        let Self { hidden, .. } = *self;
        let start = self.tokens();
        self.push(member.first_in_batch, member.tokens.len());
        let sources: &[[f32; LANES]] = bytemuck::cast_slice(&other.states);
        let targets: &mut [[f32; LANES]] = bytemuck::cast_slice_mut(self.states());
        for (from, to) in member.tokens.clone().zip(start..) {
            let source = &sources[from / LANES * hidden..][..hidden];
            for (target, source) in targets[to / LANES * hidden..].iter_mut().zip(source) {
                target[to % LANES] = source[from % LANES];
            }
        }
    }
}
