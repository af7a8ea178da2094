//! The texts of a sheet's cells, end to end.

use foldhash::HashMap;

/// Copying a text up to this length is quicker than looking for an earlier copy.
const SHORT_BYTES: usize = 64;

#[derive(Default)]
pub struct CellTexts {
    all: String,
    ends: Vec<usize>,
    /// The index of each long shared text, by its address in the workbook's memory.
    shared: HashMap<usize, usize>,
}

impl CellTexts {
    /// Gives its index.
    pub fn add(&mut self, text: &str) -> usize {
        self.all.push_str(text);
        self.ends.push(self.all.len());
        self.ends.len() - 1
    }

    /// For one of a workbook's shared strings. A small file can put a long one in a million cells, so it is stored once.
    pub fn add_shared(&mut self, text: &str) -> usize {
        if text.len() <= SHORT_BYTES {
            return self.add(text);
        }
        let next = self.ends.len();
        let index = *self.shared.entry(text.as_ptr().addr()).or_insert(next);
        if index == next { self.add(text) } else { index }
    }

    pub fn get(&self, index: usize) -> &str {
        let start = if index == 0 { 0 } else { self.ends[index - 1] };
        &self.all[start..self.ends[index]]
    }
}
