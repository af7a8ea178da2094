//! The probability of each tag for each word of a text.

use super::tags::TagSet;
use crate::encoder::cpu::{LANES, softmax};

/// Its buffer serves for one text after another.
#[derive(Default)]
pub struct Probabilities {
    /// `[word][tag]`. After a word's tags comes the probability that it has no primary label.
    values: Vec<f32>,
    stride: usize,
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
        for (word, (row, logits)) in self.values.chunks_exact_mut(self.stride).zip(logits).enumerate() {
            row[..count].copy_from_slice(&logits[..count]);
            softmax(row.as_chunks_mut().0);
            adjust(word, &mut row[..count]);
            let secondary = tags.labels.iter().filter(|label| label.is_secondary);
            row[count] =
                row[tags.outside] + secondary.map(|label| row[label.begin] + row[label.inside]).sum::<f32>();
        }
    }

    pub(super) fn of(&self, word: usize) -> &[f32] {
        &self.values[word * self.stride..][..self.stride]
    }
}
