//! A sheet's hyperlinks.

use std::collections::HashMap;
use std::sync::Arc;

/// As many as a sheet can have.
const MAX_LINKS: usize = 65_530;

#[derive(Default)]
pub struct Links {
    /// Of those that lead out of the workbook, by line and column.
    pub targets: HashMap<(usize, usize), Arc<str>>,
    /// How many others there are.
    pub internal: usize,
}

impl Links {
    /// `column_of` gives the place in the table of one of the sheet's columns.
    pub fn new(listed: Vec<calamine::Hyperlink>, column_of: impl Fn(usize) -> Option<usize>) -> Self {
        let mut links = Self::default();
        let mut room = MAX_LINKS;
        for link in listed {
            let target: Arc<str> = match (link.target, link.location) {
                (Some(target), Some(location)) => format!("{target}#{location}").into(),
                (Some(target), None) => target.into(),
                (None, _) => {
                    links.internal += 1;
                    continue;
                }
            };
            let calamine::Dimensions { start, end } = link.range;
            let covered = (start.0..=end.0)
                .flat_map(|row| (start.1..=end.1.max(start.1)).map(move |column| (row, column)));
            for (row, column) in covered.take(room) {
                room -= 1;
                if let Some(column) = column_of(column as usize) {
                    links.targets.insert((row as usize + 1, column), Arc::clone(&target));
                }
            }
        }
        links
    }
}
