//! Reads a Parquet file as a stream of Arrow batches.

use std::fs::File;

use arrow_array::RecordBatch;
use arrow_schema::SchemaRef;
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReader, ParquetRecordBatchReaderBuilder,
};
use parquet::basic::ConvertedType;

use crate::files::error::FileError;
use crate::files::limits::CHUNK_BYTES;

pub struct ParquetFile {
    file: File,
    metadata: ArrowReaderMetadata,
}

impl ParquetFile {
    pub fn open(file: File) -> Result<Self, FileError> {
        let metadata = ArrowReaderMetadata::load(&file, ArrowReaderOptions::new()).map_err(unreadable)?;
        let columns = metadata.parquet_schema().columns();
        // The library reads an interval's days and drops its months.
        if let Some(column) = columns.iter().find(|column| column.converted_type() == ConvertedType::INTERVAL)
        {
            return Err(FileError::Content(format!(
                "its column {:?} is an INTERVAL, whose months would be lost; cast it to text, or leave it out",
                column.path().string()
            )));
        }
        Ok(Self { file, metadata })
    }

    pub fn schema(&self) -> SchemaRef {
        self.metadata.schema().clone()
    }

    pub fn rows(&self) -> usize {
        self.metadata.metadata().file_metadata().num_rows().try_into().unwrap_or(0)
    }

    pub fn pass(&self) -> ParquetPass<'_> {
        ParquetPass { file: self, batches: None }
    }

    /// How many of its largest rows, such as those with outlines, fill a chunk.
    fn rows_in_chunk(&self) -> usize {
        let groups = self.metadata.metadata().row_groups().iter();
        let row_bytes = groups.map(|group| group.total_byte_size() / group.num_rows().max(1)).max();
        (CHUNK_BYTES / row_bytes.unwrap_or(1).max(1) as usize).max(1)
    }
}

pub struct ParquetPass<'a> {
    file: &'a ParquetFile,
    batches: Option<ParquetRecordBatchReader>,
}

impl ParquetPass<'_> {
    /// The first call's `most` holds for the whole pass.
    pub fn next(&mut self, most: usize) -> Result<Option<RecordBatch>, FileError> {
        if self.batches.is_none() {
            let ParquetFile { file, metadata } = self.file;
            let builder =
                ParquetRecordBatchReaderBuilder::new_with_metadata(file.try_clone()?, metadata.clone());
            let builder = builder.with_batch_size(most.min(self.file.rows_in_chunk()));
            self.batches = Some(builder.build().map_err(unreadable)?);
        }
        self.batches.as_mut().and_then(Iterator::next).transpose().map_err(unreadable)
    }
}

fn unreadable(error: impl std::error::Error) -> FileError {
    FileError::Content(format!("it is not a readable Parquet file with snappy, zstd or gzip: {error}"))
}
