//! Reads CSV and TSV.

use std::io::{Cursor, Read};

use csv::{ByteRecord, Reader, ReaderBuilder};

use super::cell::Cell;
use super::columns::{self, OPENING_ROWS};
use super::decoding::{Bytes, not_utf8};
use super::error::InputError;
use super::row::{Layout, Row};

/// Of two that read a header equally well, the later wins.
const SEPARATORS: [u8; 4] = *b"|,\t;";
/// For a table of one column, whose commas are all text.
const NO_SEPARATOR: u8 = 0x1f;
/// A last line of our own. If it turns up inside a cell, a quote was never closed.
const END: &[u8] = b"\n\x1e";

pub struct Delimited {
    reader: Reader<Bytes>,
    pub layout: Layout,
}

impl Delimited {
    pub fn open(mut text: Bytes, wanted: &[String]) -> Result<Self, InputError> {
        let mut opening = Vec::new();
        text.by_ref().take(256 << 10).read_to_end(&mut opening)?;
        let readings = SEPARATORS.into_iter().filter_map(|separator| {
            let rows = first_rows(&opening, separator);
            let (at, merit) = columns::find_header(&rows, wanted)?;
            Some((merit, separator, rows[at].len() > 1))
        });
        let best = readings.max_by(|a, b| a.0.cmp(&b.0)).map(|(_, separator, is_used)| (separator, is_used));
        let (separator, is_used) =
            best.ok_or(InputError::Content("it is empty, with not even a header".into()))?;
        let splitter = if is_used { separator } else { NO_SEPARATOR };

        let mut rows = first_rows(&opening, splitter);
        let above = columns::find_header(&rows, wanted).map_or(0, |(at, _)| at);
        let mut layout = columns::layout(rows.swap_remove(above), wanted, separator)?;
        layout.note_rows_above(&rows[..above]);
        let mut reader = reader(Box::new(Cursor::new(opening).chain(text).chain(END)) as Bytes, splitter);
        for _ in 0..=above {
            read(&mut reader, &mut ByteRecord::new())?;
        }
        Ok(Self { reader, layout })
    }

    /// None only at the end.
    pub fn next(&mut self, most: usize) -> Result<Vec<Row>, InputError> {
        let (mut rows, mut record) = (Vec::new(), ByteRecord::new());
        while rows.len() < most
            && let Some(line) = read(&mut self.reader, &mut record)?
        {
            let cells = record.iter().map(|cell| Cell::Untyped(String::from_utf8_lossy(cell).into_owned()));
            let Some(mut row) = self.layout.row(line, cells.collect()) else { continue };
            if str::from_utf8(record.as_slice()).is_err() {
                row.fault = Some(not_utf8(line));
            }
            rows.push(row);
        }
        Ok(rows)
    }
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

/// Gives the line on which the record starts, or `None` at the end.
fn read(reader: &mut Reader<Bytes>, record: &mut ByteRecord) -> Result<Option<usize>, InputError> {
    if !reader.read_byte_record(record)? || record.as_slice() == &END[1..] {
        return Ok(None);
    }
    // The reader stops after a line feed, or just before it if a carriage return came first.
    let breaks = record.as_slice().iter().filter(|&&byte| byte == b'\n').count() as u64;
    let end = reader.position();
    let line =
        record.position().map_or(0, |start| (start.record() + 1).max(end.line().saturating_sub(breaks + 1)));
    if record.as_slice().ends_with(END) {
        let line = end.line() - breaks;
        return Err(InputError::Content(format!("a quote is opened on line {line}, and never closed")));
    }
    Ok(Some(line as usize))
}
