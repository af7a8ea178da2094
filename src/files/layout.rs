//! From a table's header to its rows.

use super::cell::Cell;
use super::columns::{is_postcode, is_town, join, select};
use super::error::InputError;
use super::row::{Record, Row};

/// The shape of an input, which the output follows.
#[derive(Clone)]
pub struct Layout {
    pub columns: Vec<String>,
    /// The indexes of those that make the address.
    pub(super) address: Vec<usize>,
    pub separator: u8,
    /// What the user should know of how it was read.
    pub remarks: Vec<String>,
}

impl Layout {
    pub(super) fn new(header: Vec<String>, wanted: &[String], separator: u8) -> Result<Self, InputError> {
        let address = select(&header, wanted)?;
        let mut remarks = Vec::new();
        if let ([], &[chosen]) = (wanted, &address[..]) {
            let places = header.iter().filter(|name| is_postcode(name) || is_town(name));
            let flags: String = [&header[chosen]]
                .into_iter()
                .chain(places.clone())
                .map(|name| format!(" --column {name:?}"))
                .collect();
            remarks.push(match places.count() {
                0 => format!("reading the column {:?}", header[chosen]),
                _ => {
                    format!("reading only the column {:?}; if it lacks the town, pass{flags}", header[chosen])
                }
            });
        }
        Ok(Self { columns: header, address, separator, remarks })
    }

    pub fn of_lines() -> Self {
        Self { columns: vec!["text".into()], address: vec![0], separator: b',', remarks: Vec::new() }
    }

    pub(super) fn note_rows_above(&mut self, rows: &[Vec<String>]) {
        let titles = rows.iter().filter(|row| row.iter().any(|cell| !cell.trim().is_empty())).count();
        self.remarks
            .extend((titles > 0).then(|| format!("rows above the header, which are left out: {titles}")));
    }

    /// `None` if `cells` are all blank.
    pub(super) fn row(&self, number: usize, mut cells: Vec<Cell>) -> Option<Row> {
        let filled = cells.iter().rposition(|cell| !cell.is_blank())? + 1;
        let width = self.columns.len();
        cells.resize(filled.max(width), Cell::Empty);
        let text = join(self.address.iter().map(|&at| (self.columns[at].as_str(), cells[at].text())));
        let fault = (filled > width).then(|| {
            format!(
                "line {number} has {filled} cells and the header {width}, so its columns may have shifted"
            )
        });
        Some(Row { number, text, fault, record: Record::Cells(cells) })
    }
}
