//! A chunk's rows, from any kind of input, in a few buffers that are reused.

use std::ops::Range;
use std::sync::Arc;

use super::answer::RowError;
use super::layout::Layout;
use super::value::{SheetNumber, Value};
use crate::country::Country;
use crate::parser::{Cell, Input};

#[derive(Default)]
pub struct Rows {
    rows: Vec<StoredRow>,
    /// The text of every value.
    text: String,
    values: Vec<(Range<usize>, ValueKind)>,
    /// Each row's address, joined from its columns.
    addresses: String,
    address_cells: Vec<Cell>,
    /// A table has one. In JSON Lines, each row's keys make its layout.
    layouts: Vec<Arc<Layout>>,
    /// For the rows that name none.
    pub default_country: Option<Country>,
    /// How many rows of the input come before these.
    pub rows_before: usize,
}

/// How to read a value's text.
#[derive(Clone, Copy)]
pub enum ValueKind {
    Text,
    /// It has no text, and is no empty text either.
    Null,
    Untyped,
    Json,
    Amount(SheetNumber),
    Formatted(SheetNumber),
}

struct StoredRow {
    index: usize,
    line: usize,
    layout: usize,
    values: Range<usize>,
    address: Range<usize>,
    address_cells: Range<usize>,
    country: Option<Country>,
    fault: Option<RowError>,
}

impl Rows {
    pub fn clear(&mut self) {
        self.rows.clear();
        self.text.clear();
        self.values.clear();
        self.addresses.clear();
        self.address_cells.clear();
        self.layouts.clear();
    }

    /// Adds values to the row being built. `values` are ranges of `text`.
    pub fn push_values(
        &mut self,
        text: &str,
        values: impl IntoIterator<Item = Range<usize>>,
        kind: ValueKind,
    ) {
        let offset = self.text.len();
        self.text.push_str(text);
        self.values.extend(values.into_iter().map(|range| (offset + range.start..offset + range.end, kind)));
    }

    pub fn push_value(&mut self, text: &str, kind: ValueKind) {
        self.push_values(text, Some(0..text.len()), kind);
    }

    /// Ends the row being built, and joins its address. With a `fault`, it will not be parsed.
    pub fn end_row(&mut self, line: usize, layout: &Arc<Layout>, fault: Option<String>) {
        if self.layouts.last().is_none_or(|last| !Arc::ptr_eq(last, layout)) {
            self.layouts.push(Arc::clone(layout));
        }
        let values = self.rows.last().map_or(0, |row| row.values.end)..self.values.len();
        let address_start = self.addresses.len();
        let cells_start = self.address_cells.len();
        let text_of = |column| value_at(&self.text, &self.values[values.clone()], column).into_text();
        let country =
            layout.address.join(text_of, self.default_country, &mut self.addresses, &mut self.address_cells);
        self.rows.push(StoredRow {
            index: self.rows_before + self.rows.len(),
            line,
            layout: self.layouts.len() - 1,
            values,
            address: address_start..self.addresses.len(),
            address_cells: cells_start..self.address_cells.len(),
            country,
            fault: fault.map(RowError::invalid),
        });
    }

    pub fn get(&self, index: usize) -> Row<'_> {
        Row { rows: self, stored: &self.rows[index] }
    }

    /// About the memory that they take.
    pub fn bytes(&self) -> usize {
        self.text.len() + self.addresses.len() + size_of_val(&self.values[..]) + size_of_val(&self.rows[..])
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = Row<'_>> {
        self.rows.iter().map(|stored| Row { rows: self, stored })
    }
}

fn value_at<'a>(text: &'a str, values: &[(Range<usize>, ValueKind)], column: usize) -> Value<'a> {
    let Some((range, kind)) = values.get(column).filter(|(range, _)| !range.is_empty()) else {
        return Value::Empty;
    };
    let text = &text[range.clone()];
    match *kind {
        ValueKind::Null => Value::Empty,
        ValueKind::Text => Value::Text(text.into()),
        ValueKind::Untyped => Value::Untyped(text),
        ValueKind::Json => Value::from_json(text),
        ValueKind::Amount(number) => Value::Amount(text, number),
        ValueKind::Formatted(number) => Value::Formatted(text, number),
    }
}

/// One row of the input.
#[derive(Clone, Copy)]
pub struct Row<'a> {
    rows: &'a Rows,
    stored: &'a StoredRow,
}

impl<'a> Row<'a> {
    /// Its place among the input's rows, from 0.
    pub fn index(self) -> usize {
        self.stored.index
    }

    /// The line on which it starts, or its row in a workbook.
    pub fn line(self) -> usize {
        self.stored.line
    }

    /// The address, with a line for each of its cells. For a faulty row, as much as can be shown.
    pub fn text(self) -> &'a str {
        &self.rows.addresses[self.stored.address.clone()]
    }

    /// `text`, then the address's cells that it leaves out. A decision holds for the rows that share all of this.
    pub fn whole_address(self) -> String {
        let cells = &self.rows.address_cells[self.stored.address_cells.clone()];
        self.layout().address.with_left_out_cells(|column| self.value(column).into_text(), self.text(), cells)
    }

    /// What the parser is given: nothing, if the row is faulty.
    pub fn input(self) -> Input<'a> {
        if self.stored.fault.is_some() {
            return Input::from("");
        }
        let cells = &self.rows.address_cells[self.stored.address_cells.clone()];
        Input { text: self.text(), country: self.stored.country, cells }
    }

    pub(crate) fn fault(self) -> Option<&'a RowError> {
        self.stored.fault.as_ref()
    }

    pub(super) fn layout(self) -> &'a Layout {
        &self.rows.layouts[self.stored.layout]
    }

    /// `Empty` past the row's end.
    pub(super) fn value(self, column: usize) -> Value<'a> {
        value_at(&self.rows.text, &self.rows.values[self.stored.values.clone()], column)
    }

    /// The value exactly as it was written, if that was in JSON.
    pub(super) fn json(self, column: usize) -> Option<&'a str> {
        let (range, kind) = self.rows.values[self.stored.values.clone()].get(column)?;
        match kind {
            ValueKind::Json => Some(&self.rows.text[range.clone()]),
            ValueKind::Null => Some("null"),
            _ => None,
        }
    }

    /// The columns of any values past the header's end.
    pub(super) fn extra_columns(self) -> Range<usize> {
        self.layout().names.len()..self.stored.values.len()
    }
}
