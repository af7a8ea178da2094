//! Tells what kind of input a source is, cuts it into chunks, and decodes those into rows.

mod decoding;
mod delimited;
mod objects;
mod records;
mod source;
mod unsupported;
mod workbook;

use std::io::{BufRead, BufReader, Cursor, Read};
use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use encoding_rs::Encoding;
use indexmap::IndexSet;

use self::decoding::{Bytes, decoded, not_utf8};
use self::delimited::{Delimited, Splitter};
use self::objects::{ObjectBuffers, Objects};
use self::records::{Block, Records, Syntax};
pub use self::source::Source;
use self::unsupported::{refuse_binary, refuse_other_text};
use self::workbook::Features;
pub use self::workbook::{NumberFormat, Sheet};
use super::answer::NoAnswer;
use super::columns::{OwnNames, is_header_line};
use super::error::FileError;
use super::layout::Layout;
use super::limits::MAX_ROW_BYTES;
use super::rows::{Kind, Row, Rows};

/// How much of a file is looked at past its first line, to tell its kind and its length in rows.
const FILE_OPENING_BYTES: u64 = 8 << 10;
/// How much of a CSV file is looked at for its header.
const TABLE_OPENING_BYTES: u64 = 256 << 10;

#[derive(Clone, Copy, PartialEq)]
pub enum InputFormat {
    Lines,
    Jsonl,
    Csv,
    Xlsx,
}

/// What the user says of the input. Whatever is left out is detected.
#[derive(Default)]
pub struct ReadOptions {
    /// Those that hold the address, by name or by number from 1.
    pub columns: Vec<String>,
    pub no_header: bool,
    pub sheet: Option<String>,
    pub encoding: Option<&'static Encoding>,
    pub format: Option<InputFormat>,
}

impl ReadOptions {
    /// A flag that would do nothing is a mistake, about the flag or about the file.
    fn check_for(&self, format: InputFormat) -> Result<(), FileError> {
        let is_table = matches!(format, InputFormat::Csv | InputFormat::Xlsx);
        let problem = match format {
            InputFormat::Xlsx if self.encoding.is_some() => "--encoding has no effect on a workbook",
            InputFormat::Lines if !self.columns.is_empty() => "--column has no effect on lines of text",
            _ if format != InputFormat::Xlsx && self.sheet.is_some() => {
                "--sheet has no effect, as it is not a workbook"
            }
            _ if !is_table && self.no_header => "--no-header has no effect, as it is not a table",
            _ => return Ok(()),
        };
        Err(FileError::Usage(problem.into()))
    }
}

pub struct Reader {
    origin: Origin,
    decoder: Decoder,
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

struct Text {
    source: Source,
    encoding: Option<&'static Encoding>,
    syntax: Syntax,
    /// The text as it was opened, for the first pass, since a pipe cannot be opened again.
    unread: Mutex<Option<Bytes>>,
}

enum Decoder {
    Lines(Arc<Layout>),
    Objects(Objects),
    Delimited(Delimited),
    Sheet(Arc<Sheet>),
}

/// Rows that are not yet decoded.
pub enum Chunk {
    Records(Block),
    SheetRows(Range<usize>),
}

impl Chunk {
    pub fn rows(&self) -> usize {
        match self {
            Self::Records(block) => block.iter().len(),
            Self::SheetRows(range) => range.len(),
        }
    }
}

/// What one thread reuses from chunk to chunk.
#[derive(Default)]
pub struct DecodeBuffers {
    rows: Rows,
    splitter: Option<Splitter>,
    objects: ObjectBuffers,
}

impl Reader {
    pub fn of_arguments(addresses: &[String], own: OwnNames) -> Self {
        Self {
            origin: Origin::Arguments(addresses.into()),
            decoder: Decoder::Lines(Layout::of_lines(own).into()),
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
        refuse_binary(&source.head)?;
        let (mut opening, mut text) = first_line(decoded(source.bytes()?, options.encoding))?;
        if source.size().is_some() {
            text.by_ref().take(FILE_OPENING_BYTES).read_to_end(&mut opening)?;
        }
        refuse_binary(&opening)?;
        refuse_other_text(&opening)?;
        let start = String::from_utf8_lossy(opening.trim_ascii_start());
        let first_line = start.split(['\r', '\n']).next().unwrap_or_default().to_owned();
        let format = options.format.unwrap_or_else(|| text_format(&source.extension, &first_line, options));
        options.check_for(format)?;

        // Excel for Mac ends lines with a carriage return alone.
        let line_end = if opening.contains(&b'\r') && !opening.contains(&b'\n') { b'\r' } else { b'\n' };
        let (decoder, syntax, remarks) = match format {
            InputFormat::Xlsx => {
                return Err(FileError::Workbook("it is text; give it a name in .csv".into()));
            }
            InputFormat::Jsonl if first_line.starts_with('[') => {
                return Err(FileError::Content("it is a JSON array; write one object on each line".into()));
            }
            InputFormat::Jsonl => {
                let objects = Objects::new(&options.columns, own);
                let remarks = objects.remark(&first_line).into_iter().collect();
                (Decoder::Objects(objects), Syntax::Lines { line_end, keeps_blank: false }, remarks)
            }
            InputFormat::Csv => {
                text.by_ref().take(TABLE_OPENING_BYTES).read_to_end(&mut opening)?;
                let (table, remarks) = Delimited::open(&opening, options, own)?;
                let syntax = table.syntax();
                (Decoder::Delimited(table), syntax, remarks)
            }
            InputFormat::Lines => {
                let remarks = remark_on_lines(&opening).into_iter().collect();
                (
                    Decoder::Lines(Layout::of_lines(own).into()),
                    Syntax::Lines { line_end, keeps_blank: true },
                    remarks,
                )
            }
        };
        let line_bytes = opening.len() / memchr::memchr_iter(line_end, &opening).count().max(1);
        let expected_rows = source.size().map(|size| (size / line_bytes.max(1) as u64) as usize);
        let expected_rows = if source.is_terminal() { Some(1) } else { expected_rows };
        let unread = Mutex::new(Some(Box::new(Cursor::new(opening).chain(text)) as Bytes));
        let origin = Origin::Text(Box::new(Text { source, encoding: options.encoding, syntax, unread }));
        Ok(Self { origin, decoder, remarks, expected_rows })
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
            remarks,
            expected_rows,
        })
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
        let mut pass = Pass { reader: self, records: None, rows: 0 };
        if let Origin::Text(text) = &self.origin {
            let unread = text.unread.lock().unwrap_or_else(PoisonError::into_inner).take();
            let bytes =
                unread.map_or_else(|| text.source.bytes().map(|bytes| decoded(bytes, text.encoding)), Ok)?;
            let before_data =
                if let Decoder::Delimited(table) = &self.decoder { table.records_before_data } else { 0 };
            let is_interactive = text.source.size().is_none() && !self.is_table();
            pass.records = Some(Records::new(bytes, text.syntax, is_interactive).skip(before_data)?);
        }
        Ok(pass)
    }

    /// Any thread may do this.
    pub fn decode<'a>(&self, chunk: &Chunk, buffers: &'a mut DecodeBuffers) -> Result<&'a Rows, FileError> {
        let DecodeBuffers { rows, splitter, objects: object_buffers } = buffers;
        rows.clear();
        match (&self.decoder, chunk) {
            (Decoder::Lines(layout), Chunk::Records(block)) => decode_lines(block, layout, rows),
            (Decoder::Objects(objects), Chunk::Records(block)) => objects.decode(block, object_buffers, rows),
            (Decoder::Delimited(table), Chunk::Records(block)) => table.decode(block, splitter, rows)?,
            (Decoder::Sheet(sheet), Chunk::SheetRows(range)) => sheet.decode(range.clone(), rows),
            _ => unreachable!("a chunk is decoded by the reader that gave it"),
        }
        Ok(rows)
    }

    /// A whole pass on this thread.
    pub fn for_each_row(&self, mut visit: impl FnMut(Row) -> Result<(), FileError>) -> Result<(), FileError> {
        const CHUNK_ROWS: usize = 64;
        let mut pass = self.pass()?;
        let mut buffers = DecodeBuffers::default();
        while let Some(chunk) = pass.next(CHUNK_ROWS)? {
            self.decode(&chunk, &mut buffers)?.iter().try_for_each(&mut visit)?;
        }
        pass.finish().map(drop)
    }
}

/// One reading of the input, from its start.
pub struct Pass<'a> {
    reader: &'a Reader,
    records: Option<Records>,
    /// How many have been given.
    pub rows: usize,
}

impl Pass<'_> {
    /// Up to `most` rows, and `None` at the end. From a pipe of lines, only those that have come.
    pub fn next(&mut self, most: usize) -> Result<Option<Chunk>, FileError> {
        let chunk = match (&self.reader.origin, &mut self.records) {
            (_, Some(records)) => records.next(most)?.map(Chunk::Records),
            (Origin::Workbook(_, sheet), _) => Some(Chunk::SheetRows(sheet.chunk(self.rows, most))),
            (Origin::Arguments(texts), _) => texts[self.rows..]
                .chunks(most)
                .next()
                .map(|texts| Chunk::Records(Block::of_texts(texts, self.rows + 1))),
            (Origin::Text(_), None) => None,
        };
        self.rows += chunk.as_ref().map_or(0, Chunk::rows);
        Ok(chunk.filter(|chunk| chunk.rows() > 0))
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

/// Every address of a file, failing at the first faulty row.
pub fn read_addresses(path: &Path) -> anyhow::Result<Vec<String>> {
    let mut addresses = Vec::new();
    Reader::open(Source::open(path)?, &ReadOptions::default(), OwnNames::of::<NoAnswer>())?.for_each_row(
        |row| {
            addresses.push(row.text().to_owned());
            row.fault().map_or(Ok(()), |fault| Err(FileError::Content(fault.message.clone())))
        },
    )?;
    Ok(addresses)
}

/// All of a JSON Lines file, failing at the first bad line.
pub fn records<Record: serde::de::DeserializeOwned>(path: &Path) -> anyhow::Result<Vec<Record>> {
    let read = || {
        let options = ReadOptions { format: Some(InputFormat::Lines), ..ReadOptions::default() };
        let mut records = Vec::new();
        Reader::open(Source::open(path)?, &options, OwnNames::of::<NoAnswer>())?.for_each_row(|row| {
            if !row.text().trim().is_empty() {
                let fault = |error| {
                    FileError::Content(format!("line {} is not the expected JSON: {error}", row.line()))
                };
                records.push(serde_json::from_str(row.text()).map_err(fault)?);
            }
            Ok(())
        })?;
        Ok::<_, FileError>(records)
    };
    anyhow::Context::with_context(read(), || format!("cannot read {}", path.display()))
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

/// The first line with whatever arrived along with it, and the rest of the text.
fn first_line(text: Bytes) -> Result<(Vec<u8>, Bytes), FileError> {
    let mut opening = Vec::new();
    let mut reader = BufReader::new(text);
    reader.by_ref().take(MAX_ROW_BYTES as u64 + 2).read_until(b'\n', &mut opening)?;
    if opening.len() > MAX_ROW_BYTES && memchr::memchr2(b'\r', b'\n', &opening).is_none() {
        return Err(FileError::too_long(1));
    }
    opening.extend(reader.buffer());
    Ok((opening, reader.into_inner()))
}

fn text_format(extension: &str, first_line: &str, options: &ReadOptions) -> InputFormat {
    match extension {
        "jsonl" | "ndjson" | "json" => InputFormat::Jsonl,
        // Some programs export text under a spreadsheet's name.
        "csv" | "tsv" | "xls" => InputFormat::Csv,
        "xlsx" | "xlsm" => InputFormat::Xlsx,
        _ if first_line.starts_with('{') => InputFormat::Jsonl,
        _ if !options.columns.is_empty() || options.no_header || is_header_line(first_line) => {
            InputFormat::Csv
        }
        _ => InputFormat::Lines,
    }
}

fn remark_on_lines(opening: &[u8]) -> Option<String> {
    let count = |line: &[u8]| line.iter().filter(|byte| b";\t".contains(byte)).count();
    let counts: Vec<_> = opening.split(|&byte| byte == b'\n').take(3).map(count).collect();
    let is_like_table = matches!(counts[..], [a, b, c] if a > 0 && a == b && b == c);
    is_like_table
        .then(|| "reading each line as one address; if this is a table, pass --input-format csv".into())
}
