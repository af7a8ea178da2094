//! Cuts a text into records, in UTF-8: its lines, or the rows of a CSV file.
//!
//! One thread at a time does this, so it leaves all that it can to the threads that decode the records.

use std::io::{BufRead, BufReader, Read};
use std::ops::Range;

use memchr::memchr;

use super::decoding::RowDecoder;
use super::row_ends::RowEnds;
use super::source::ByteStream;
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
pub struct RecordBlock {
    text: String,
    records: Vec<StoredRecord>,
}

struct StoredRecord {
    line: usize,
    text: Range<usize>,
    is_garbled: bool,
}

#[derive(Clone, Copy)]
pub struct TextRecord<'a> {
    /// The one on which it starts.
    pub line: usize,
    /// Without its line ending.
    pub text: &'a str,
    /// Some of its bytes stand for no character.
    pub is_garbled: bool,
}

impl RecordBlock {
    pub fn of_texts(texts: &[String], first_line: usize) -> Self {
        let mut block = Self::default();
        for (line, text) in (first_line..).zip(texts) {
            block.push(line, text, false);
        }
        block
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = TextRecord<'_>> {
        self.records.iter().map(|StoredRecord { line, text, is_garbled }| TextRecord {
            line: *line,
            text: &self.text[text.clone()],
            is_garbled: *is_garbled,
        })
    }

    fn push(&mut self, line: usize, text: &str, is_garbled: bool) {
        let start = self.text.len();
        self.text.push_str(text);
        self.records.push(StoredRecord { line, text: start..self.text.len(), is_garbled });
    }
}

pub struct Records {
    reader: BufReader<ByteStream>,
    cutter: Cutter,
    /// Whether a pipe or a person must get answers before more is read.
    pub is_interactive: bool,
    /// Whether a table's empty rows are records.
    pub keeps_empty_rows: bool,
    pub decoder: RowDecoder,
    /// The last record that was read.
    bytes: Vec<u8>,
    /// The length of the last block's text, which the next one's will be close to.
    block_bytes: usize,
    /// It waits until the records before it have been given.
    failure: Option<FileError>,
    /// The blank records since the last filled one.
    trailing_blanks: usize,
    /// The blank records that were skipped between filled ones.
    pub blanks: usize,
}

/// A `Syntax`, and how far into the text it has come.
enum Cutter {
    Lines { line_end: u8, keeps_blank: bool, line: usize },
    Rows { separator: u8, ends: RowEnds },
}

impl Records {
    pub fn new(text: ByteStream, syntax: Syntax) -> Self {
        let cutter = match syntax {
            Syntax::Lines { line_end, keeps_blank } => Cutter::Lines { line_end, keeps_blank, line: 0 },
            Syntax::Delimited { separator } => Cutter::Rows { separator, ends: RowEnds::new(separator) },
        };
        Self {
            reader: BufReader::with_capacity(READ_BYTES, text),
            cutter,
            is_interactive: false,
            keeps_empty_rows: false,
            decoder: RowDecoder::default(),
            bytes: Vec::new(),
            block_bytes: 0,
            failure: None,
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
    pub fn next(&mut self, most: usize) -> Result<Option<RecordBlock>, FileError> {
        let mut block = RecordBlock::default();
        block.text.reserve(self.block_bytes * 5 / 4);
        while self.failure.is_none() && block.records.len() < most && block.text.len() < CHUNK_BYTES {
            if !block.records.is_empty() && self.would_wait() {
                break;
            }
            match self.read() {
                Ok(Some(line)) => self.add(line, &mut block),
                Ok(None) => break,
                Err(failure) => self.failure = Some(failure),
            }
        }
        self.block_bytes = block.text.len();
        if block.records.is_empty() { self.failure.take().map_or(Ok(None), Err) } else { Ok(Some(block)) }
    }

    fn would_wait(&self) -> bool {
        let Cutter::Lines { line_end, .. } = self.cutter else { return false };
        self.is_interactive && memchr(line_end, self.reader.buffer()).is_none()
    }

    /// Puts the next record in `bytes`, and gives the line on which it starts.
    fn read(&mut self) -> Result<Option<usize>, FileError> {
        self.bytes.clear();
        match &mut self.cutter {
            Cutter::Lines { line_end, line, .. } => {
                *line += 1;
                read_line(&mut self.reader, *line_end, *line, &mut self.bytes)
            }
            Cutter::Rows { ends, .. } => read_row(&mut self.reader, ends, &mut self.bytes),
        }
    }

    fn add(&mut self, line: usize, block: &mut RecordBlock) {
        let is_skipped = match self.cutter {
            Cutter::Lines { keeps_blank, .. } => !keeps_blank && is_blank(&self.bytes),
            Cutter::Rows { separator, .. } => self.bytes.split(|&byte| byte == separator).all(is_blank_cell),
        };
        if is_skipped && !self.keeps_empty_rows {
            self.trailing_blanks += 1;
            return;
        }
        self.blanks += std::mem::take(&mut self.trailing_blanks);
        let (text, is_garbled) = self.decoder.decode(&self.bytes, line);
        block.push(line, &text, is_garbled);
    }
}

fn read_line(
    reader: &mut impl BufRead,
    line_end: u8,
    line: usize,
    bytes: &mut Vec<u8>,
) -> Result<Option<usize>, FileError> {
    let most = (MAX_ROW_BYTES + "\r\n".len()) as u64;
    if reader.take(most).read_until(line_end, bytes)? == 0 {
        return Ok(None);
    }
    while bytes.pop_if(|byte| matches!(byte, b'\r' | b'\n')).is_some() {}
    if bytes.len() > MAX_ROW_BYTES { Err(FileError::too_long(line)) } else { Ok(Some(line)) }
}

fn read_row(
    reader: &mut impl BufRead,
    ends: &mut RowEnds,
    bytes: &mut Vec<u8>,
) -> Result<Option<usize>, FileError> {
    let line = ends.line;
    loop {
        let input = reader.fill_buf()?;
        if input.is_empty() && ends.is_in_quotes() {
            return Err(FileError::open_quote(line));
        }
        if input.is_empty() {
            return Ok((!bytes.is_empty()).then_some(line));
        }
        let end = ends.find(input);
        let mut piece = &input[..end.unwrap_or(input.len())];
        if bytes.is_empty() {
            // The rest of the last row's CRLF.
            piece = piece.strip_prefix(b"\n").unwrap_or(piece);
        }
        bytes.extend(piece);
        let length = end.map_or(input.len(), |end| end + 1);
        reader.consume(length);
        if bytes.len() > MAX_ROW_BYTES {
            let has_line_breaks = memchr::memchr2(b'\r', b'\n', bytes).is_some();
            return Err(if has_line_breaks {
                FileError::open_quote(line)
            } else {
                FileError::too_long(line)
            });
        }
        if end.is_some() {
            return Ok(Some(line));
        }
    }
}

fn is_blank(bytes: &[u8]) -> bool {
    bytes.trim_ascii_start().is_empty()
}

fn is_blank_cell(cell: &[u8]) -> bool {
    match cell {
        [b'"', within @ .., b'"'] => is_blank(within),
        _ => is_blank(cell),
    }
}
