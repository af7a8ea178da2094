//! Cuts a text into records: lines, or the rows of a CSV file.
//!
//! One thread at a time does this, so it only finds where records end. Decoding them is left to the workers.

use std::io::{self, BufRead, BufReader, Read};
use std::ops::Range;

use memchr::{memchr, memchr3_iter};

use super::decoding::Bytes;
use crate::files::error::FileError;
use crate::files::limits::{CHUNK_BYTES, MAX_ROW_BYTES};

const READ_BYTES: usize = 64 << 10;

#[derive(Clone, Copy)]
pub enum Syntax {
    /// A record for each line. Blank ones are kept so that input and output lines match, except in JSON Lines.
    Lines { line_end: u8, keeps_blank: bool },
    /// Any line ending ends a record, except between quotes.
    Delimited { separator: u8 },
}

/// A run of whole records.
#[derive(Default)]
pub struct Block {
    bytes: Vec<u8>,
    /// The line on which each starts, and its bytes without their line ending.
    records: Vec<(usize, Range<usize>)>,
}

impl Block {
    pub fn of_texts(texts: &[String], first_line: usize) -> Self {
        let mut block = Self::default();
        for (line, text) in (first_line..).zip(texts) {
            block.records.push((line, block.bytes.len()..block.bytes.len() + text.len()));
            block.bytes.extend(text.as_bytes());
        }
        block
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = (usize, &[u8])> {
        self.records.iter().map(|(line, range)| (*line, &self.bytes[range.clone()]))
    }
}

pub struct Records {
    reader: BufReader<Bytes>,
    syntax: Syntax,
    /// Whether a pipe or a person must get answers before more is read.
    is_interactive: bool,
    buffer: Vec<u8>,
    /// Where the next record starts in `buffer`, and on which line.
    start: usize,
    line: usize,
    is_finished: bool,
    /// The blank records since the last filled one.
    trailing_blanks: usize,
    /// The blank records that were skipped between filled ones.
    pub blanks: usize,
}

/// The size of a record.
struct Extent {
    length: usize,
    length_with_ending: usize,
    lines: usize,
}

impl Records {
    pub fn new(text: Bytes, syntax: Syntax, is_interactive: bool) -> Self {
        Self {
            reader: BufReader::with_capacity(if is_interactive { READ_BYTES } else { 0 }, text),
            syntax,
            is_interactive,
            buffer: Vec::new(),
            start: 0,
            line: 1,
            is_finished: false,
            trailing_blanks: 0,
            blanks: 0,
        }
    }

    /// Passes a table's titles and header.
    pub fn skip(mut self, records: usize) -> Result<Self, FileError> {
        for _ in 0..records {
            self.next(1)?;
        }
        self.blanks = 0;
        Ok(self)
    }

    /// Up to `most` records, and `None` at the end. Those before an error are given first.
    pub fn next(&mut self, most: usize) -> Result<Option<Block>, FileError> {
        let mut records = Vec::with_capacity(most.min(READ_BYTES));
        let mut taken = 0;
        while records.len() < most && taken < CHUNK_BYTES {
            let rest = &self.buffer[self.start + taken..];
            let extent = self.syntax.measure(rest);
            let is_too_long = extent.as_ref().map_or(rest.len(), |extent| extent.length) > MAX_ROW_BYTES;
            match extent {
                Some(extent) if !is_too_long => {
                    if self.syntax.is_blank(&rest[..extent.length]) {
                        self.trailing_blanks += 1;
                    } else {
                        self.blanks += std::mem::take(&mut self.trailing_blanks);
                        records.push((self.line, taken..taken + extent.length));
                    }
                    self.line += extent.lines;
                    *(if records.is_empty() { &mut self.start } else { &mut taken }) +=
                        extent.length_with_ending;
                }
                _ if !records.is_empty() && (is_too_long || self.is_finished || self.is_interactive) => break,
                _ if is_too_long || (self.is_finished && !rest.is_empty()) => return Err(self.unending(rest)),
                _ if self.is_finished => return Ok(None),
                _ => self.read_more()?,
            }
        }
        let bytes = self.buffer[self.start..self.start + taken].to_vec();
        self.start += taken;
        Ok(Some(Block { bytes, records }))
    }

    fn unending(&self, record: &[u8]) -> FileError {
        let is_in_quotes =
            record[..record.len().min(MAX_ROW_BYTES)].iter().any(|byte| b"\r\n".contains(byte));
        match self.syntax {
            Syntax::Delimited { .. } if is_in_quotes => FileError::Content(format!(
                "a quote is opened on line {}, and not closed within {} MiB",
                self.line,
                MAX_ROW_BYTES >> 20
            )),
            _ => FileError::too_long(self.line),
        }
    }

    fn read_more(&mut self) -> io::Result<()> {
        self.buffer.drain(..std::mem::take(&mut self.start));
        let line_end = self.syntax.line_end();
        let reader = self.reader.by_ref();
        let count = if self.is_interactive {
            let count = reader.take(MAX_ROW_BYTES as u64 + 1).read_until(line_end, &mut self.buffer)?;
            self.buffer.extend(reader.buffer());
            reader.consume(reader.buffer().len());
            count
        } else {
            // The buffer doubles, so that a long record is measured only a few times.
            let wanted = READ_BYTES.max(self.buffer.len());
            self.buffer.reserve(wanted);
            reader.take(wanted as u64).read_to_end(&mut self.buffer)?
        };
        self.is_finished = count == 0;
        if self.is_finished && self.buffer.last().is_some_and(|&last| last != line_end) {
            self.buffer.push(line_end);
        }
        Ok(())
    }
}

impl Syntax {
    fn line_end(self) -> u8 {
        if let Self::Lines { line_end, .. } = self { line_end } else { b'\n' }
    }

    /// The first record of `bytes`, if all of it is there.
    fn measure(self, bytes: &[u8]) -> Option<Extent> {
        match self {
            Self::Lines { line_end, .. } => {
                let end = memchr(line_end, bytes)?;
                let ending = bytes[..end].iter().rev().take_while(|byte| b"\r\n".contains(byte)).count();
                Some(Extent { length: end - ending, length_with_ending: end + 1, lines: 1 })
            }
            Self::Delimited { separator } => measure_delimited(bytes, separator),
        }
    }

    fn is_blank(self, record: &[u8]) -> bool {
        match self {
            Self::Lines { keeps_blank, .. } => !keeps_blank && record.trim_ascii_start().is_empty(),
            Self::Delimited { separator } => {
                record.iter().all(|&byte| byte == separator || byte == b'"' || byte.is_ascii_whitespace())
                    && !record.windows(3).any(|run| run == b"\"\"\"")
            }
        }
    }
}

/// Quotes count as they do for `csv_core`: one opens only at the start of a cell, and two in a row stand for one.
fn measure_delimited(bytes: &[u8], separator: u8) -> Option<Extent> {
    let mut is_in_quotes = false;
    let mut after_closing_quote = 0;
    let mut lines = 1;
    for at in memchr3_iter(b'"', b'\n', b'\r', bytes) {
        match bytes[at] {
            b'"' if is_in_quotes => {
                is_in_quotes = false;
                after_closing_quote = at + 1;
            }
            b'"' => is_in_quotes = at == after_closing_quote || bytes[at - 1] == separator,
            byte => {
                let is_pair = byte == b'\r' && *bytes.get(at + 1)? == b'\n';
                if !is_in_quotes {
                    return Some(Extent {
                        length: at,
                        length_with_ending: at + 1 + usize::from(is_pair),
                        lines,
                    });
                }
                lines += usize::from(!is_pair);
            }
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    fn cells(bytes: &[u8]) -> Vec<csv::ByteRecord> {
        let mut builder = csv::ReaderBuilder::new();
        let reader = builder.has_headers(false).flexible(true).from_reader(bytes);
        let records = reader.into_byte_records().map(Result::unwrap);
        records.filter(|record| record.as_slice().contains(&b'a')).collect()
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..Config::default() })]

        #[test]
        fn records_end_where_the_csv_library_ends_them(text in "[a,\"\r\n ]{0,30}", most in 1..4_usize) {
            let bytes = Box::new(io::Cursor::new(text.clone()));
            let mut records = Records::new(bytes, Syntax::Delimited { separator: b',' }, false);
            let mut found = Vec::new();
            while let Some(block) = records.next(most).transpose() {
                // A quote that is never closed, which the library lets pass.
                let Ok(block) = block else { return Ok(()) };
                for (_, record) in block.iter() {
                    prop_assert!(cells(record).len() <= 1);
                    found.extend(cells(record));
                }
            }
            prop_assert_eq!(found, cells(text.as_bytes()));
        }
    }
}
