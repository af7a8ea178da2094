//! What every kind of input gives.

use indexmap::IndexMap;
use serde_json::value::RawValue;

use super::cell::Cell;

/// Its keys in order, and its values as they were written.
pub type Object = IndexMap<String, Box<RawValue>>;

pub struct Row {
    /// Its line, or its row in a workbook.
    pub number: usize,
    /// The address, or as much of the row as can be shown when `fault` says that it holds none.
    pub text: String,
    pub fault: Option<String>,
    pub(super) record: Record,
}

/// All that the row held, for the output to keep.
pub(super) enum Record {
    /// Nothing but its text.
    Line,
    /// One for each column at least.
    Cells(Vec<Cell>),
    Object(Object),
}

impl Row {
    pub fn line(number: usize, text: String) -> Self {
        Self { number, text, fault: None, record: Record::Line }
    }
}

impl AsRef<str> for Row {
    fn as_ref(&self) -> &str {
        &self.text
    }
}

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
        let text = super::columns::join(
            self.address.iter().map(|&at| (self.columns[at].as_str(), cells[at].text())),
        );
        let fault = (filled > width).then(|| {
            format!(
                "line {number} has {filled} cells and the header {width}, so its columns may have shifted"
            )
        });
        Some(Row { number, text, fault, record: Record::Cells(cells) })
    }
}
