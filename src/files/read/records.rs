//! Cuts a text into records, and decodes them: lines, or the rows of a CSV file with their cells.

use std::io::{BufRead, BufReader, Read};
use std::ops::Range;

use csv_core::{ReadRecordResult, ReaderBuilder};
use encoding_rs::UTF_8;
use memchr::{memchr, memchr2_iter};

use super::decoding::{is_surely_utf8, legacy_encoding, two_readings};
use super::source::ByteStream;
use crate::files::error::FileError;
use crate::files::limits::{CHUNK_BYTES, MAX_COLUMNS, MAX_ROW_BYTES};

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
pub struct RecordBlock {
    text: String,
    /// Where each cell ends in its record's text.
    ends: Vec<usize>,
    records: Vec<StoredRecord>,
}

struct StoredRecord {
    line: usize,
    text: Range<usize>,
    ends: Range<usize>,
    is_garbled: bool,
}

#[derive(Clone, Copy)]
pub struct TextRecord<'a> {
    /// The one on which it starts.
    pub line: usize,
    /// Its cells end to end, without their quotes.
    pub text: &'a str,
    ends: &'a [usize],
    /// Some of its bytes stand for no character.
    pub is_garbled: bool,
}

impl TextRecord<'_> {
    /// Where each lies in `text`.
    pub fn cells(self) -> impl ExactSizeIterator<Item = Range<usize>> + Clone {
        cell_ranges(self.ends)
    }
}

fn cell_ranges(ends: &[usize]) -> impl ExactSizeIterator<Item = Range<usize>> + Clone {
    (0..ends.len()).map(|index| index.checked_sub(1).map_or(0, |before| ends[before])..ends[index])
}

impl RecordBlock {
    pub fn of_texts(texts: &[String], first_line: usize) -> Self {
        let mut block = Self::default();
        for (line, text) in (first_line..).zip(texts) {
            block.push(line, text, &[text.len()], false);
        }
        block
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = TextRecord<'_>> {
        self.records.iter().map(|StoredRecord { line, text, ends, is_garbled }| TextRecord {
            line: *line,
            text: &self.text[text.clone()],
            ends: &self.ends[ends.clone()],
            is_garbled: *is_garbled,
        })
    }

    fn push(&mut self, line: usize, text: &str, ends: &[usize], is_garbled: bool) {
        self.records.push(StoredRecord {
            line,
            text: self.text.len()..self.text.len() + text.len(),
            ends: self.ends.len()..self.ends.len() + ends.len(),
            is_garbled,
        });
        self.text.push_str(text);
        self.ends.extend(ends);
    }
}

pub struct Records {
    reader: BufReader<ByteStream>,
    syntax: Syntax,
    splitter: csv_core::Reader,
    /// Whether a pipe or a person must get answers before more is read.
    pub is_interactive: bool,
    /// Whether the user has said what the encoding is.
    pub has_stated_encoding: bool,
    /// The last record that was read, and the ends of its cells. Both may have room to spare.
    bytes: Vec<u8>,
    ends: Vec<usize>,
    lines: LineCounter,
    /// It waits until the records before it have been given.
    failure: Option<FileError>,
    /// The blank records since the last filled one.
    trailing_blanks: usize,
    /// The blank records that were skipped between filled ones.
    pub blanks: usize,
    /// The records that were not UTF-8.
    pub legacy_records: usize,
    /// The first that is valid UTF-8, but perhaps by chance.
    doubtful_line: Option<usize>,
}

/// The record in the buffers of `Records`.
struct Extent {
    line: usize,
    bytes: usize,
    cells: usize,
}

impl Records {
    pub fn new(text: ByteStream, syntax: Syntax) -> Self {
        let mut splitter = ReaderBuilder::new();
        if let Syntax::Delimited { separator } = syntax {
            splitter.delimiter(separator);
        }
        Self {
            reader: BufReader::with_capacity(READ_BYTES, text),
            syntax,
            splitter: splitter.build(),
            is_interactive: false,
            has_stated_encoding: false,
            bytes: Vec::new(),
            ends: vec![0; MAX_COLUMNS],
            lines: LineCounter { line: 1, last_byte: 0 },
            failure: None,
            trailing_blanks: 0,
            blanks: 0,
            legacy_records: 0,
            doubtful_line: None,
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
    pub fn next(&mut self, most: usize) -> Result<Option<RecordBlock>, FileError> {
        let mut block = RecordBlock::default();
        while self.failure.is_none() && block.records.len() < most && block.text.len() < CHUNK_BYTES {
            let read = match self.syntax {
                Syntax::Lines { line_end, .. } => {
                    let would_wait = self.is_interactive && memchr(line_end, self.reader.buffer()).is_none();
                    if would_wait && !block.records.is_empty() {
                        break;
                    }
                    self.read_line(line_end)
                }
                Syntax::Delimited { .. } => self.read_row(),
            };
            match read {
                Ok(Some(extent)) => self.add(extent, &mut block),
                Ok(None) => break,
                Err(failure) => self.failure = Some(failure),
            }
        }
        if block.records.is_empty() { self.failure.take().map_or(Ok(None), Err) } else { Ok(Some(block)) }
    }

    /// Fails once the records so far leave the encoding of one of them in doubt.
    pub fn check_encoding(&self) -> Result<(), FileError> {
        match self.doubtful_line {
            Some(line) if self.legacy_records > 0 => Err(FileError::Usage(two_readings(line))),
            _ => Ok(()),
        }
    }

    fn add(&mut self, Extent { line, bytes, cells }: Extent, block: &mut RecordBlock) {
        let bytes = &self.bytes[..bytes];
        let ends = &mut self.ends[..cells];
        let keeps_blank = matches!(self.syntax, Syntax::Lines { keeps_blank: true, .. });
        if bytes.trim_ascii_start().is_empty() && !keeps_blank {
            self.trailing_blanks += 1;
            return;
        }
        self.blanks += std::mem::take(&mut self.trailing_blanks);
        if let Ok(text) = str::from_utf8(bytes)
            && ends.iter().all(|&end| text.is_char_boundary(end))
        {
            if !text.is_ascii() && !is_surely_utf8(text) {
                self.doubtful_line.get_or_insert(line);
            }
            return block.push(line, text, ends, false);
        }
        let cells: Vec<_> = cell_ranges(ends).map(|cell| &bytes[cell]).collect();
        let legacy = legacy_encoding(&cells.join(&b' ')).filter(|_| !self.has_stated_encoding);
        self.legacy_records += usize::from(legacy.is_some());
        let mut text = String::new();
        for (cell, end) in cells.into_iter().zip(&mut *ends) {
            text.push_str(&legacy.unwrap_or(UTF_8).decode_without_bom_handling(cell).0);
            *end = text.len();
        }
        block.push(line, &text, ends, legacy.is_none());
    }

    fn read_line(&mut self, line_end: u8) -> Result<Option<Extent>, FileError> {
        let line = self.lines.line;
        self.lines.line += 1;
        self.bytes.clear();
        let most = (MAX_ROW_BYTES + "\r\n".len()) as u64;
        if self.reader.by_ref().take(most).read_until(line_end, &mut self.bytes)? == 0 {
            return Ok(None);
        }
        let bytes = self.bytes.len() - self.bytes.iter().rev().take_while(|byte| is_line_break(byte)).count();
        if bytes > MAX_ROW_BYTES {
            return Err(FileError::too_long(line));
        }
        self.ends[0] = bytes;
        Ok(Some(Extent { line, bytes, cells: 1 }))
    }

    fn read_row(&mut self) -> Result<Option<Extent>, FileError> {
        if !self.skip_empty_lines()? {
            return Ok(None);
        }
        let mut row = Extent { line: self.lines.line, bytes: 0, cells: 0 };
        loop {
            let input = self.reader.fill_buf()?;
            // The library would let a quote that is never closed pass, if it were told that the input ends here.
            let is_at_end = input.is_empty();
            let input = if is_at_end { b"\n" } else { input };
            let (result, read, bytes, cells) =
                self.splitter.read_record(input, &mut self.bytes[row.bytes..], &mut self.ends[row.cells..]);
            row.bytes += bytes;
            row.cells += cells;
            self.lines.count(&input[..read]);
            self.reader.consume(if is_at_end { 0 } else { read });
            let is_too_long = row.bytes > MAX_ROW_BYTES;
            match result {
                ReadRecordResult::Record if !is_too_long => return Ok(Some(row)),
                ReadRecordResult::OutputEndsFull => return Err(FileError::too_wide(row.line)),
                ReadRecordResult::OutputFull if !is_too_long => {
                    self.bytes.resize(2 * self.bytes.len() + 1024, 0)
                }
                ReadRecordResult::InputEmpty if !is_too_long && !is_at_end => {}
                _ if self.bytes[..row.bytes].iter().any(is_line_break) => {
                    return Err(FileError::open_quote(row.line));
                }
                _ => return Err(FileError::too_long(row.line)),
            }
        }
    }

    /// The library would skip them too, but not say on which line the next row starts. False at the end.
    fn skip_empty_lines(&mut self) -> Result<bool, FileError> {
        loop {
            let input = self.reader.fill_buf()?;
            let breaks = input.iter().take_while(|byte| is_line_break(byte)).count();
            if breaks == 0 {
                return Ok(!input.is_empty());
            }
            self.trailing_blanks += self.lines.count(&input[..breaks]);
            self.reader.consume(breaks);
        }
    }
}

fn is_line_break(byte: &u8) -> bool {
    b"\r\n".contains(byte)
}

/// Counts lines that end in LF, CR or CRLF.
struct LineCounter {
    line: usize,
    last_byte: u8,
}

impl LineCounter {
    /// Gives how many end in `bytes`, which follow the last ones counted.
    fn count(&mut self, bytes: &[u8]) -> usize {
        let before = |at: usize| at.checked_sub(1).map_or(self.last_byte, |before| bytes[before]);
        let ended =
            memchr2_iter(b'\r', b'\n', bytes).filter(|&at| [before(at), bytes[at]] != *b"\r\n").count();
        self.line += ended;
        self.last_byte = bytes.last().copied().unwrap_or(self.last_byte);
        ended
    }
}
