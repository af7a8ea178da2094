//! Writes CSV that a spreadsheet shows as it is, and never runs.

use std::io::Write;

use crate::files::value::Value;

pub struct CsvWriter {
    separator: u8,
}

impl CsvWriter {
    pub fn new(separator: u8) -> Self {
        Self { separator }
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

    // Not through the `csv` crate, whose time is quadratic in the length of a quoted cell.
    fn text(&self, text: &str, output: &mut Vec<u8>) {
        let is_special = |byte| (byte == self.separator) | (byte == b'"') | (byte == b'\n') | (byte == b'\r');
        let needs_quotes = text.bytes().fold(false, |found, byte| found | is_special(byte));
        output.extend(needs_quotes.then_some(b'"'));
        output.extend(is_formula(text).then_some(b'\''));
        if needs_quotes {
            for piece in text.split('"') {
                output.extend(piece.as_bytes());
                output.extend(b"\"\"");
            }
            output.pop();
        } else {
            output.extend(text.as_bytes());
        }
    }
}

/// Whether a spreadsheet would run it, unless an apostrophe comes first.
fn is_formula(text: &str) -> bool {
    if text.as_bytes().first().is_none_or(u8::is_ascii_alphanumeric) {
        return false;
    }
    // `-1 234,50 €` and `+1e-05` can call nothing, and an apostrophe would spoil them.
    let is_figure = |rest: &str| {
        rest.split("e-").flat_map(str::chars).all(|c| c.is_ascii_digit() || " \u{a0}\u{202f}.,%€".contains(c))
    };
    let trimmed = text.trim();
    trimmed.len() > 1
        && (trimmed.starts_with(['=', '@'])
            || trimmed.strip_prefix(['+', '-']).is_some_and(|rest| !is_figure(rest)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn formulas_are_told_from_numbers() {
        for formula in ["=1", " =A1", "\t+A1", "-2+3", "@SUM(A1)", "- rue Haute"] {
            assert!(is_formula(formula), "{formula}");
        }
        for harmless in ["-1.5", "-1,5", "+33 6 12", "-1 234,50 €", "-1e-05", "-", "a=b", ""] {
            assert!(!is_formula(harmless), "{harmless}");
        }
    }
}
