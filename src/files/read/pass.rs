//! Goes through the input once, and cuts it into chunks.

use std::ops::Range;

use arrow_array::RecordBatch;

use super::parquet::ParquetPass;
use super::records::{Block, Records};
use super::workbook::Sheet;
use crate::files::error::FileError;

/// Rows that are not yet decoded.
pub struct Chunk {
    pub rows_before: usize,
    pub(super) content: Content,
}

impl Chunk {
    /// Its rows, if the input is Parquet.
    pub fn batch(&self) -> Option<&RecordBatch> {
        if let Content::Batch(batch) = &self.content { Some(batch) } else { None }
    }
}

pub(super) enum Content {
    Records(Block),
    SheetRows(Range<usize>),
    Batch(RecordBatch),
}

impl Content {
    fn rows(&self) -> usize {
        match self {
            Self::Records(block) => block.iter().len(),
            Self::SheetRows(range) => range.len(),
            Self::Batch(batch) => batch.num_rows(),
        }
    }
}

pub struct Pass<'a> {
    pub(super) cursor: Cursor<'a>,
    /// How many have been given.
    pub rows: usize,
}

pub(super) enum Cursor<'a> {
    Arguments(&'a [String]),
    Text(Box<Records>),
    Sheet(&'a Sheet),
    Parquet(Box<ParquetPass<'a>>),
}

impl Pass<'_> {
    /// Up to `most` rows, and `None` at the end. From a pipe of lines, only those that have come.
    pub fn next(&mut self, most: usize) -> Result<Option<Chunk>, FileError> {
        let rows_before = self.rows;
        let content = match &mut self.cursor {
            Cursor::Arguments(texts) => {
                let texts = texts[rows_before..].chunks(most).next();
                texts.map(|texts| Content::Records(Block::of_texts(texts, rows_before + 1)))
            }
            Cursor::Text(records) => {
                let block = records.next(most)?;
                records.check_encoding()?;
                block.map(Content::Records)
            }
            Cursor::Sheet(sheet) => Some(Content::SheetRows(sheet.chunk(rows_before, most))),
            Cursor::Parquet(file) => file.next(most)?.map(Content::Batch),
        };
        self.rows += content.as_ref().map_or(0, Content::rows);
        Ok(content.filter(|_| self.rows > rows_before).map(|content| Chunk { rows_before, content }))
    }
}
