//! Reads CSV and TSV.

use std::io::{Cursor, Read};

use csv::{ByteRecord, Reader, ReaderBuilder};

use super::cell::Cell;
use super::columns::SEPARATORS;
use super::decoding::{Bytes, not_utf8};
use super::error::InputError;
use super::header::{Header, OPENING_ROWS, find_header};
use super::layout::Layout;
use super::row::Row;

/// For a table of one column, whose commas are all text.
const NO_SEPARATOR: u8 = 0x1f;
/// A last line of our own. If it turns up inside a cell, a quote was never closed.
const END: &[u8] = b"\x1eend of input\x1e";

pub struct Delimited {
    reader: Reader<Bytes>,
    /// With a carriage return, the reader ends a record before it has counted the line.
    has_carriage_returns: bool,
    pub layout: Layout,
}

impl Delimited {
    pub fn open(mut text: Bytes, wanted: &[String]) -> Result<Self, InputError> {
        let mut opening = Vec::new();
        text.by_ref().take(256 << 10).read_to_end(&mut opening)?;
        let readings = SEPARATORS.map(|separator| separator as u8).into_iter().filter_map(|separator| {
            let rows = first_rows(&opening, separator);
            Some((find_header(&rows, wanted)?, rows, separator))
        });
        // `Adresses;;` is a title in a table of three columns, and not the header of a table of one.
        let is_split =
            |header: &[String]| header.len() > 1 || !header.concat().trim_matches(' ').ends_with(SEPARATORS);
        let best = readings.max_by_key(|(header, rows, _)| (is_split(&rows[header.index]), header.merit));
        let (Header { index, .. }, mut rows, separator) =
            best.ok_or(InputError::Content("it is empty, with not even a header".into()))?;
        let (splitter, separator) =
            if rows[index].len() > 1 { (separator, separator) } else { (NO_SEPARATOR, b';') };
        let mut layout = Layout::new(rows.swap_remove(index), wanted, separator)?;
        layout.note_rows_above(&rows[..index]);

        let has_carriage_returns = opening.iter().find(|byte| b"\r\n".contains(byte)) == Some(&b'\r');
        let end = Cursor::new([if has_carriage_returns { b"\r" } else { b"\n" }, END].concat());
        let reader = reader(Box::new(Cursor::new(opening).chain(text).chain(end)) as Bytes, splitter);
        let mut table = Self { reader, has_carriage_returns, layout };
        for _ in 0..=index {
            table.read(&mut ByteRecord::new())?;
        }
        Ok(table)
    }

    /// Empty only at the end.
    pub fn next(&mut self, most: usize) -> Result<Vec<Row>, InputError> {
        let (mut rows, mut record) = (Vec::new(), ByteRecord::new());
        while rows.len() < most
            && let Some(line) = self.read(&mut record)?
        {
            let cells = record.iter().map(|cell| Cell::Untyped(String::from_utf8_lossy(cell).into_owned()));
            let Some(mut row) = self.layout.row(line, cells.collect()) else { continue };
            if record.iter().any(|cell| str::from_utf8(cell).is_err()) {
                row.fault = Some(not_utf8(line));
            } else if record.iter().any(|cell| self.holds_whole_rows(cell)) {
                row.fault =
                    Some(format!("a stray quote on line {line} has run the next lines into its cell"));
            }
            rows.push(row);
        }
        Ok(rows)
    }

    /// Gives the line on which the record starts, or `None` at the end.
    fn read(&mut self, record: &mut ByteRecord) -> Result<Option<usize>, InputError> {
        if !self.reader.read_byte_record(record)? || record.as_slice() == END {
            return Ok(None);
        }
        // The record's own position is from before any blank lines, so this counts back from its end.
        let (end, is_unclosed) = (self.reader.position(), record.as_slice().ends_with(END));
        let own_lines =
            line_feeds(record.as_slice()) + usize::from(!self.has_carriage_returns && !is_unclosed);
        let line = (end.line() as usize).saturating_sub(own_lines).max(end.record() as usize);
        if is_unclosed {
            return Err(InputError::Content(format!("a quote is opened on line {line}, and never closed")));
        }
        Ok(Some(line))
    }

    /// Between two stray quotes lie line breaks, and a row's worth of separators for each, or else a quote left over.
    fn holds_whole_rows(&self, cell: &[u8]) -> bool {
        let count = |wanted: u8| cell.iter().filter(|&&byte| byte == wanted).count();
        let (breaks, separator) = (count(b'\n').max(count(b'\r')), self.layout.separator);
        let in_prose = || cell.windows(2).filter(|&pair| pair == b", " && separator == b',').count();
        let expected = breaks * (self.layout.columns.len() - 1);
        breaks > 0 && (count(b'"') % 2 == 1 || (expected > 1 && count(separator) - in_prose() == expected))
    }
}

fn line_feeds(bytes: &[u8]) -> usize {
    bytes.iter().filter(|&&byte| byte == b'\n').count()
}

fn reader<Text: Read>(text: Text, separator: u8) -> Reader<Text> {
    ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(text)
}

fn first_rows(opening: &[u8], separator: u8) -> Vec<Vec<String>> {
    let records = reader(opening, separator).into_byte_records().map_while(Result::ok).take(OPENING_ROWS);
    records
        .map(|record| record.iter().map(|cell| String::from_utf8_lossy(cell).into_owned()).collect())
        .collect()
}
