//! Reads CSV and TSV.

use std::borrow::Cow;
use std::io::Cursor;
use std::ops::Range;
use std::sync::Arc;

use csv_core::{ReadRecordResult, ReaderBuilder};

use super::ReadOptions;
use super::decoding::not_utf8;
use super::records::{Block, Records, Syntax};
use crate::files::columns::{Header, OPENING_ROWS, OwnNames, SEPARATORS, find_header, table_layout};
use crate::files::error::FileError;
use crate::files::layout::Layout;
use crate::files::limits::MAX_COLUMNS;
use crate::files::rows::{Kind, Rows};

/// For a table of one column, whose commas are all text.
const NO_SEPARATOR: u8 = 0x1f;

pub struct Delimited {
    pub layout: Arc<Layout>,
    separator: u8,
    /// The titles and the header.
    pub records_before_data: usize,
}

impl Delimited {
    /// Finds the separator and the header in the text's `opening`.
    pub fn open(
        opening: &[u8],
        options: &ReadOptions,
        own: OwnNames,
    ) -> Result<(Self, Vec<String>), FileError> {
        let reading = |separator: u8| {
            let rows = first_rows(opening, separator)?;
            Ok::<_, FileError>(find_header(&rows, options).map(|header| (header, rows, separator)))
        };
        let readings = SEPARATORS
            .map(|separator| reading(separator as u8))
            .into_iter()
            .collect::<Result<Vec<_>, _>>()?;
        let best = readings
            .into_iter()
            .flatten()
            .max_by_key(|(header, rows, _)| (is_split(header, rows), header.merit));
        let (header, rows, separator) = match best {
            Some((header, rows, _)) if rows[header.index].len() == 1 => reading(NO_SEPARATOR)?,
            best => best,
        }
        .ok_or(FileError::Content("it is empty, with not even a header".into()))?;

        let mut header_cells = rows[header.index].clone();
        if header.is_missing {
            header_cells.resize(rows.iter().map(Vec::len).max().unwrap_or(1), String::new());
        }
        let (layout, remarks) = table_layout(&rows, &header, header_cells, options, own)?;
        Ok((Self { layout: layout.into(), separator, records_before_data: header.first_data_row() }, remarks))
    }

    pub fn syntax(&self) -> Syntax {
        Syntax::Delimited { separator: self.separator }
    }

    /// The input's, or the usual one if it has a single column.
    pub fn output_separator(&self) -> u8 {
        if self.separator == NO_SEPARATOR { b';' } else { self.separator }
    }

    pub fn decode(
        &self,
        block: &Block,
        splitter: &mut Option<Splitter>,
        rows: &mut Rows,
    ) -> Result<(), FileError> {
        let splitter = splitter.get_or_insert_with(|| Splitter::new(self.separator));
        let width = self.layout.names.len();
        for (line, record) in block.iter() {
            let record =
                str::from_utf8(record).map_or_else(|_| String::from_utf8_lossy(record), Cow::Borrowed);
            let (text, cells) = splitter.split(&record).ok_or_else(|| FileError::too_wide(line))?;
            let texts = cells.clone().map(|cell| &text[cell]);
            let extras = texts.clone().enumerate().skip(width).filter(|(_, cell)| !cell.trim().is_empty());
            let filled =
                if cells.len() > width { extras.last().map_or(width, |(index, _)| index + 1) } else { width };
            let has_line_break = memchr::memchr2(b'\n', b'\r', text.as_bytes()).is_some();
            let fault = if matches!(record, Cow::Owned(_)) {
                Some(not_utf8(line))
            } else if has_line_break && texts.clone().any(|cell| self.holds_whole_rows(cell, cells.len())) {
                Some(format!("a stray quote on line {line} has run the next lines into its cell"))
            } else {
                (filled > width).then(|| {
                    format!("line {line} has {filled} cells and the header {width}, so its columns may have shifted")
                })
            };
            rows.push_values(text, cells.take(filled), Kind::Untyped);
            rows.end_row(line, &self.layout, fault);
        }
        Ok(())
    }

    /// Whether a `cell`, in a row of so many `cells`, is what lies between two stray quotes. Its separators and the
    /// row's then make a whole row for each line, or else a quote is left over.
    fn holds_whole_rows(&self, cell: &str, cells: usize) -> bool {
        let count = |wanted: u8| memchr::memchr_iter(wanted, cell.as_bytes()).count();
        let lines = 1 + count(b'\n').max(count(b'\r'));
        let in_prose = if self.separator == b',' { cell.matches(", ").count() } else { 0 };
        let separators = count(self.separator) - in_prose;
        let fills_rows = separators > 1 && separators + cells - 1 == lines * (self.layout.names.len() - 1);
        lines > 1 && (fills_rows || count(b'"') % 2 == 1)
    }
}

/// Whether this reading's cells are real ones.
fn is_split(header: &Header, rows: &[Vec<String>]) -> bool {
    match &rows[header.index][..] {
        // `Adresses;;` is a title in a table of three columns, and not the header of a table of one.
        [only] => !only.trim_matches(' ').ends_with(SEPARATORS),
        // `4, rue Haute, Caen` is one address.
        [_, rest @ ..] => !(header.is_missing && rest.iter().all(|cell| cell.starts_with(' '))),
        [] => false,
    }
}

fn first_rows(opening: &[u8], separator: u8) -> Result<Vec<Vec<String>>, FileError> {
    let mut records =
        Records::new(Box::new(Cursor::new(opening.to_vec())), Syntax::Delimited { separator }, false);
    let mut splitter = Splitter::new(separator);
    let mut rows = Vec::new();
    // The opening may end within a quote. A real fault is reported when that row is read.
    while rows.len() < OPENING_ROWS
        && let Ok(Some(block)) = records.next(OPENING_ROWS - rows.len())
    {
        for (line, record) in block.iter() {
            match splitter.split(&String::from_utf8_lossy(record)) {
                Some((text, cells)) => rows.push(cells.map(|cell| text[cell].to_owned()).collect()),
                None if rows.is_empty() => return Err(FileError::too_wide(line)),
                None => return Ok(rows),
            }
        }
    }
    Ok(rows)
}

/// Splits records into cells, in buffers that it reuses.
pub struct Splitter {
    reader: csv_core::Reader,
    text: Vec<u8>,
    /// Starts with 0, so that each cell lies between two of them.
    ends: Vec<usize>,
}

impl Splitter {
    fn new(separator: u8) -> Self {
        let mut reader = ReaderBuilder::new().delimiter(separator).build();
        // It drops a byte-order mark from the first thing that it reads, which must not be a thread's first row.
        reader.read_record(b"\n", &mut [0], &mut [0]);
        Self { reader, text: Vec::new(), ends: vec![0; MAX_COLUMNS + 1] }
    }

    /// The cells' text without their quotes, and the range of each. `None` if there are too many.
    fn split(
        &mut self,
        record: &str,
    ) -> Option<(&str, impl ExactSizeIterator<Item = Range<usize>> + Clone + use<'_>)> {
        self.text.resize(self.text.len().max(record.len() + 1), 0);
        let (_, read, length, count) =
            self.reader.read_record(record.as_bytes(), &mut self.text, &mut self.ends[1..]);
        let (result, ..) =
            self.reader.read_record(b"\n", &mut self.text[length..], &mut self.ends[1 + count..]);
        if read < record.len() || result != ReadRecordResult::Record {
            self.reader.reset();
            return None;
        }
        let text = str::from_utf8(&self.text[..length]).ok()?;
        Some((text, self.ends[..count + 2].windows(2).map(|ends| ends[0]..ends[1])))
    }
}
