//! An input of any kind, opened.

use std::iter;
use std::sync::Arc;

use indexmap::IndexSet;

use super::batches::Batches;
use super::decoding::not_utf8;
use super::header::OPENING_ROWS;
use super::objects::ObjectBuffers;
use super::options::{InputFormat, ReadOptions};
use super::parquet::ParquetFile;
use super::pass::{ChunkContent, InputChunk, PassCursor, ReadPass};
use super::records::{RecordBlock, TextRecord};
use super::signature::Signature;
use super::source::InputSource;
use super::splitter::Splitter;
use super::text::{OpenedText, TextDecoder, TextInput};
use super::workbook::{Sheet, Workbook};
use crate::country::Country;
use crate::files::error::FileError;
use crate::files::layout::Layout;
use crate::files::limits::CHUNK_CELLS;
use crate::files::own_names::OwnNames;
use crate::files::rows::{Rows, ValueKind};
use crate::parser::map_in_order;

pub struct Reader {
    input: OpenInput,
    country: Option<Country>,
    /// What the user should know of how it is read.
    pub remarks: Vec<String>,
    /// About how many rows it has, if that can be told.
    pub expected_rows: Option<usize>,
}

enum OpenInput {
    Arguments(Vec<String>, Arc<Layout>),
    Text(Box<TextInput>, TextDecoder),
    Workbook(InputSource, Arc<Sheet>),
    Parquet(InputSource, ParquetFile, Batches),
}

/// What one thread reuses from chunk to chunk.
#[derive(Default)]
pub struct DecodeBuffers {
    rows: Rows,
    objects: ObjectBuffers,
    splitter: Option<Splitter>,
}

impl DecodeBuffers {
    /// Those that were last decoded.
    pub fn take_rows(&mut self) -> Rows {
        std::mem::take(&mut self.rows)
    }
}

impl Reader {
    pub fn of_arguments(addresses: &[String], country: Option<Country>, own: &OwnNames) -> Self {
        let input = OpenInput::Arguments(addresses.into(), Layout::of_lines(own).into());
        Self { input, country, remarks: Vec::new(), expected_rows: Some(addresses.len()) }
    }

    pub fn open(mut source: InputSource, options: &ReadOptions, own: &OwnNames) -> Result<Self, FileError> {
        let country = options.country;
        if let Some(workbook) = Workbook::open(&mut source)? {
            options.check_for(InputFormat::Workbook)?;
            let (sheet, remarks) = Sheet::open(workbook, options, own)?;
            let expected_rows = Some(sheet.rows());
            return Ok(Self {
                input: OpenInput::Workbook(source, sheet.into()),
                country,
                remarks,
                expected_rows,
            });
        }
        if Signature::of(&source.head) == Some(Signature::Parquet) {
            options.check_for(InputFormat::Parquet)?;
            source.make_rereadable()?;
            let file = ParquetFile::open(source.file()?)?;
            let first = file.pass().next(OPENING_ROWS)?;
            let (batches, remarks) = Batches::open(file.schema(), first.as_slice(), options, own)?;
            let expected_rows = Some(file.rows());
            return Ok(Self {
                input: OpenInput::Parquet(source, file, batches),
                country,
                remarks,
                expected_rows,
            });
        }
        Self::of_text(source, options, own)
    }

    pub fn of_text(source: InputSource, options: &ReadOptions, own: &OwnNames) -> Result<Self, FileError> {
        let OpenedText { text, decoder, remarks, expected_rows } = TextInput::open(source, options, own)?;
        Ok(Self {
            input: OpenInput::Text(text.into(), decoder),
            country: options.country,
            remarks,
            expected_rows,
        })
    }

    pub fn name(&self) -> &str {
        self.source().map_or("the arguments", |source| &source.name)
    }

    /// `None` when the addresses are arguments.
    pub fn source(&self) -> Option<&InputSource> {
        match &self.input {
            OpenInput::Arguments(..) => None,
            OpenInput::Text(text, _) => Some(&text.source),
            OpenInput::Workbook(source, _) | OpenInput::Parquet(source, ..) => Some(source),
        }
    }

    /// `None` for JSON Lines, where each row has its own.
    pub fn layout(&self) -> Option<&Layout> {
        match &self.input {
            OpenInput::Text(_, TextDecoder::Objects(_)) => None,
            OpenInput::Arguments(_, layout) | OpenInput::Text(_, TextDecoder::Lines(layout)) => Some(layout),
            OpenInput::Text(_, TextDecoder::Delimited(table)) => Some(&table.layout),
            OpenInput::Workbook(_, sheet) => Some(&sheet.layout),
            OpenInput::Parquet(.., batches) => Some(&batches.layout),
        }
    }

    pub fn sheet(&self) -> Option<&Arc<Sheet>> {
        if let OpenInput::Workbook(_, sheet) = &self.input { Some(sheet) } else { None }
    }

    /// Call it if the output takes the input's batches as they are.
    pub fn pass_batches_on(&mut self) -> Option<&Batches> {
        let OpenInput::Parquet(.., batches) = &mut self.input else { return None };
        batches.decodes_all_columns = false;
        Some(batches)
    }

    pub fn is_table(&self) -> bool {
        self.is_from_spreadsheet() || matches!(self.input, OpenInput::Parquet(..))
    }

    /// Whether it is CSV or a workbook.
    pub fn is_from_spreadsheet(&self) -> bool {
        matches!(self.input, OpenInput::Text(_, TextDecoder::Delimited(_)) | OpenInput::Workbook(..))
    }

    /// `None` unless it is a CSV file with several columns.
    pub fn separator(&self) -> Option<u8> {
        match &self.input {
            OpenInput::Text(_, TextDecoder::Delimited(table)) => table.separator(),
            _ => None,
        }
    }

    /// For JSON Lines, sets the output table's columns.
    pub fn set_columns(&mut self, keys: IndexSet<String>) {
        if let OpenInput::Text(_, TextDecoder::Objects(objects)) = &mut self.input {
            objects.set_columns(keys);
        }
    }

    /// Starts a pass over the input.
    pub fn pass(&self) -> Result<ReadPass<'_>, FileError> {
        let cursor = match &self.input {
            OpenInput::Arguments(texts, _) => PassCursor::Arguments(texts),
            OpenInput::Text(text, TextDecoder::Delimited(table)) => {
                PassCursor::Text(text.records()?.skip(table.records_before_data)?.into())
            }
            OpenInput::Text(text, _) => PassCursor::Text(text.records()?.into()),
            OpenInput::Workbook(_, sheet) => PassCursor::Sheet(sheet),
            OpenInput::Parquet(_, file, _) => PassCursor::Parquet(file.pass().into()),
        };
        Ok(ReadPass { cursor, rows: 0 })
    }

    /// From 0 to 1, if that can be told.
    pub fn share_read(&self, pass: &ReadPass) -> Option<f64> {
        match &self.input {
            OpenInput::Text(text, _) => text.source.share_read(),
            _ => Some(pass.rows as f64 / self.expected_rows?.max(1) as f64),
        }
    }

    /// To call once every chunk is decoded. Gives the remarks that had to wait until then.
    pub fn finish(&self, pass: ReadPass) -> Result<Vec<String>, FileError> {
        let (OpenInput::Text(_, decoder), PassCursor::Text(records)) = (&self.input, pass.cursor) else {
            return Ok(Vec::new());
        };
        let mut remarks = Vec::new();
        match decoder {
            TextDecoder::Objects(objects) if pass.rows > 0 => objects.check_wanted_keys()?,
            TextDecoder::Delimited(_) if records.blanks > 0 => {
                remarks.push(format!("empty rows, which are left out: {}", records.blanks));
            }
            _ => {}
        }
        remarks.extend(records.decoder.remark());
        Ok(remarks)
    }

    /// Any thread may do this.
    pub fn decode<'a>(
        &self,
        chunk: &InputChunk,
        buffers: &'a mut DecodeBuffers,
    ) -> Result<&'a Rows, FileError> {
        let DecodeBuffers { rows, objects: object_buffers, splitter } = buffers;
        rows.clear();
        rows.default_country = self.country;
        rows.rows_before = chunk.rows_before;
        match (&self.input, &chunk.content) {
            (
                OpenInput::Arguments(_, layout) | OpenInput::Text(_, TextDecoder::Lines(layout)),
                ChunkContent::Records(block),
            ) => {
                decode_lines(block, layout, rows);
            }
            (OpenInput::Text(_, TextDecoder::Objects(objects)), ChunkContent::Records(block)) => {
                objects.decode(block, object_buffers, rows);
            }
            (OpenInput::Text(_, TextDecoder::Delimited(table)), ChunkContent::Records(block)) => {
                table.decode(block, splitter.get_or_insert_with(|| table.splitter()), rows)?
            }
            (OpenInput::Workbook(_, sheet), ChunkContent::SheetRows(range)) => {
                sheet.decode(range.clone(), rows)
            }
            (OpenInput::Parquet(.., batches), ChunkContent::Batch(batch)) => {
                batches.decode(batch, chunk.rows_before, rows)?
            }
            _ => unreachable!("a chunk is decoded by the reader that gave it"),
        }
        Ok(rows)
    }

    /// A whole pass with no parser. `work` is given a chunk's rows and how many came before, on any thread.
    /// `collect` is given its results, in order.
    pub fn map_chunks<Done>(
        &self,
        threads: usize,
        work: impl Fn(&Rows, usize) -> Result<Done, FileError> + Sync,
        collect: impl FnMut(Done) -> Result<(), FileError> + Send,
    ) -> Result<(), FileError> {
        const USUAL_CHUNK_ROWS: usize = 2048;
        let chunk_rows =
            USUAL_CHUNK_ROWS.min(CHUNK_CELLS / self.layout().map_or(1, |layout| layout.names.len())).max(1);
        let mut pass = self.pass()?;
        let chunks = iter::from_fn(|| pass.next(chunk_rows).transpose());
        let work_on =
            |chunk: InputChunk| work(self.decode(&chunk, &mut DecodeBuffers::default())?, chunk.rows_before);
        map_in_order(threads, chunks, work_on, collect)?;
        self.finish(pass).map(drop)
    }
}

fn decode_lines(block: &RecordBlock, layout: &Arc<Layout>, rows: &mut Rows) {
    for TextRecord { line, text, is_garbled, .. } in block.iter() {
        rows.push_value(text, ValueKind::Text);
        rows.end_row(line, layout, is_garbled.then(|| not_utf8(line)));
    }
}
