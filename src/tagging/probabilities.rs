//! The probability of each tag for each word of a text.

use super::tags::TagSet;
use crate::encoder::cpu::{LANES, Softmax};

/// The probability of a tag that cannot be. It is not zero, since the search divides by it.
pub const RULED_OUT: f32 = 1e-12;

/// Its buffer is reused for each text.
#[derive(Default)]
pub struct Probabilities {
    /// `[word][tag]`. After a word's tags comes the probability that it has no primary label.
    values: Vec<f32>,
    stride: usize,
    softmax: Softmax,
}

impl Probabilities {
    /// `logits` has each word's scores. `adjust` may then change the probabilities of the word with that index.
    pub fn set<'a>(
        &mut self,
        logits: impl ExactSizeIterator<Item = &'a [f32]>,
        tags: &TagSet,
        mut adjust: impl FnMut(usize, &mut [f32]),
    ) {
        let count = tags.count();
        self.stride = (count + 1).next_multiple_of(LANES);
        self.values.clear();
        self.values.resize(logits.len() * self.stride, f32::MIN);
        for (row, logits) in self.values.chunks_exact_mut(self.stride).zip(logits) {
            row[..count].copy_from_slice(&logits[..count]);
        }
        self.softmax.apply(&mut self.values, self.stride);
        for (word, row) in self.values.chunks_exact_mut(self.stride).enumerate() {
            adjust(word, &mut row[..count]);
            row[count] = tags.not_primary.iter().map(|&tag| row[tag]).sum();
        }
    }

    /// Makes a word's tag `O`.
    pub fn rule_out_labels(&mut self, word: usize, tags: &TagSet) {
        let row = &mut self.values[word * self.stride..][..self.stride];
        row.fill(RULED_OUT);
        row[tags.outside] = 1.0;
        row[tags.primary.outside] = 1.0;
    }

    #[inline]
    pub(super) fn of(&self, word: usize) -> &[f32] {
        &self.values[word * self.stride..][..self.stride]
    }
}
