//! Writes CSV that a spreadsheet shows as it is, and never runs.

use std::io::Write;

use crate::files::value::{Value, is_formula};

pub struct CsvWriter {
    separator: u8,
    quoting: Box<csv_core::Writer>,
}

impl CsvWriter {
    pub fn new(separator: u8) -> Self {
        Self { separator, quoting: csv_core::WriterBuilder::new().delimiter(separator).build().into() }
    }

    /// Writes a cell and the separator after it.
    pub fn cell(&self, value: Value, output: &mut Vec<u8>) {
        match value {
            Value::Empty => {}
            Value::Number(number) => drop(write!(output, "{number}")),
            // Where semicolons part the cells, spreadsheets take a comma for the decimal sign.
            Value::Amount(digits, _) if self.separator == b';' => {
                output.extend(digits.bytes().map(|byte| if byte == b'.' { b',' } else { byte }));
            }
            Value::Amount(digits, _) => output.extend(digits.as_bytes()),
            other => self.text(&other.into_text(), output),
        }
        output.push(self.separator);
    }

    /// Turns the last separator into the row's end.
    pub fn end_row(&self, output: &mut Vec<u8>) {
        output.pop();
        output.push(b'\n');
    }

    fn text(&self, text: &str, output: &mut Vec<u8>) {
        let guard = is_formula(text).then_some(b'\'');
        if !self.quoting.should_quote(text.as_bytes()) {
            output.extend(guard);
            return output.extend(text.as_bytes());
        }
        output.push(b'"');
        output.extend(guard);
        let start = output.len();
        // With room for the whole cell, or the library's time is quadratic in its length.
        output.resize(start + 2 * text.len(), 0);
        let (.., written) = csv_core::quote(text.as_bytes(), &mut output[start..], b'"', b'"', true);
        output.truncate(start + written);
        output.push(b'"');
    }
}
