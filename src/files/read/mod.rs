//! Tells what kind of input a source is, cuts it into chunks, and decodes those into rows.

mod decoding;
mod delimited;
mod objects;
mod options;
mod pass;
mod records;
mod source;
mod text;
mod unsupported;
mod workbook;

use std::iter;
use std::sync::Arc;

use indexmap::IndexSet;

use self::decoding::not_utf8;
use self::delimited::{Delimited, Splitter};
use self::objects::{ObjectBuffers, Objects};
pub use self::options::{InputFormat, ReadOptions};
pub use self::pass::Chunk;
use self::pass::{Content, Pass};
use self::records::Block;
pub use self::source::Source;
use self::text::{OpenedText, Text};
use self::workbook::Features;
pub use self::workbook::{NumberFormat, Sheet};
use super::columns::OwnNames;
use super::error::FileError;
use super::layout::Layout;
use super::limits::CHUNK_CELLS;
use super::rows::{Kind, Rows};
use crate::country::Country;
use crate::parser::map_in_order;

pub struct Reader {
    origin: Origin,
    decoder: Decoder,
    country: Option<Country>,
    /// What the user should know of how it is read.
    pub remarks: Vec<String>,
    /// About how many rows it has, if that can be told.
    pub expected_rows: Option<usize>,
}

enum Origin {
    Arguments(Vec<String>),
    Text(Box<Text>),
    Workbook(Source, Arc<Sheet>),
}

enum Decoder {
    Lines(Arc<Layout>),
    Objects(Objects),
    Delimited(Delimited),
    Sheet(Arc<Sheet>),
}

/// What one thread reuses from chunk to chunk.
#[derive(Default)]
pub struct DecodeBuffers {
    rows: Rows,
    splitter: Option<Splitter>,
    objects: ObjectBuffers,
}

impl Reader {
    pub fn of_arguments(addresses: &[String], country: Option<Country>, own: OwnNames) -> Self {
        Self {
            origin: Origin::Arguments(addresses.into()),
            decoder: Decoder::Lines(Layout::of_lines(own).into()),
            country,
            remarks: Vec::new(),
            expected_rows: Some(addresses.len()),
        }
    }

    pub fn open(mut source: Source, options: &ReadOptions, own: OwnNames) -> Result<Self, FileError> {
        if source.head.starts_with(b"PK\x03\x04") {
            source.make_rereadable()?;
            if let Some(features) = Features::of(source.file()?)? {
                return Self::of_workbook(source, features, options, own);
            }
        }
        let OpenedText { text, decoder, remarks, expected_rows } = Text::open(source, options, own)?;
        Ok(Self {
            origin: Origin::Text(text.into()),
            decoder,
            country: options.country,
            remarks,
            expected_rows,
        })
    }

    fn of_workbook(
        source: Source,
        features: Features,
        options: &ReadOptions,
        own: OwnNames,
    ) -> Result<Self, FileError> {
        if options.format.is_some_and(|format| format != InputFormat::Xlsx) {
            return Err(FileError::Usage("it is an xlsx workbook, whatever --input-format says".into()));
        }
        options.check_for(InputFormat::Xlsx)?;
        let (sheet, remarks) = Sheet::open(source.file()?, features, options, own)?;
        let sheet = Arc::new(sheet);
        let expected_rows = Some(sheet.rows());
        Ok(Self {
            origin: Origin::Workbook(source, Arc::clone(&sheet)),
            decoder: Decoder::Sheet(sheet),
            country: options.country,
            remarks,
            expected_rows,
        })
    }

    pub fn name(&self) -> &str {
        self.source().map_or("the arguments", |source| &source.name)
    }

    /// `None` when the addresses are arguments.
    pub fn source(&self) -> Option<&Source> {
        match &self.origin {
            Origin::Arguments(_) => None,
            Origin::Text(text) => Some(&text.source),
            Origin::Workbook(source, _) => Some(source),
        }
    }

    /// `None` for JSON Lines, where each row has its own.
    pub fn layout(&self) -> Option<&Layout> {
        match &self.decoder {
            Decoder::Objects(_) => None,
            Decoder::Lines(layout) | Decoder::Delimited(Delimited { layout, .. }) => Some(layout),
            Decoder::Sheet(sheet) => Some(&sheet.layout),
        }
    }

    pub fn sheet(&self) -> Option<&Arc<Sheet>> {
        if let Decoder::Sheet(sheet) = &self.decoder { Some(sheet) } else { None }
    }

    pub fn is_table(&self) -> bool {
        matches!(self.decoder, Decoder::Delimited(_) | Decoder::Sheet(_))
    }

    /// The one that suits a CSV file made from this.
    pub fn separator(&self) -> u8 {
        match &self.decoder {
            Decoder::Delimited(table) => table.output_separator(),
            Decoder::Sheet(_) => b';',
            Decoder::Lines(_) | Decoder::Objects(_) => b',',
        }
    }

    /// For JSON Lines, sets the output table's columns.
    pub fn set_columns(&mut self, keys: IndexSet<String>) {
        if let Decoder::Objects(objects) = &mut self.decoder {
            objects.set_columns(keys);
        }
    }

    /// Starts a pass over the input.
    pub fn pass(&self) -> Result<Pass<'_>, FileError> {
        Pass::start(self)
    }

    /// Any thread may do this.
    pub fn decode<'a>(&self, chunk: &Chunk, buffers: &'a mut DecodeBuffers) -> Result<&'a Rows, FileError> {
        let DecodeBuffers { rows, splitter, objects: object_buffers } = buffers;
        rows.clear();
        rows.default_country = self.country;
        match (&self.decoder, &chunk.content) {
            (Decoder::Lines(layout), Content::Records(block)) => decode_lines(block, layout, rows),
            (Decoder::Objects(objects), Content::Records(block)) => {
                objects.decode(block, object_buffers, rows)
            }
            (Decoder::Delimited(table), Content::Records(block)) => table.decode(block, splitter, rows)?,
            (Decoder::Sheet(sheet), Content::SheetRows(range)) => sheet.decode(range.clone(), rows),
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
            USUAL_CHUNK_ROWS.min(CHUNK_CELLS / self.layout().map_or(1, |layout| layout.names.len()));
        let mut pass = self.pass()?;
        let chunks = iter::from_fn(|| pass.next(chunk_rows).transpose());
        let work_on =
            |chunk: Chunk| work(self.decode(&chunk, &mut DecodeBuffers::default())?, chunk.rows_before);
        map_in_order(threads, chunks, work_on, collect)?;
        pass.finish().map(drop)
    }
}

fn decode_lines(block: &Block, layout: &Arc<Layout>, rows: &mut Rows) {
    for (line, record) in block.iter() {
        let text = str::from_utf8(record);
        match text {
            Ok(text) => rows.push_value(text, Kind::Text),
            Err(_) => rows.push_value(&String::from_utf8_lossy(record), Kind::Text),
        }
        rows.end_row(line, layout, text.is_err().then(|| not_utf8(line)));
    }
}
