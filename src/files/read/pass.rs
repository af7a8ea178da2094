//! Goes through the input once, and cuts it into chunks.

use std::ops::Range;

use super::records::{Block, Records};
use super::{Decoder, Origin, Reader};
use crate::files::error::FileError;

/// Rows that are not yet decoded.
pub struct Chunk {
    pub rows_before: usize,
    pub(super) content: Content,
}

pub(super) enum Content {
    Records(Block),
    SheetRows(Range<usize>),
}

impl Content {
    fn rows(&self) -> usize {
        match self {
            Self::Records(block) => block.iter().len(),
            Self::SheetRows(range) => range.len(),
        }
    }
}

pub struct Pass<'a> {
    reader: &'a Reader,
    records: Option<Records>,
    /// How many have been given.
    pub rows: usize,
}

impl<'a> Pass<'a> {
    pub(super) fn start(reader: &'a Reader) -> Result<Self, FileError> {
        let records = match (&reader.origin, &reader.decoder) {
            (Origin::Text(text), Decoder::Delimited(table)) => {
                Some(text.records()?.skip(table.records_before_data)?)
            }
            (Origin::Text(text), _) => Some(text.records()?),
            _ => None,
        };
        Ok(Self { reader, records, rows: 0 })
    }

    /// Up to `most` rows, and `None` at the end. From a pipe of lines, only those that have come.
    pub fn next(&mut self, most: usize) -> Result<Option<Chunk>, FileError> {
        let content = match (&self.reader.origin, &mut self.records) {
            (_, Some(records)) => records.next(most)?.map(Content::Records),
            (Origin::Workbook(_, sheet), _) => Some(Content::SheetRows(sheet.chunk(self.rows, most))),
            (Origin::Arguments(texts), _) => texts[self.rows..]
                .chunks(most)
                .next()
                .map(|texts| Content::Records(Block::of_texts(texts, self.rows + 1))),
            (Origin::Text(_), None) => None,
        };
        let rows_before = self.rows;
        self.rows += content.as_ref().map_or(0, Content::rows);
        Ok(content.filter(|_| self.rows > rows_before).map(|content| Chunk { rows_before, content }))
    }

    /// From 0 to 1, if that can be told.
    pub fn share_read(&self) -> Option<f64> {
        match self.reader.sheet() {
            Some(sheet) => Some(self.rows as f64 / sheet.rows().max(1) as f64),
            None => self.reader.source()?.share_read(),
        }
    }

    /// To call once every chunk is decoded. Gives the remarks that had to wait until then.
    pub fn finish(self) -> Result<Vec<String>, FileError> {
        match (&self.reader.decoder, self.records) {
            (Decoder::Objects(objects), _) if self.rows > 0 => {
                objects.check_wanted_keys().map(|()| Vec::new())
            }
            (Decoder::Delimited(_), Some(Records { blanks: blanks @ 1.., .. })) => {
                Ok(vec![format!("empty rows, which are left out: {blanks}")])
            }
            _ => Ok(Vec::new()),
        }
    }
}
