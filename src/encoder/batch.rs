//! Sequences of tokens, packed end to end with no padding.

/// The tokens of one text.
#[derive(Debug, Clone, Copy)]
pub struct Sequence<'a> {
    pub ids: &'a [u32],
    /// One for each id. Those that are missing count as 0.
    pub types: &'a [u8],
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Batch {
    ids: Vec<u32>,
    types: Vec<u8>,
    /// Where each sequence ends in `ids`.
    ends: Vec<usize>,
}

impl Batch {
    pub fn push(&mut self, Sequence { ids, types }: Sequence) {
        self.ids.extend(ids);
        self.types.extend(types);
        self.types.resize(self.ids.len(), 0);
        self.ends.push(self.ids.len());
    }

    pub fn clear(&mut self) {
        self.ids.clear();
        self.types.clear();
        self.ends.clear();
    }

    pub fn tokens(&self) -> usize {
        self.ids.len()
    }

    pub fn sequences(&self) -> impl ExactSizeIterator<Item = Sequence<'_>> {
        self.ends.iter().enumerate().map(|(index, &end)| {
            let start = index.checked_sub(1).map_or(0, |previous| self.ends[previous]);
            Sequence { ids: &self.ids[start..end], types: &self.types[start..end] }
        })
    }
}

impl<'a> FromIterator<Sequence<'a>> for Batch {
    fn from_iter<I: IntoIterator<Item = Sequence<'a>>>(sequences: I) -> Self {
        let mut batch = Self::default();
        sequences.into_iter().for_each(|sequence| batch.push(sequence));
        batch
    }
}
