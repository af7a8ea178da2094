//! Opens an input that is text, and tells from its start whether it is a table, JSON Lines or plain lines.

use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::sync::{Arc, Mutex, PoisonError};

use encoding_rs::Encoding;

use super::decoding::from_stated_encoding;
use super::delimited::Delimited;
use super::header::is_header_line;
use super::objects::Objects;
use super::options::{InputFormat, ReadOptions};
use super::records::{Records, Syntax};
use super::source::{ByteStream, InputSource};
use super::unsupported::{refuse_binary, refuse_other_text};
use crate::files::columns::names_a_point;
use crate::files::error::FileError;
use crate::files::layout::Layout;
use crate::files::limits::MAX_ROW_BYTES;
use crate::files::own_names::OwnNames;

/// How much of a file is looked at past its first line, to tell its kind and its length in rows.
const FILE_OPENING_BYTES: u64 = 8 << 10;
/// How much of a CSV file is looked at for its header.
const TABLE_OPENING_BYTES: u64 = 256 << 10;

pub(super) struct TextInput {
    pub source: InputSource,
    encoding: Option<&'static Encoding>,
    syntax: Syntax,
    /// The text as it was opened, for the first pass, since a pipe cannot be opened again.
    unread: Mutex<Option<ByteStream>>,
}

/// How its records become rows.
pub(super) enum TextDecoder {
    Lines(Arc<Layout>),
    Objects(Objects),
    Delimited(Delimited),
}

pub(super) struct OpenedText {
    pub text: TextInput,
    pub decoder: TextDecoder,
    pub remarks: Vec<String>,
    pub expected_rows: Option<usize>,
}

impl TextInput {
    pub fn open(source: InputSource, options: &ReadOptions, own: &OwnNames) -> Result<OpenedText, FileError> {
        refuse_binary(&source.head)?;
        let (mut opening, mut rest) = first_line(from_stated_encoding(source.bytes()?, options.encoding))?;
        if source.size().is_some() {
            rest.by_ref().take(FILE_OPENING_BYTES).read_to_end(&mut opening)?;
        }
        refuse_binary(&opening)?;
        refuse_other_text(&opening)?;
        let start = String::from_utf8_lossy(opening.trim_ascii_start());
        let first_line = start.split(['\r', '\n']).next().unwrap_or_default().to_owned();
        let format = options.format.unwrap_or_else(|| text_format(&source.extension, &first_line, options));
        options.check_for(format)?;

        // Excel for Mac ends lines with a carriage return alone.
        let line_end = if opening.contains(&b'\r') && !opening.contains(&b'\n') { b'\r' } else { b'\n' };
        let mut syntax = Syntax::Lines { line_end, keeps_blank: format == InputFormat::Lines };
        let mut remarks = Vec::new();
        let decoder = match format {
            InputFormat::Workbook | InputFormat::Parquet => {
                let problem =
                    if opening.is_empty() { "it is empty" } else { "it is text; give it a name in .csv" };
                return Err(FileError::Content(problem.into()));
            }
            InputFormat::Jsonl if first_line.starts_with('[') => {
                return Err(FileError::Content("it is a JSON array; write one object on each line".into()));
            }
            InputFormat::Jsonl => {
                let objects = Objects::new(options, own);
                remarks.extend(objects.remark(&first_line));
                TextDecoder::Objects(objects)
            }
            InputFormat::Csv => {
                rest.by_ref().take(TABLE_OPENING_BYTES).read_to_end(&mut opening)?;
                let table;
                (table, remarks) = Delimited::open(&opening, options, own)?;
                syntax = table.syntax();
                TextDecoder::Delimited(table)
            }
            InputFormat::Lines => {
                remarks.extend(remark_on_lines(&opening));
                TextDecoder::Lines(Layout::of_lines(own).into())
            }
        };
        let line_bytes = opening.len() / memchr::memchr_iter(line_end, &opening).count().max(1);
        let expected_rows = source.size().map(|size| (size / line_bytes.max(1) as u64) as usize);
        let unread = Mutex::new(Some(Box::new(Cursor::new(opening).chain(rest)) as ByteStream));
        let text = Self { source, encoding: options.encoding, syntax, unread };
        Ok(OpenedText { text, decoder, remarks, expected_rows })
    }

    /// From the start of the text.
    pub fn records(&self) -> io::Result<Records> {
        let unread = self.unread.lock().unwrap_or_else(PoisonError::into_inner).take();
        let bytes = match unread {
            Some(bytes) => bytes,
            None => from_stated_encoding(self.source.bytes()?, self.encoding),
        };
        let mut records = Records::new(bytes, self.syntax);
        records.is_interactive = self.source.size().is_none();
        records.decoder.has_stated_encoding = self.encoding.is_some();
        Ok(records)
    }
}

/// The first line with whatever arrived along with it, and the rest of the text.
fn first_line(text: ByteStream) -> Result<(Vec<u8>, ByteStream), FileError> {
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
        "xlsx" | "xlsm" | "ods" => InputFormat::Workbook,
        "parquet" | "geoparquet" => InputFormat::Parquet,
        _ if first_line.starts_with('{') => InputFormat::Jsonl,
        _ if options.has_points && names_a_point(first_line) => InputFormat::Csv,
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
