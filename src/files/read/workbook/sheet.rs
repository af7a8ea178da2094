//! One sheet of a workbook, as a table.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::sync::Arc;

use calamine::{Dimensions, Reader};

use super::cells::{self, CellContent, SheetCell, SheetCells};
use super::choice::{ChosenSheet, best_sheet, opening};
use super::file::Workbook;
use super::links::Links;
use super::number_format::NumberFormat;
use crate::files::error::FileError;
use crate::files::layout::Layout;
use crate::files::limits::{CHUNK_BYTES, MAX_COLUMNS};
use crate::files::own_names::OwnNames;
use crate::files::read::header::TableHeader;
use crate::files::read::options::ReadOptions;
use crate::files::read::table::table_layout;
use crate::files::rows::{Rows, ValueKind};

/// Up to here a column is kept even if it is empty, so that `--column` counts as the sheet does.
const ALWAYS_KEPT_COLUMNS: usize = 256;

pub struct Sheet {
    pub name: String,
    pub layout: Arc<Layout>,
    /// The target of each hyperlink, by line and column.
    pub links: HashMap<(usize, usize), Arc<str>>,
    cells: SheetCells,
    /// The cells of the address that span several rows, by column and first line, each with its last line.
    merged: BTreeMap<(usize, usize), (SheetCell, usize)>,
}

impl Sheet {
    pub fn open(
        mut workbook: Workbook,
        options: &ReadOptions,
        own: &OwnNames,
    ) -> Result<(Self, Vec<String>), FileError> {
        let ChosenSheet { name, mut cells, extras, header } = best_sheet(&mut workbook, options)?;
        let columns = table_columns(&cells, &header);
        let column_of = |column: usize| columns.binary_search(&column).ok();
        cells.renumber_columns(column_of);

        let mut header_cells = cells.texts_of_row(header.index, usize::MAX);
        header_cells.resize(columns.len(), String::new());
        let (layout, mut remarks) = table_layout(&opening(&cells), &header, header_cells, options, own)?;
        let header_line = cells.rows[header.index].line;
        cells.rows.drain(..header.first_data_row());
        if options.sheet.is_none() && workbook.sheets.sheet_names().len() > 1 {
            remarks.insert(0, format!("reading only the sheet {name:?}; --sheet chooses another"));
        }
        let links = Links::new(extras.links, column_of);
        let mut merged = BTreeMap::new();
        let mut other_merged = 0;
        for Dimensions { start: (row, column), end: (last_row, _) } in extras.merged {
            let line = row as usize + 1;
            match column_of(column as usize).and_then(|column| cells.at(line, column)) {
                Some(cell) if layout.address.contains(cell.column) => {
                    merged.insert((cell.column, line), (cell, last_row as usize + 1));
                }
                other => other_merged += usize::from(other.is_some()),
            }
        }
        let last_line = cells.rows.last().map_or(header_line, |row| row.line);
        let rows_below_header = cells.rows.len() - usize::from(header.is_missing);
        let losses = [
            ("empty rows, which are left out", last_line.saturating_sub(header_line + rows_below_header)),
            ("formulas, of which only the values are kept", extras.computed_formulas),
            ("formulas that were never computed, which have no value", extras.uncomputed_formulas.len()),
            ("hyperlinks within the workbook, which are left out", links.internal),
            ("merged cells, whose value stays in the first", other_merged),
        ];
        remarks.extend(
            losses.iter().filter(|(_, count)| *count > 0).map(|(loss, count)| format!("{loss}: {count}")),
        );
        remarks.extend(workbook.remark());
        Ok((Self { name, layout: layout.into(), links: links.targets, cells, merged }, remarks))
    }

    pub fn rows(&self) -> usize {
        self.cells.rows.len()
    }

    pub fn number_formats(&self) -> &[NumberFormat] {
        &self.cells.formats
    }

    /// Up to `most` rows from `start` on.
    pub fn chunk(&self, start: usize, most: usize) -> Range<usize> {
        let mut bytes = 0;
        let fits = |row: &&cells::SheetRow| {
            let before = bytes;
            bytes += row.bytes;
            before < CHUNK_BYTES
        };
        start..start + self.cells.rows[start..].iter().take(most).take_while(fits).count()
    }

    pub fn decode(&self, chunk: Range<usize>, rows: &mut Rows) {
        let mut text = String::new();
        for index in chunk {
            let line = self.cells.rows[index].line;
            let mut fault = None;
            let mut filled = self.cells.of_rows(index..index + 1).iter().peekable();
            for column in 0..self.layout.names.len() {
                let Some(cell) =
                    filled.next_if(|cell| cell.column == column).or_else(|| self.merged_into(line, column))
                else {
                    rows.push_value("", ValueKind::Text);
                    continue;
                };
                let kind = self.cells.show(cell, &mut text);
                let is_address = self.layout.address.contains(column);
                // Left empty, the street would seem absent when the output is read again.
                let is_unknown = is_address && matches!(cell.content, CellContent::Uncomputed);
                rows.push_value(if is_unknown { "#N/A" } else { &text }, kind);
                let cause = match cell.content {
                    CellContent::Uncomputed => {
                        "a formula that was never computed; open the workbook and save it"
                    }
                    CellContent::Error(_) => "a formula's error",
                    CellContent::Date(..) => {
                        "a date, as spreadsheets make of 12-14 or 8 mai; retype it as text"
                    }
                    _ => continue,
                };
                if is_address {
                    fault = Some(format!("the address on line {line} holds {cause}"));
                }
            }
            rows.end_row(line, &self.layout, fault);
        }
    }

    fn merged_into(&self, line: usize, column: usize) -> Option<&SheetCell> {
        let (_, (cell, last_line)) = self.merged.range((column, 0)..(column, line)).next_back()?;
        (line <= *last_line).then_some(cell)
    }
}

/// The sheet's columns that the table keeps. A stray cell far away adds one, and not all those before it.
fn table_columns(cells: &SheetCells, header: &TableHeader) -> Vec<usize> {
    let mut is_kept = vec![false; MAX_COLUMNS];
    for cell in cells.of_rows(header.index..cells.rows.len()) {
        is_kept[cell.column] = true;
    }
    if let Some(last) = is_kept[..ALWAYS_KEPT_COLUMNS].iter().rposition(|&is_kept| is_kept) {
        is_kept[..last].fill(true);
    }
    (0..MAX_COLUMNS).filter(|&column| is_kept[column]).collect()
}
