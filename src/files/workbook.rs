//! Reads one sheet of an xlsx workbook, whole.

use std::fs::File;
use std::io::BufReader;
use std::sync::Arc;

use calamine::{Data, ExcelDateTime, Reader, SheetType, SheetVisible, Xlsx};

use super::cell::Cell;
use super::columns::same_name;
use super::error::InputError;
use super::header::{Header, Merit, OPENING_ROWS, find_header};
use super::layout::Layout;
use super::row::Row;

type Workbook = Xlsx<BufReader<File>>;
/// Each has its number and its filled cells, with their columns.
type Rows = Vec<(usize, Vec<(usize, Cell)>)>;

pub struct Sheet {
    rows: std::vec::IntoIter<(usize, Vec<(usize, Cell)>)>,
    count: usize,
    pub layout: Layout,
}

impl Sheet {
    /// With no `name`, the visible sheet that most plainly has the address's columns.
    pub fn open(file: File, name: Option<&str>, wanted: &[String]) -> Result<Self, InputError> {
        let mut workbook = Workbook::new(BufReader::new(file))?;
        let sheets = workbook.sheets_metadata().to_owned();
        let candidates = sheets.iter().filter(|sheet| match name {
            Some(name) => same_name(name, &sheet.name),
            None => sheet.visible == SheetVisible::Visible && sheet.typ == SheetType::WorkSheet,
        });
        let mut best: Option<(Merit, Result<Self, InputError>, &str)> = None;
        for candidate in candidates {
            let Some((merit, sheet)) = Self::of(read(&mut workbook, &candidate.name)?, wanted) else {
                continue;
            };
            let is_sure = merit.surely_names_address;
            if best.as_ref().is_none_or(|(held, ..)| merit > *held) {
                best = Some((merit, sheet, &candidate.name));
            }
            if is_sure {
                break;
            }
        }
        let none = || {
            InputError::Usage(format!(
                "it has no such sheet with rows in it; its sheets are {:?}",
                workbook.sheet_names()
            ))
        };
        let (_, sheet, chosen) = best.ok_or_else(none)?;
        let (mut sheet, remark) =
            (sheet?, format!("reading only the sheet {chosen:?}; --sheet chooses another"));
        sheet.layout.remarks.extend((name.is_none() && sheets.len() > 1).then_some(remark));
        Ok(sheet)
    }

    fn of(mut rows: Rows, wanted: &[String]) -> Option<(Merit, Result<Self, InputError>)> {
        let texts = |cells: &[(usize, Cell)]| {
            spread(cells.to_owned()).iter().map(|cell| cell.text().into_owned()).collect()
        };
        let mut opening: Vec<Vec<String>> =
            rows.iter().take(OPENING_ROWS).map(|(_, cells)| texts(cells)).collect();
        let Header { index: above, merit } = find_header(&opening, wanted)?;
        rows.drain(..=above);
        // Cells cannot shift here, so those past the header are in columns with no name.
        let mut header = opening.swap_remove(above);
        let width = rows
            .iter()
            .flat_map(|(_, cells)| cells)
            .map(|&(column, _)| column + 1)
            .fold(header.len(), usize::max);
        header.resize(width, String::new());
        Some((
            merit,
            Layout::new(header, wanted, b';').map(|mut layout| {
                layout.note_rows_above(&opening[..above]);
                Self { count: rows.len(), rows: rows.into_iter(), layout }
            }),
        ))
    }

    /// Empty only at the end.
    pub fn next(&mut self, most: usize) -> Vec<Row> {
        self.rows
            .by_ref()
            .filter_map(|(number, cells)| self.layout.row(number, spread(cells)))
            .take(most)
            .collect()
    }

    pub fn share_read(&self) -> f64 {
        1.0 - self.rows.len() as f64 / self.count.max(1) as f64
    }
}

fn spread(filled: Vec<(usize, Cell)>) -> Vec<Cell> {
    let mut cells = Vec::new();
    for (column, cell) in filled {
        cells.resize(cells.len().max(column + 1), Cell::Empty);
        cells[column] = cell;
    }
    cells
}

fn read(workbook: &mut Workbook, sheet: &str) -> Result<Rows, InputError> {
    const MAX_COLUMNS: u32 = 16_384;
    let mut reader = workbook.worksheet_cells_reader(sheet)?;
    let codes = reader.styles().iter().map(|style| Some(style.number_format.as_ref()?.format_code.as_str()));
    let formats: Vec<Option<Arc<str>>> =
        codes.map(|code| code.filter(|&code| !["", "General"].contains(&code)).map(Arc::from)).collect();
    let mut rows = Rows::new();
    while let Some((found, style)) = reader.next_cell_with_style_id()? {
        let (row, column) = found.get_position();
        if column >= MAX_COLUMNS {
            return Err(InputError::Workbook("a cell lies past the last column".into()));
        }
        let (number, format) = (row as usize + 1, formats.get(style).cloned().flatten());
        let cell = match Data::from(found.get_value().clone()) {
            Data::Empty => continue,
            Data::Int(value) => Cell::Number(value as f64, format),
            Data::Float(value) => Cell::Number(value, format),
            Data::Bool(value) => Cell::Bool(value),
            Data::DateTime(time) => time_cell(time, format),
            other => Cell::Text(other.to_string()),
        };
        match rows.last_mut() {
            Some((last, cells)) if *last == number => cells.push((column as usize, cell)),
            _ => rows.push((number, vec![(column as usize, cell)])),
        }
    }
    Ok(rows)
}

fn time_cell(time: ExcelDateTime, format: Option<Arc<str>>) -> Cell {
    /// 10000-01-01. Spreadsheets show no date from there on.
    const END_OF_DAYS: f64 = 2_958_466.0;
    /// Workbooks from old Macs count their days from 1904.
    const DAYS_TO_1904: f64 = 1462.0;
    let days = time.as_f64();
    if !(0.0..END_OF_DAYS).contains(&days) {
        return Cell::Number(days, format);
    }
    if time.is_duration() || days < 1.0 {
        let seconds = (days * 86_400.0).round() as u64;
        let text = format!("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
        return Cell::Time(days, format.unwrap_or("[h]:mm:ss".into()), text);
    }
    let parts @ (year, month, day, hour, minute, second, _) = time.to_ymd_hms_milli();
    let is_from_1904 =
        parts != ExcelDateTime::new(days, calamine::ExcelDateTimeType::DateTime, false).to_ymd_hms_milli();
    let clock =
        if days.fract() == 0.0 { String::new() } else { format!(" {hour:02}:{minute:02}:{second:02}") };
    let days = if is_from_1904 { days + DAYS_TO_1904 } else { days };
    Cell::Time(days, format.unwrap_or("yyyy-mm-dd".into()), format!("{year}-{month:02}-{day:02}{clock}"))
}
