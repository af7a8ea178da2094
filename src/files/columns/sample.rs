//! A table's first rows, which tell what its columns hold.

use crate::country::france::placeholders::is_placeholder;

/// A table's headings and its first rows of data, which may be none.
#[derive(Clone, Copy)]
pub struct TableSample<'a> {
    /// Blank if the table has no header.
    pub headings: &'a [String],
    pub rows: &'a [Vec<String>],
    /// The columns that are no part of an address, whatever they hold: the results of earlier runs.
    pub excluded: &'a [usize],
}

/// The filled values of one column in a sample.
pub struct Values<'a>(pub Vec<&'a str>);

impl<'a> TableSample<'a> {
    pub fn values(self, column: usize) -> Values<'a> {
        Values(self.rows.iter().filter_map(|row| filled(row, column)).collect())
    }

    /// Whether `test` holds in at least half of the rows where two columns are both filled, and in one at least.
    pub fn agree(self, a: usize, b: usize, test: impl Fn(&str, &str) -> bool) -> bool {
        let pairs = self.rows.iter().filter_map(|row| filled(row, a).zip(filled(row, b)));
        2 * pairs.clone().filter(|(a, b)| test(a, b)).count() >= pairs.count().max(1)
    }
}

pub fn filled(row: &[String], column: usize) -> Option<&str> {
    Some(row.get(column)?.trim()).filter(|value| !is_placeholder(value))
}

impl Values<'_> {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn any(&self, test: impl Fn(&str) -> bool) -> bool {
        self.0.iter().any(|value| test(value))
    }

    pub fn mostly(&self, test: impl Fn(&str) -> bool) -> bool {
        self.exceeds(0.5, test)
    }

    /// Whether there are values, and most fail `test`.
    pub fn seldom(&self, test: impl Fn(&str) -> bool) -> bool {
        self.exceeds(0.5, |value| !test(value))
    }

    /// For what real columns show in only some of their rows, such as a street's type.
    pub fn often(&self, test: impl Fn(&str) -> bool) -> bool {
        self.exceeds(0.3, test)
    }

    pub fn exceeds(&self, share: f64, test: impl Fn(&str) -> bool) -> bool {
        let most = (share * self.0.len() as f64) as usize;
        self.0.iter().filter(|value| test(value)).nth(most).is_some()
    }
}
