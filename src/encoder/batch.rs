//! Sequences of token ids, packed end to end with no padding.

#[derive(Debug, Clone)]
pub struct Batch {
    ids: Vec<u32>,
    /// Where each sequence starts in `ids`, then where the last one ends.
    bounds: Vec<usize>,
}

impl Batch {
    pub fn tokens(&self) -> usize {
        self.ids.len()
    }

    pub fn sequences(&self) -> impl ExactSizeIterator<Item = &[u32]> {
        self.bounds.windows(2).map(|bounds| &self.ids[bounds[0]..bounds[1]])
    }
}

impl<Sequence: AsRef<[u32]>> FromIterator<Sequence> for Batch {
    fn from_iter<I: IntoIterator<Item = Sequence>>(sequences: I) -> Self {
        let mut batch = Self { ids: Vec::new(), bounds: vec![0] };
        for sequence in sequences {
            batch.ids.extend(sequence.as_ref());
            batch.bounds.push(batch.ids.len());
        }
        batch
    }
}
