//! A CSV file that is held in memory: what a `FileJob` does for a file on disk, for a caller with threads of its own.

use super::error::FileError;
use super::own_names::{CLASH_PREFIX, OwnNames};
use super::read::{DecodeBuffers, InputFormat, InputSource, ReadOptions, Reader, Signature};
use super::rows::{Row, Rows};
use super::value::Value;
use super::write::{CsvWriter, free_name};

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// Several chunks are held at once, so a wide table has fewer rows in each.
const CHUNK_CELLS: usize = 1 << 11;

pub struct Upload {
    reader: Reader,
    csv: CsvWriter,
    has_byte_order_mark: bool,
    /// The input's columns that the output has, in order.
    kept: Vec<usize>,
    /// The columns that the output adds.
    added: Vec<&'static str>,
}

impl Upload {
    /// `results` are the names of all the columns that an earlier run may have added. None is read as an address.
    /// Those that are among `added` are replaced, and the others are kept.
    pub fn open(
        bytes: bytes::Bytes,
        options: ReadOptions,
        results: Vec<&'static str>,
        added: Vec<&'static str>,
    ) -> Result<Self, FileError> {
        if Signature::of(&bytes).is_some() {
            return Err(FileError::Content("it is compressed, a workbook or Parquet; send plain CSV".into()));
        }
        let has_byte_order_mark = bytes.starts_with(BYTE_ORDER_MARK);
        let options = ReadOptions { format: Some(InputFormat::Csv), ..options };
        let reader = Reader::of_text(
            InputSource::in_memory(without_last_empty_rows(bytes)),
            &options,
            &OwnNames::of_columns(results),
        )?;
        let kept = reader.layout().map_or(Vec::new(), |layout| {
            let is_replaced = |&index: &usize| {
                added.contains(&layout.names[index].trim_start_matches(CLASH_PREFIX))
                    && layout.kept.binary_search_by_key(&index, |column| column.index).is_err()
            };
            (0..layout.names.len()).filter(|index| !is_replaced(index)).collect()
        });
        let csv = CsvWriter::new(reader.separator().unwrap_or(b','));
        Ok(Self { reader, csv, has_byte_order_mark, kept, added })
    }

    /// Those of the input's columns.
    pub fn names(&self) -> &[String] {
        self.reader.layout().map_or(&[], |layout| &layout.names)
    }

    /// Up to `most` rows at a time. Empty rows are given too, since clients pair the answer's rows with their own.
    pub fn chunks(
        &self,
        most: usize,
    ) -> Result<impl Iterator<Item = Result<Rows, FileError>> + Send, FileError> {
        let most = most.min(CHUNK_CELLS / self.names().len().max(1)).max(1);
        let mut pass = self.reader.pass()?.with_empty_rows();
        let chunks = std::iter::from_fn(move || pass.next(most).transpose());
        let mut buffers = DecodeBuffers::default();
        Ok(chunks.map(move |chunk| {
            self.reader.decode(&chunk?, &mut buffers)?;
            Ok(buffers.take_rows())
        }))
    }

    /// The start of the output, which has a byte-order mark if the input has.
    pub fn header(&self) -> Vec<u8> {
        let mut output = if self.has_byte_order_mark { BYTE_ORDER_MARK.into() } else { Vec::new() };
        let kept: Vec<_> = self.kept.iter().map(|&index| self.names()[index].clone()).collect();
        for name in kept.iter().cloned().chain(self.added.iter().map(|name| free_name(&kept, name))) {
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
        let kept = self.kept.iter().map(|&index| row.value(index));
        let extra = row.extra_columns().map(|index| row.value(index));
        kept.chain(results).chain(extra).for_each(|value| self.csv.cell(value, output));
        self.csv.end_row(output);
    }
}

/// A spreadsheet can end its export with a million rows of separators.
fn without_last_empty_rows(mut bytes: bytes::Bytes) -> bytes::Bytes {
    let last_value = bytes.iter().rposition(|byte| !b"\r\n\t ,;|".contains(byte)).unwrap_or(0);
    if let Some(line_break) = memchr::memchr2(b'\r', b'\n', &bytes[last_value..]) {
        bytes.truncate(last_value + line_break + 1);
    }
    bytes
}
