//! Goes through the input once, and cuts it into chunks.

use std::ops::Range;

use arrow_array::RecordBatch;

use super::parquet::ParquetPass;
use super::records::{RecordBlock, Records};
use super::workbook::Sheet;
use crate::files::error::FileError;

/// Rows that are not yet decoded.
pub struct InputChunk {
    pub rows_before: usize,
    pub(super) content: ChunkContent,
}

impl InputChunk {
    /// Its rows, if the input is Parquet.
    pub fn batch(&self) -> Option<&RecordBatch> {
        if let ChunkContent::Batch(batch) = &self.content { Some(batch) } else { None }
    }
}

pub(super) enum ChunkContent {
    Records(RecordBlock),
    SheetRows(Range<usize>),
    Batch(RecordBatch),
}

impl ChunkContent {
    fn rows(&self) -> usize {
        match self {
            Self::Records(block) => block.iter().len(),
            Self::SheetRows(range) => range.len(),
            Self::Batch(batch) => batch.num_rows(),
        }
    }
}

pub struct ReadPass<'a> {
    pub(super) cursor: PassCursor<'a>,
    /// How many have been given.
    pub rows: usize,
}

pub(super) enum PassCursor<'a> {
    Arguments(&'a [String]),
    Text(Box<Records>),
    Sheet(&'a Sheet),
    Parquet(Box<ParquetPass<'a>>),
}

impl ReadPass<'_> {
    /// Makes it give a CSV file's empty rows too.
    pub fn with_empty_rows(mut self) -> Self {
        if let PassCursor::Text(records) = &mut self.cursor {
            records.keeps_empty_rows = true;
        }
        self
    }

    /// Up to `most` rows, and `None` at the end. From a pipe of lines, only those that have come.
    pub fn next(&mut self, most: usize) -> Result<Option<InputChunk>, FileError> {
        let rows_before = self.rows;
        let content = match &mut self.cursor {
            PassCursor::Arguments(texts) => {
                let texts = texts[rows_before..].chunks(most).next();
                texts.map(|texts| ChunkContent::Records(RecordBlock::of_texts(texts, rows_before + 1)))
            }
            PassCursor::Text(records) => {
                let block = records.next(most)?;
                records.decoder.check()?;
                block.map(ChunkContent::Records)
            }
            PassCursor::Sheet(sheet) => Some(ChunkContent::SheetRows(sheet.chunk(rows_before, most))),
            PassCursor::Parquet(file) => file.next(most)?.map(ChunkContent::Batch),
        };
        self.rows += content.as_ref().map_or(0, ChunkContent::rows);
        Ok(content.filter(|_| self.rows > rows_before).map(|content| InputChunk { rows_before, content }))
    }
}
