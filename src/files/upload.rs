//! A CSV file that is held in memory: what a `FileJob` does for a file on disk, for a caller with threads of its own.

use super::error::FileError;
use super::own_names::OwnNames;
use super::read::{DecodeBuffers, InputFormat, InputSource, ReadOptions, Reader};
use super::rows::{Row, Rows};
use super::value::Value;
use super::write::{CsvWriter, free_name};

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// How gzip, xlsx, xls and Parquet start.
const OTHER_FORMATS: [&[u8]; 4] = [b"\x1f\x8b", b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1\x15"];
/// Several chunks are held at once, so a wide table has fewer rows in each.
const CHUNK_CELLS: usize = 1 << 11;

pub struct Upload {
    reader: Reader,
    csv: CsvWriter,
    has_byte_order_mark: bool,
}

impl Upload {
    /// `results` are the names of all the columns that may be added. Those of an earlier run are dropped.
    pub fn open(
        bytes: bytes::Bytes,
        options: ReadOptions,
        results: Vec<&'static str>,
    ) -> Result<Self, FileError> {
        if OTHER_FORMATS.iter().any(|start| bytes.starts_with(start)) {
            return Err(FileError::Content("it is compressed, a workbook or Parquet; send plain CSV".into()));
        }
        let has_byte_order_mark = bytes.starts_with(BYTE_ORDER_MARK);
        let options = ReadOptions { format: Some(InputFormat::Csv), ..options };
        let reader =
            Reader::of_text(InputSource::in_memory(bytes), &options, &OwnNames::of_columns(results))?;
        Ok(Self { csv: CsvWriter::new(reader.separator().unwrap_or(b',')), reader, has_byte_order_mark })
    }

    /// Those of the input's columns.
    pub fn names(&self) -> &[String] {
        self.reader.layout().map_or(&[], |layout| &layout.names)
    }

    /// Up to `most` rows at a time.
    pub fn chunks(
        &self,
        most: usize,
    ) -> Result<impl Iterator<Item = Result<Rows, FileError>> + Send, FileError> {
        let most = most.min(CHUNK_CELLS / self.names().len().max(1)).max(1);
        let mut pass = self.reader.pass()?;
        let chunks = std::iter::from_fn(move || pass.next(most).transpose());
        let mut buffers = DecodeBuffers::default();
        Ok(chunks.map(move |chunk| {
            self.reader.decode(&chunk?, &mut buffers)?;
            Ok(buffers.take_rows())
        }))
    }

    /// The start of the output, which has a byte-order mark if the input has.
    pub fn header<'a>(&self, results: impl Iterator<Item = &'a str>) -> Vec<u8> {
        let mut output = if self.has_byte_order_mark { BYTE_ORDER_MARK.into() } else { Vec::new() };
        let kept = self.reader.layout().map(|layout| layout.kept_names()).unwrap_or_default();
        for name in kept.iter().cloned().chain(results.map(|name| free_name(&kept, name))) {
            self.csv.cell(name.as_str().into(), &mut output);
        }
        self.csv.end_row(&mut output);
        output
    }

    /// Cells past the input's header go after `results`, which thus stay under their names.
    pub fn write_row<'a>(
        &self,
        row: Row<'a>,
        results: impl Iterator<Item = Value<'a>>,
        output: &mut Vec<u8>,
    ) {
        let kept = row.layout().kept.iter().map(|column| row.value(column.index));
        let extra = row.extra_columns().map(|index| row.value(index));
        kept.chain(results).chain(extra).for_each(|value| self.csv.cell(value, output));
        self.csv.end_row(output);
    }
}
