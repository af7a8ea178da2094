//! The unit that gets a tag, and its place in the text.

use std::ops::Range;

/// Where something lies in the text as it was sent. Ends are excluded.
///
/// Texts are at most `MAX_CHARACTERS` long, so 16 bits are enough.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Offsets {
    /// In code points.
    pub start: u16,
    pub end: u16,
    pub byte_start: u16,
    pub byte_end: u16,
}

impl Offsets {
    /// From the start of `self` to the end of `last`.
    #[inline]
    pub fn through(self, last: Self) -> Self {
        Self { end: last.end, byte_end: last.byte_end, ..self }
    }

    #[inline]
    pub fn bytes(self) -> Range<usize> {
        self.byte_start.into()..self.byte_end.into()
    }
}

/// A run of letters, a run of digits, or one other character: the unit that gets a tag.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Word {
    pub offsets: Offsets,
    pub kind: WordKind,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum WordKind {
    Letters,
    Digits,
    Punctuation,
}
