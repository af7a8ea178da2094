//! The first pass that some outputs need: for the keys of JSON Lines, and before a workbook is written, to type
//! its columns and to refuse now what would not fit later.

use indexmap::IndexSet;

use super::format::Format;
use super::xlsx;
use crate::country::france::columns::{ColumnName, Part};
use crate::files::error::FileError;
use crate::files::layout::Layout;
use crate::files::limits::MAX_COLUMNS;
use crate::files::read::Reader;
use crate::files::rows::Row;
use crate::files::value::{Value, decimals_of_exact_number};

/// The input's share of an output table.
pub struct InputColumns {
    pub names: Vec<String>,
    /// For each, whether a workbook stores its untyped cells as numbers.
    pub is_numeric: Vec<bool>,
}

impl InputColumns {
    /// Reads the whole input only if the table's shape depends on it.
    pub fn survey(reader: &mut Reader, format: Format, threads: usize) -> Result<Self, FileError> {
        let names = reader.layout().map(Layout::kept_names);
        let is_for_sheet = format == Format::Xlsx;
        if !(is_for_sheet || (format.has_columns() && names.is_none())) {
            return Ok(Self { names: names.unwrap_or_default(), is_numeric: Vec::new() });
        }
        let blank = Survey {
            keys: names.is_none().then(IndexSet::new),
            is_numeric: reader.layout().map_or_else(Vec::new, may_be_numeric),
            has_decimal_comma: reader.separator() == b';',
        };
        let mut whole = blank.clone();
        reader.map_chunks(
            threads,
            |rows, rows_before| {
                let mut survey = blank.clone();
                for (count, row) in (rows_before + 1..).zip(rows.iter()) {
                    survey.add(row);
                    if is_for_sheet {
                        xlsx::check_fit(row, count)?;
                    }
                }
                Ok(survey)
            },
            |survey| whole.merge(survey),
        )?;
        let keys = whole.keys.unwrap_or_default();
        let names = names.unwrap_or_else(|| keys.iter().cloned().collect());
        reader.set_columns(keys);
        Ok(Self { names, is_numeric: whole.is_numeric })
    }
}

/// What some rows have shown.
#[derive(Clone)]
struct Survey {
    /// Only for JSON Lines.
    keys: Option<IndexSet<String>>,
    is_numeric: Vec<bool>,
    has_decimal_comma: bool,
}

impl Survey {
    fn add(&mut self, row: Row) {
        for column in &row.layout().kept {
            if let Some(keys) = self.keys.as_mut().filter(|keys| !keys.contains(&column.key)) {
                keys.insert(column.key.clone());
            }
            if let Some(is_numeric @ true) = self.is_numeric.get_mut(column.position)
                && let Value::Untyped(text) = row.value(column.index)
            {
                *is_numeric = decimals_of_exact_number(text, self.has_decimal_comma).is_some();
            }
        }
    }

    fn merge(&mut self, later: Self) -> Result<(), FileError> {
        for (is_numeric, stays_numeric) in self.is_numeric.iter_mut().zip(later.is_numeric) {
            *is_numeric &= stays_numeric;
        }
        let Some((keys, later_keys)) = self.keys.as_mut().zip(later.keys) else { return Ok(()) };
        keys.extend(later_keys);
        if keys.len() > MAX_COLUMNS {
            return Err(FileError::Content(format!(
                "its rows have more than {MAX_COLUMNS} keys; write .jsonl"
            )));
        }
        Ok(())
    }
}

/// Digits in an address or a postcode are never a number.
fn may_be_numeric(layout: &Layout) -> Vec<bool> {
    let is_postcode = |name| ColumnName::read(name).is_some_and(|name| name.part == Part::Postcode);
    layout
        .kept
        .iter()
        .map(|column| !layout.address.contains(column.index) && !is_postcode(&column.key))
        .collect()
}
