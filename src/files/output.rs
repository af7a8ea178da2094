//! Writes rendered rows to their destination.

use anyhow::{Context, ensure};
use rust_xlsxwriter::{Format as Style, Workbook, Worksheet, XlsxError};

use super::answer::Answer;
use super::cell::{Cell, exact_number};
use super::destination::Destination;
use super::render::{Format, Rendered, Renderer};

const MAX_SHEET_ROWS: u32 = 1 << 20;

pub struct Output {
    destination: Destination,
    sheet: Option<Sheet>,
}

struct Sheet {
    /// It keeps the sheet's formats.
    workbook: Workbook,
    sheet: Worksheet,
    rows: u32,
    text_columns: Vec<bool>,
    has_decimal_comma: bool,
}

impl Output {
    pub fn start<A: Answer>(destination: Destination, renderer: &Renderer<A>) -> anyhow::Result<Self> {
        let mut output = Self { destination, sheet: None };
        if renderer.format == Format::Xlsx {
            let mut workbook = Workbook::new();
            let mut sheet = workbook.new_worksheet_with_constant_memory()?;
            sheet.set_freeze_panes(1, 0)?.set_column_range_width(0, 255, 18)?;
            let (text_columns, has_decimal_comma) =
                (renderer.text_columns(), renderer.layout.separator == b';');
            output.sheet = Some(Sheet { workbook, sheet, rows: 0, text_columns, has_decimal_comma });
        }
        output.write(renderer.header()?)?;
        Ok(output)
    }

    pub fn write(&mut self, rendered: Rendered) -> anyhow::Result<()> {
        match &mut self.sheet {
            Some(sheet) => rendered.cells.iter().try_for_each(|cells| sheet.append(cells)),
            None => Ok(self.destination.writer().write_all(&rendered.bytes)?),
        }
    }

    pub fn finish(mut self) -> anyhow::Result<()> {
        if let Some(Sheet { mut workbook, sheet, .. }) = self.sheet {
            workbook.push_worksheet(sheet);
            // In memory, as the library would take a failed write for a bug.
            self.destination.writer().write_all(&workbook.save_to_buffer()?)?;
        }
        Ok(self.destination.finish()?)
    }
}

impl Sheet {
    fn append(&mut self, cells: &[Cell]) -> anyhow::Result<()> {
        ensure!(self.rows < MAX_SHEET_ROWS, "a sheet holds {MAX_SHEET_ROWS} rows at most; write a .csv file");
        for (column, cell) in cells.iter().enumerate() {
            let written = self.write(column, cell);
            written.with_context(|| {
                format!(
                    "row {}, column {} does not fit in a sheet; write a .csv file",
                    self.rows + 1,
                    column + 1
                )
            })?;
        }
        self.rows += 1;
        Ok(())
    }

    /// Text is written as a string, which is never run as a formula.
    fn write(&mut self, column: usize, cell: &Cell) -> Result<(), XlsxError> {
        let is_text = self.text_columns.get(column) == Some(&true);
        let (sheet, row, column) = (&mut self.sheet, self.rows, column.try_into().unwrap_or(u16::MAX));
        let shown_as = |code: &str| Style::new().set_num_format(code);
        match cell {
            Cell::Empty => return Ok(()),
            Cell::Text(text) if row == 0 => {
                sheet.write_string_with_format(row, column, text, &Style::new().set_bold())
            }
            Cell::Text(text) => sheet.write_string(row, column, text),
            Cell::Untyped(text) => match exact_number(text, self.has_decimal_comma).filter(|_| !is_text) {
                None => sheet.write_string(row, column, text),
                Some((value, 0)) => sheet.write_number(row, column, value),
                Some((value, decimals)) => sheet.write_number_with_format(
                    row,
                    column,
                    value,
                    &shown_as(&format!("{:.decimals$}", 0.0)),
                ),
            },
            Cell::Bool(value) => sheet.write_boolean(row, column, *value),
            Cell::Number(value, None) => sheet.write_number(row, column, *value),
            Cell::Number(value, Some(code)) | Cell::Time(value, code, _) => {
                sheet.write_number_with_format(row, column, *value, &shown_as(code))
            }
        }
        .map(drop)
    }
}
