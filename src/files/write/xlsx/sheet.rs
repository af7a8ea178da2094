//! Turns rows into a sheet's XML.

use std::io::{self, Write};
use std::sync::Arc;

use crate::files::answer::Answer;
use crate::files::error::FileError;
use crate::files::limits::MAX_COLUMNS;
use crate::files::read::Sheet;
use crate::files::rows::Row;
use crate::files::value::{MAX_DIGITS, Value, decimals_of_exact_number, is_digits};
use crate::files::write::answered::Answered;
use crate::files::write::rendered::{Hyperlink, Rendered};
use crate::files::write::table::OutputTable;

const MAX_ROWS: usize = 1 << 20;
/// In UTF-16 units.
const MAX_CELL_LENGTH: usize = 32_767;
pub const ADVICE: &str = "write a .csv file";

/// The workbook's styles, in order: plain, the header's, a hyperlink's, one for each count of decimals, and one
/// for each of the input's number formats.
mod style {
    pub const PLAIN: usize = 0;
    pub const HEADER: usize = 1;
    pub const LINK: usize = 2;
    pub const ONE_DECIMAL: usize = 3;
    pub const FIRST_OF_INPUT: usize = ONE_DECIMAL + super::MAX_DIGITS;
}

/// Refuses a row that a sheet cannot hold. `count` is how many rows there have been, with this one.
pub fn check_fit(row: Row, count: usize) -> Result<(), FileError> {
    if count >= MAX_ROWS {
        return Err(FileError::Content(format!("a sheet holds {MAX_ROWS} rows at most; {ADVICE}")));
    }
    let is_too_long = |index: &usize| {
        let text = row.value(*index).into_text();
        text.len() > MAX_CELL_LENGTH && text.encode_utf16().count() > MAX_CELL_LENGTH
    };
    let mut indexes = row.layout().kept.iter().map(|column| column.index).chain(row.extra_columns());
    indexes.find(is_too_long).map_or(Ok(()), |index| {
        Err(FileError::Content(format!(
            "column {} of line {} has more than the {MAX_CELL_LENGTH} characters that a sheet's cell holds; {ADVICE}",
            index + 1,
            row.line(),
        )))
    })
}

pub struct SheetWriter {
    /// The input, if it is a workbook.
    pub input: Option<Arc<Sheet>>,
    /// For each of the input's columns, whether its untyped cells are numbers.
    pub is_numeric: Vec<bool>,
}

impl SheetWriter {
    pub fn header(&self, names: &[String], output: &mut Vec<u8>) -> io::Result<()> {
        output.extend(b"<row r=\"1\">");
        for (column, name) in names.iter().enumerate() {
            start_cell(column, "1", style::HEADER, output)?;
            write_text(name, output)?;
        }
        output.write_all(b"</row>")
    }

    pub fn row<A: Answer>(
        &self,
        table: &OutputTable,
        index: usize,
        answered: &Answered<A>,
        rendered: &mut Rendered,
    ) -> io::Result<()> {
        let Rendered { bytes: output, links, .. } = rendered;
        let mut digits = itoa::Buffer::new();
        let row = digits.format(index + 2);
        write!(output, "<row r=\"{row}\">")?;
        let mut columns = 0..;
        table.for_each_value(answered, |value, input_column| {
            let column = columns.next().unwrap_or_default();
            let link = self
                .input
                .as_ref()
                .zip(input_column)
                .and_then(|(sheet, at)| sheet.links.get(&(answered.row.line(), at)));
            if let Some(target) = link {
                links.push(Hyperlink {
                    cell: format!("{}{row}", column_letters(column)),
                    target: Arc::clone(target),
                });
            }
            self.cell(value, column, row, link.is_some(), output)
        })?;
        output.write_all(b"</row>")
    }

    fn cell(
        &self,
        value: Value,
        column: usize,
        row: &str,
        is_link: bool,
        output: &mut Vec<u8>,
    ) -> io::Result<()> {
        let decimals = match value {
            Value::Untyped(text) if self.is_numeric.get(column) == Some(&true) => {
                decimals_of_exact_number(text, true)
            }
            _ => None,
        };
        match (value, decimals) {
            (Value::Empty, _) => Ok(()),
            (Value::Bool(value), _) => {
                start_cell(column, row, style::PLAIN, output)?;
                write!(output, " t=\"b\"><v>{}</v></c>", u8::from(value))
            }
            (Value::Number(value), _) if value.is_finite() => {
                start_cell(column, row, style::PLAIN, output)?;
                write!(output, "><v>{value}</v></c>")
            }
            (Value::Amount(text, number) | Value::Formatted(text, number), _)
                if number.format.is_some() || !is_long_id(text) =>
            {
                let style =
                    number.format.map_or(style::PLAIN, |format| style::FIRST_OF_INPUT + format as usize);
                start_cell(column, row, style, output)?;
                write!(output, "><v>{}</v></c>", number.value)
            }
            (Value::Untyped(digits), Some(decimals)) => {
                let style = decimals.checked_sub(1).map_or(style::PLAIN, |more| style::ONE_DECIMAL + more);
                start_cell(column, row, style, output)?;
                output.extend(b"><v>");
                output.extend(digits.bytes().map(|byte| if byte == b',' { b'.' } else { byte }));
                output.write_all(b"</v></c>")
            }
            (text, _) => {
                start_cell(column, row, if is_link { style::LINK } else { style::PLAIN }, output)?;
                write_text(&text.into_text(), output)
            }
        }
    }
}

/// A spreadsheet would lose its last digits.
fn is_long_id(number: &str) -> bool {
    number.len() > MAX_DIGITS && is_digits(number)
}

/// Leaves the tag open.
fn start_cell(column: usize, row: &str, style: usize, output: &mut Vec<u8>) -> io::Result<()> {
    if column >= MAX_COLUMNS {
        return Err(io::Error::other(format!("a sheet holds {MAX_COLUMNS} columns at most; {ADVICE}")));
    }
    output.extend(b"<c r=\"");
    write_column_letters(column, output);
    output.extend(row.as_bytes());
    if style != style::PLAIN {
        output.extend(b"\" s=\"");
        output.extend(itoa::Buffer::new().format(style).as_bytes());
    }
    output.write_all(b"\"")
}

pub fn column_letters(column: usize) -> String {
    let mut letters = Vec::new();
    write_column_letters(column, &mut letters);
    letters.escape_ascii().to_string()
}

/// `A` for 0, and `AA` for 26.
fn write_column_letters(column: usize, output: &mut Vec<u8>) {
    if column >= 26 {
        write_column_letters(column / 26 - 1, output);
    }
    output.push(b'A' + (column % 26) as u8);
}

/// Ends a cell with a string, which is never run as a formula.
fn write_text(text: &str, output: &mut Vec<u8>) -> io::Result<()> {
    let has_outer_space = text.starts_with(char::is_whitespace) || text.ends_with(char::is_whitespace);
    output.extend(b" t=\"inlineStr\"><is><t");
    output.extend(if has_outer_space { &b" xml:space=\"preserve\">"[..] } else { b">" });
    let may_need_escape = |byte: u8| {
        (byte < b' ') | (byte == b'<') | (byte == b'>') | (byte == b'&') | (byte == b'_') | (byte == 0xef)
    };
    if text.bytes().fold(false, |found, byte| found | may_need_escape(byte)) {
        for (at, character) in text.char_indices() {
            match character {
                '<' => output.extend(b"&lt;"),
                '>' => output.extend(b"&gt;"),
                '&' => output.extend(b"&amp;"),
                '\t' | '\n' => output.push(character as u8),
                // XML has no way to hold these, so workbooks have their own escape.
                ..' ' | '\u{fffe}' | '\u{ffff}' => write!(output, "_x{:04X}_", u32::from(character))?,
                '_' if starts_with_escape(&text[at..]) => output.extend(b"_x005F_"),
                _ => output.extend(character.encode_utf8(&mut [0; 4]).as_bytes()),
            }
        }
    } else {
        output.extend(text.as_bytes());
    }
    output.write_all(b"</t></is></c>")
}

fn starts_with_escape(text: &str) -> bool {
    matches!(text.as_bytes().get(..7), Some([b'_', b'x', digits @ .., b'_']) if digits.iter().all(u8::is_ascii_hexdigit))
}
