//! Finds where the rows of a CSV file end, which is all that must be done by one thread at a time.
//!
//! It looks only at quotes and line breaks. `splitter` later reads the cells, on any thread.

use memchr::memchr3_iter;

pub struct RowEnds {
    separator: u8,
    quote: Quote,
    last_byte: u8,
    /// The one that has been reached, from 1. A line ends in LF, CR or CRLF.
    pub line: usize,
}

/// What the last quote did.
#[derive(Clone, Copy, PartialEq)]
enum Quote {
    Opened,
    Closed,
    /// It was text, as in `5" disk`.
    Nothing,
}

impl RowEnds {
    pub fn new(separator: u8) -> Self {
        Self { separator, quote: Quote::Nothing, last_byte: b'\n', line: 1 }
    }

    pub fn is_in_quotes(&self) -> bool {
        self.quote == Quote::Opened
    }

    /// Where the next row ends in `bytes`, which follow the last end, or else the last bytes given.
    /// A row that ends in CRLF ends at the CR.
    pub fn find(&mut self, bytes: &[u8]) -> Option<usize> {
        for at in memchr3_iter(b'"', b'\r', b'\n', bytes) {
            let before = if at == 0 { self.last_byte } else { bytes[at - 1] };
            if bytes[at] == b'"' {
                self.quote = self.quote_after(before);
            } else if [before, bytes[at]] != *b"\r\n" {
                self.line += 1;
                if !self.is_in_quotes() {
                    self.last_byte = bytes[at];
                    return Some(at);
                }
            }
        }
        self.last_byte = bytes.last().copied().unwrap_or(self.last_byte);
        None
    }

    fn quote_after(&self, before: u8) -> Quote {
        let starts_cell = before == self.separator || matches!(before, b'\r' | b'\n');
        let is_doubled = self.quote == Quote::Closed && before == b'"';
        match self.quote {
            Quote::Opened => Quote::Closed,
            _ if starts_cell || is_doubled => Quote::Opened,
            _ => Quote::Nothing,
        }
    }
}

#[cfg(test)]
mod tests {
    use csv_core::ReadRecordResult;

    use super::*;

    #[test]
    fn rows_end_where_the_library_ends_them_in_every_short_text() {
        const ALPHABET: &[u8] = b"a,\"\r\n";
        const LENGTH: u32 = 7;
        let mut library = csv_core::Reader::new();
        for number in 0..ALPHABET.len().pow(LENGTH) {
            let text = (0..LENGTH).map(|place| ALPHABET[number / ALPHABET.len().pow(place) % ALPHABET.len()]);
            let text: Vec<_> = text.collect();
            let mut row_ends = RowEnds::new(b',');
            let mut is_row_empty = true;
            library.reset();
            for byte in text.chunks(1) {
                let is_end = row_ends.find(byte).is_some();
                let (result, ..) = library.read_record(byte, &mut [0; 2], &mut [0; 2]);
                // The library skips empty lines.
                assert_eq!(
                    is_end && !is_row_empty,
                    result == ReadRecordResult::Record,
                    "{}",
                    text.escape_ascii()
                );
                is_row_empty = is_end || (is_row_empty && byte == b"\n");
            }
        }
    }
}
