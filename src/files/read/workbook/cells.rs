//! A sheet's filled cells, stored so that memory follows what the file holds, and not how far its cells reach.

use std::collections::HashSet;
use std::fmt::Write;
use std::ops::Range;

use arrow_cast::parse::string_to_timestamp_nanos;
use calamine::{Data, DataRef, ExcelDateTime, ExcelDateTimeType, Xlsx};
use indexmap::IndexSet;

use super::extras::{InMemory, ShownNumbers};
use super::number_format::NumberFormat;
use super::texts::CellTexts;
use crate::files::error::FileError;
use crate::files::limits::{MAX_COLUMNS, MAX_ROW_BYTES};
use crate::files::rows::ValueKind;
use crate::files::value::SheetNumber;

#[derive(Default)]
pub struct SheetCells {
    /// Those that have a filled cell.
    pub rows: Vec<SheetRow>,
    cells: Vec<SheetCell>,
    texts: CellTexts,
    pub formats: Vec<NumberFormat>,
}

pub struct SheetRow {
    pub line: usize,
    /// Of its texts.
    pub bytes: usize,
    cells: Range<usize>,
}

#[derive(Clone, Copy)]
pub struct SheetCell {
    pub column: usize,
    pub content: CellContent,
}

/// A text is an index into `texts`, and the `u32` an index into `formats`.
#[derive(Clone, Copy)]
pub enum CellContent {
    Text(usize),
    Bool(bool),
    Number(f64, u32),
    /// Days since 1900.
    Date(f64, u32),
    /// Days.
    Duration(f64, u32),
    /// Such as `#N/A`.
    Error(usize),
    Uncomputed,
}

impl SheetCells {
    /// Of xls and ods, the library gives no formats, so dates get the usual ones.
    pub fn of_values(
        values: &calamine::Range<Data>,
        shown_numbers: &ShownNumbers,
    ) -> Result<Self, FileError> {
        use NumberFormat::{BuiltIn, General};
        let formats = vec![General, BuiltIn(14), BuiltIn(22), BuiltIn(46)];
        let [general, date, date_and_time, duration] = [0, 1, 2, 3];
        let mut cells = Self { formats, ..Self::default() };
        let (first_row, first_column) = values.start().unwrap_or_default();
        for (row, column, value) in values.used_cells() {
            let column = first_column as usize + column;
            let mut number = |value: f64| match shown_numbers.get(&(column, value as u64)) {
                Some(shown) if value >= 0.0 && value.fract() == 0.0 => {
                    CellContent::Text(cells.texts.add(shown))
                }
                _ => CellContent::Number(value, general),
            };
            let content = match value {
                Data::String(text) if text.is_empty() => continue,
                Data::Int(value) => number(*value as f64),
                Data::Float(value) if value.is_finite() => number(*value),
                Data::Bool(value) => CellContent::Bool(*value),
                Data::Error(error) => CellContent::Error(cells.texts.add(&error.to_string())),
                other => match time_of(other) {
                    Some(time) if time.is_duration() || time.as_f64() < 1.0 => {
                        time_content(&time, false, duration)
                    }
                    Some(time) => time_content(
                        &time,
                        false,
                        if time.as_f64().fract() == 0.0 { date } else { date_and_time },
                    ),
                    None => CellContent::Text(cells.texts.add(&other.to_string())),
                },
            };
            cells.push(first_row as usize + row + 1, SheetCell { column, content })?;
        }
        Ok(cells.without_blank_rows())
    }

    /// `uncomputed` are the rows and columns of the formulas that have no value.
    pub fn of_xlsx(
        workbook: &mut Xlsx<InMemory>,
        sheet: &str,
        uncomputed: &HashSet<(u32, u32)>,
    ) -> Result<Self, FileError> {
        let mut cells = Self::default();
        let is_from_1904 = workbook.has_1904_epoch();
        let mut reader = workbook.worksheet_cells_reader(sheet)?;
        let mut formats = IndexSet::from([NumberFormat::General]);
        let format_of_style: Vec<_> = reader
            .styles()
            .iter()
            .map(|style| formats.insert_full(NumberFormat::of(style)).0 as u32)
            .collect();
        cells.formats = formats.into_iter().collect();
        while let Some((found, style)) = reader.next_cell_with_style_id()? {
            let format = format_of_style.get(style).copied().unwrap_or(0);
            let content = match found.get_value() {
                _ if uncomputed.contains(&found.get_position()) => CellContent::Uncomputed,
                DataRef::Empty | DataRef::SharedString("") => continue,
                DataRef::SharedString(text) => CellContent::Text(cells.texts.add_shared(text)),
                DataRef::String(text) => CellContent::Text(cells.texts.add(text)),
                DataRef::Int(value) => CellContent::Number(*value as f64, format),
                DataRef::Float(value) if value.is_finite() => CellContent::Number(*value, format),
                DataRef::Bool(value) => CellContent::Bool(*value),
                DataRef::DateTime(time) if time.as_f64().is_finite() => {
                    time_content(time, is_from_1904, format)
                }
                DataRef::Error(error) => CellContent::Error(cells.texts.add(&error.to_string())),
                other => CellContent::Text(cells.texts.add(&Data::from(other.clone()).to_string())),
            };
            let (row, column) = found.get_position();
            cells.push(row as usize + 1, SheetCell { column: column as usize, content })?;
        }
        Ok(cells.without_blank_rows())
    }

    fn without_blank_rows(mut self) -> Self {
        let is_blank = |cell: &SheetCell| matches!(cell.content, CellContent::Text(text) if self.texts.get(text).trim().is_empty());
        self.rows.retain(|row| !self.cells[row.cells.clone()].iter().all(is_blank));
        self
    }

    fn push(&mut self, line: usize, cell: SheetCell) -> Result<(), FileError> {
        if cell.column >= MAX_COLUMNS {
            return Err(FileError::too_wide(line));
        }
        let last = self.rows.last().zip(self.cells.last());
        if last.is_some_and(|(row, last)| (row.line, last.column) >= (line, cell.column)) {
            return Err(FileError::Workbook(format!("the cells of row {line} are out of order")));
        }
        if self.rows.last().is_none_or(|row| row.line != line) {
            self.rows.push(SheetRow { line, bytes: 0, cells: self.cells.len()..self.cells.len() });
        }
        let last = self.rows.len() - 1;
        let row = &mut self.rows[last];
        if let CellContent::Text(text) | CellContent::Error(text) = cell.content {
            row.bytes += self.texts.get(text).len();
        }
        row.cells.end += 1;
        self.cells.push(cell);
        if row.bytes > MAX_ROW_BYTES { Err(FileError::too_long(line)) } else { Ok(()) }
    }

    /// From the first cell of these rows to their last.
    pub fn of_rows(&self, indexes: Range<usize>) -> &[SheetCell] {
        let rows = &self.rows[indexes];
        rows.first()
            .zip(rows.last())
            .map_or(&[], |(first, last)| &self.cells[first.cells.start..last.cells.end])
    }

    pub fn at(&self, line: usize, column: usize) -> Option<SheetCell> {
        let row = self.rows.binary_search_by_key(&line, |row| row.line).ok()?;
        let cells = self.of_rows(row..row + 1);
        cells.binary_search_by_key(&column, |cell| cell.column).ok().map(|at| cells[at])
    }

    pub fn renumber_columns(&mut self, column_of: impl Fn(usize) -> Option<usize>) {
        for cell in &mut self.cells {
            cell.column = column_of(cell.column).unwrap_or(cell.column);
        }
    }

    /// One for each column up to the row's last filled one, each cut to `characters`.
    pub fn texts_of_row(&self, index: usize, characters: usize) -> Vec<String> {
        let mut texts = Vec::new();
        let mut text = String::new();
        for cell in self.of_rows(index..index + 1) {
            self.show(cell, &mut text);
            texts.resize(cell.column, String::new());
            texts.push(text.chars().take(characters).collect());
        }
        texts
    }

    /// Replaces `text` with that of `cell`. Dates are in ISO 8601.
    pub fn show(&self, cell: &SheetCell, text: &mut String) -> ValueKind {
        text.clear();
        let number = |value, format| SheetNumber { value, format: Some(format) };
        match cell.content {
            CellContent::Uncomputed => ValueKind::Text,
            CellContent::Text(index) | CellContent::Error(index) => {
                text.push_str(self.texts.get(index));
                ValueKind::Text
            }
            CellContent::Bool(value) => {
                text.push_str(if value { "true" } else { "false" });
                ValueKind::Json
            }
            CellContent::Number(value, format) if self.formats[format as usize].show_digits(value, text) => {
                ValueKind::Formatted(number(value, format))
            }
            CellContent::Number(value, format) => {
                write!(text, "{value}").ok();
                ValueKind::Amount(number(value, format))
            }
            CellContent::Duration(days, format) => {
                let seconds = (days * 86_400.0).round() as u64;
                write!(text, "{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60).ok();
                ValueKind::Formatted(number(days, format))
            }
            CellContent::Date(days, format) => {
                let date = ExcelDateTime::new(days, ExcelDateTimeType::DateTime, false);
                let (year, month, day, hour, minute, second, _) = date.to_ymd_hms_milli();
                write!(text, "{year}-{month:02}-{day:02}").ok();
                if days.fract() != 0.0 {
                    write!(text, " {hour:02}:{minute:02}:{second:02}").ok();
                }
                ValueKind::Formatted(number(days, format))
            }
        }
    }
}

/// Counted from 1900, however the workbook stores it.
fn time_of(value: &Data) -> Option<ExcelDateTime> {
    const DAYS_TO_1970: f64 = 25_569.0;
    const NANOSECONDS_IN_DAY: f64 = 86_400e9;
    let text = match value {
        Data::DateTime(time) if time.is_duration() || time.as_f64() < 1.0 => return Some(*time),
        Data::DateTime(time) => {
            let (year, month, day, hour, minute, second, _) = time.to_ymd_hms_milli();
            &format!("{year}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}")
        }
        Data::DateTimeIso(text) => text,
        Data::DurationIso(text) => return duration_of(text),
        _ => return None,
    };
    let days = string_to_timestamp_nanos(text).ok()? as f64 / NANOSECONDS_IN_DAY + DAYS_TO_1970;
    Some(ExcelDateTime::new(days, ExcelDateTimeType::DateTime, false))
}

/// ods writes 8:30 as `PT08H30M00S`.
fn duration_of(text: &str) -> Option<ExcelDateTime> {
    let (hours, rest) = text.strip_prefix("PT")?.strip_suffix('S')?.split_once('H')?;
    let (minutes, seconds) = rest.split_once('M')?;
    let [hours, minutes, seconds] = [hours, minutes, seconds].map(|part| part.parse::<f64>().ok());
    let days = (hours? + minutes? / 60.0 + seconds? / 3600.0) / 24.0;
    days.is_finite().then(|| ExcelDateTime::new(days, ExcelDateTimeType::TimeDelta, false))
}

fn time_content(time: &ExcelDateTime, is_from_1904: bool, format: u32) -> CellContent {
    /// 10000-01-01. Spreadsheets show no date from there on.
    const END_OF_DAYS: f64 = 2_958_466.0;
    /// Workbooks from old Macs count their days from 1904.
    const DAYS_TO_1904: f64 = 1462.0;
    match time.as_f64() {
        days if !(0.0..END_OF_DAYS - DAYS_TO_1904 * f64::from(is_from_1904)).contains(&days) => {
            CellContent::Number(days, format)
        }
        days if time.is_duration() || days < 1.0 => CellContent::Duration(days, format),
        days if is_from_1904 => CellContent::Date(days + DAYS_TO_1904, format),
        days => CellContent::Date(days, format),
    }
}
