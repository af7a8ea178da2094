//! Splits a row of a CSV file into its cells.

use std::io;
use std::ops::Range;

use csv_core::{ReadRecordResult, ReaderBuilder};

use super::records::TextRecord;
use crate::files::error::FileError;
use crate::files::limits::MAX_COLUMNS;
use crate::files::value::is_formula;

/// It takes longer to make than to use, so a thread keeps its own.
pub struct Splitter {
    reader: Box<csv_core::Reader>,
    bytes: Vec<u8>,
    ends: Vec<usize>,
}

#[derive(Clone, Copy)]
pub struct SplitRow<'a> {
    /// Its cells end to end, without their quotes.
    pub text: &'a str,
    ends: &'a [usize],
}

impl Splitter {
    pub fn new(separator: u8) -> Self {
        Self {
            reader: ReaderBuilder::new().delimiter(separator).build().into(),
            bytes: Vec::new(),
            ends: Vec::new(),
        }
    }

    pub fn split(&mut self, record: TextRecord) -> Result<SplitRow<'_>, FileError> {
        let room = record.text.len() + 1;
        if self.bytes.len() < room {
            self.bytes.resize(room, 0);
            self.ends.resize(room.min(MAX_COLUMNS), 0);
        }
        self.reader.reset();
        let (mut bytes, mut cells) = (0, 0);
        // Without the first line break, the library would drop a byte-order mark from the row's start.
        for input in ["\n", record.text, "\n"] {
            let (result, _, more_bytes, more_cells) =
                self.reader.read_record(input.as_bytes(), &mut self.bytes[bytes..], &mut self.ends[cells..]);
            if result == ReadRecordResult::OutputEndsFull {
                return Err(FileError::too_wide(record.line));
            }
            bytes += more_bytes;
            cells += more_cells;
        }
        let text = str::from_utf8(&self.bytes[..bytes]).map_err(io::Error::other)?;
        Ok(SplitRow { text, ends: &self.ends[..cells] })
    }
}

impl SplitRow<'_> {
    /// Where each lies in `text`, without the apostrophe that keeps a spreadsheet from running it as a formula.
    pub fn cells(self) -> impl ExactSizeIterator<Item = Range<usize>> + Clone {
        (0..self.ends.len()).map(move |index| {
            let start = if index == 0 { 0 } else { self.ends[index - 1] };
            let end = self.ends[index];
            let is_guarded = self.text[start..end].strip_prefix('\'').is_some_and(is_formula);
            start + usize::from(is_guarded)..end
        })
    }
}
