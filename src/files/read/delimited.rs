//! Reads CSV and TSV.

use std::io::Cursor;
use std::iter;
use std::sync::Arc;

use super::decoding::not_utf8;
use super::header::{OPENING_ROWS, SEPARATORS, TableHeader, find_header};
use super::options::ReadOptions;
use super::records::{RecordBlock, Records, Syntax};
use super::splitter::Splitter;
use super::table::table_layout;
use crate::files::error::FileError;
use crate::files::layout::Layout;
use crate::files::own_names::OwnNames;
use crate::files::rows::{Rows, ValueKind};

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
        own: &OwnNames,
    ) -> Result<(Self, Vec<String>), FileError> {
        let reading = |separator: u8| {
            let rows = first_rows(opening, separator)?;
            Ok::<_, FileError>(find_header(&rows, options).map(|header| (header, rows, separator)))
        };
        let (readings, failures): (Vec<_>, Vec<_>) =
            SEPARATORS.map(|separator| reading(separator as u8)).into_iter().partition(Result::is_ok);
        let best = readings
            .into_iter()
            .flatten()
            .flatten()
            .max_by_key(|(header, rows, _)| (is_split(header, rows), header.merit));
        // A first row that cannot be split with its own separator is one long cell with any other.
        if best.as_ref().is_none_or(|(header, rows, _)| rows[header.index].len() == 1) {
            failures.into_iter().try_for_each(|failure| failure.map(drop))?;
        }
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

    /// `None` if the input has a single column.
    pub fn separator(&self) -> Option<u8> {
        (self.separator != NO_SEPARATOR).then_some(self.separator)
    }

    pub fn splitter(&self) -> Splitter {
        Splitter::new(self.separator)
    }

    pub fn decode(
        &self,
        block: &RecordBlock,
        splitter: &mut Splitter,
        rows: &mut Rows,
    ) -> Result<(), FileError> {
        let width = self.layout.names.len();
        for record in block.iter() {
            let line = record.line;
            let row = splitter.split(record)?;
            let (text, cells) = (row.text, row.cells());
            let texts = cells.clone().map(|cell| &text[cell]);
            let extras = texts.clone().enumerate().skip(width).filter(|(_, cell)| !cell.trim().is_empty());
            let filled =
                if cells.len() > width { extras.last().map_or(width, |(index, _)| index + 1) } else { width };
            let has_line_break = memchr::memchr2(b'\n', b'\r', text.as_bytes()).is_some();
            let fault = if record.is_garbled {
                Some(not_utf8(line))
            } else if has_line_break && texts.clone().any(|cell| self.holds_whole_rows(cell, cells.len())) {
                Some(format!("a stray quote on line {line} has run the next lines into its cell"))
            } else {
                (filled > width).then(|| {
                    format!("line {line} has {filled} cells and the header {width}, so its columns may have shifted")
                })
            };
            rows.push_values(text, cells.take(filled), ValueKind::Untyped);
            rows.end_row(line, &self.layout, fault);
        }
        Ok(())
    }

    /// Whether a `cell`, in a row of so many `cells`, is really several rows that two stray quotes have joined:
    ///
    /// ```text
    /// Dupont;"Le Bourg;Caen
    /// Roux;Les Pins";Brest
    /// ```
    ///
    /// It is if there are just enough separators for a whole row on each line, or if it holds a lone quote.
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
fn is_split(header: &TableHeader, rows: &[Vec<String>]) -> bool {
    match &rows[header.index][..] {
        // `Adresses;;` is a title in a table of three columns, and not the header of a table of one.
        [only] => !only.trim_matches(' ').ends_with(SEPARATORS),
        // `4, rue Haute, Caen` is one address.
        [_, rest @ ..] => !(header.is_missing && rest.iter().all(|cell| cell.starts_with(' '))),
        [] => false,
    }
}

fn first_rows(opening: &[u8], separator: u8) -> Result<Vec<Vec<String>>, FileError> {
    let mut records = Records::new(Box::new(Cursor::new(opening.to_vec())), Syntax::Delimited { separator });
    let mut splitter = Splitter::new(separator);
    let mut next_row = || -> Result<Option<Vec<String>>, FileError> {
        let block = records.next(1)?.unwrap_or_default();
        let Some(record) = block.iter().next() else { return Ok(None) };
        let row = splitter.split(record)?;
        Ok(Some(row.cells().map(|cell| row.text[cell].to_owned()).collect()))
    };
    let first = next_row()?;
    // The opening may end within a quote. A real fault is reported when that row is read.
    let others = iter::from_fn(|| next_row().ok()?);
    Ok(first.into_iter().chain(others).take(OPENING_ROWS).collect())
}
