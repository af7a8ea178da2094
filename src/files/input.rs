//! Tells what kind of input a source is, and gives its rows.

use std::io::{BufRead, BufReader, Cursor, Read};
use std::path::Path;

use anyhow::Context;
use encoding_rs::Encoding;
use indexmap::IndexSet;
use serde::de::DeserializeOwned;

use super::columns::is_header;
use super::decoding::{Bytes, decoded};
use super::delimited::Delimited;
use super::error::InputError;
use super::layout::Layout;
use super::lines::Lines;
use super::objects::Objects;
use super::row::{Record, Row};
use super::source::Source;
use super::workbook::Sheet;

/// A forward pass, and what one thread takes at a time.
const CHUNK_ROWS: usize = 256;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum InputFormat {
    /// One address on each line
    Lines,
    /// One JSON object on each line
    Jsonl,
    /// A header and rows, with any usual separator
    #[value(alias = "tsv")]
    Csv,
    /// An Excel workbook
    Xlsx,
}

#[derive(Default, clap::Args)]
pub struct Options {
    /// The column or key that holds the address; repeat it to join several [default: the only plausible one]
    #[arg(long = "column", value_name = "NAME")]
    columns: Vec<String>,
    /// The workbook's sheet [default: the first that has the column]
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    /// Such as utf-8, windows-1252 or macintosh [default: detected]
    #[arg(long, value_name = "NAME", value_parser = encoding)]
    encoding: Option<&'static Encoding>,
    /// What the input is [default: told from its name and its first line]
    #[arg(long, value_name = "FORMAT")]
    input_format: Option<InputFormat>,
}

fn encoding(label: &str) -> Result<&'static Encoding, &'static str> {
    Encoding::for_label_no_replacement(label.as_bytes())
        .ok_or("expected a name such as utf-8, utf-16le or windows-1252")
}

pub enum Input {
    Lines(Lines, Layout),
    Json(Objects),
    Delimited(Delimited),
    Sheet(Sheet),
}

impl Input {
    pub fn open(source: &Source, options: &Options) -> Result<Self, InputError> {
        let Options { columns, sheet, encoding, input_format } = options;
        let format = match (input_format, source.extension.as_str()) {
            (Some(format), _) => Some(*format),
            (_, "jsonl" | "ndjson" | "json") => Some(InputFormat::Jsonl),
            (_, "csv" | "tsv") => Some(InputFormat::Csv),
            (_, "xlsx" | "xlsm") => Some(InputFormat::Xlsx),
            _ => None,
        };
        if format == Some(InputFormat::Xlsx) {
            return Sheet::open(source.file()?, sheet.as_deref(), columns).map(Self::Sheet);
        }
        let (opening, text) = peek(decoded(source.bytes()?, *encoding))?;
        let first_line = String::from_utf8_lossy(opening.trim_ascii_start())
            .split(['\r', '\n'])
            .take(1)
            .collect::<String>();
        let sniffed = match first_line {
            line if line.starts_with('{') => InputFormat::Jsonl,
            line if !columns.is_empty() || is_header(&line) => InputFormat::Csv,
            _ => InputFormat::Lines,
        };
        Ok(match format.unwrap_or(sniffed) {
            InputFormat::Jsonl if opening.trim_ascii_start().starts_with(b"[") => {
                return Err(InputError::Content("it is a JSON array; write one object on each line".into()));
            }
            InputFormat::Jsonl => Self::Json(Objects::new(Lines::new(text, &opening), columns)),
            InputFormat::Csv => Self::Delimited(Delimited::open(text, columns)?),
            _ => Self::Lines(Lines::new(text, &opening), layout_of_lines(&opening)),
        })
    }

    /// `None` for JSON Lines, whose columns only `json_layout` can tell.
    pub fn layout(&self) -> Option<Layout> {
        match self {
            Self::Json(..) => None,
            Self::Lines(_, layout)
            | Self::Delimited(Delimited { layout, .. })
            | Self::Sheet(Sheet { layout, .. }) => Some(layout.clone()),
        }
    }

    pub fn is_table(&self) -> bool {
        matches!(self, Self::Delimited(_) | Self::Sheet(_))
    }

    /// Reads it all, for a column to each key.
    pub fn json_layout(self) -> Result<Layout, InputError> {
        let mut keys = IndexSet::new();
        for rows in self {
            for row in rows? {
                match row.record {
                    Record::Object(object) => keys.extend(object.into_keys()),
                    _ => keys.extend(["text".to_owned()]),
                }
            }
        }
        Ok(Layout { columns: keys.into_iter().collect(), address: Vec::new(), ..Layout::of_lines() })
    }

    /// From 0 to 1, if that can be told.
    pub fn share_read(&self, source: &Source) -> Option<f64> {
        if let Self::Sheet(sheet) = self { Some(sheet.share_read()) } else { source.share_read() }
    }

    fn next_rows(&mut self) -> Result<Vec<Row>, InputError> {
        match self {
            Self::Lines(lines, _) => {
                Ok(lines.next(CHUNK_ROWS)?.into_iter().map(|line| line.text_row()).collect())
            }
            Self::Json(objects) => objects.next(CHUNK_ROWS),
            Self::Delimited(delimited) => delimited.next(CHUNK_ROWS),
            Self::Sheet(sheet) => Ok(sheet.next(CHUNK_ROWS)),
        }
    }
}

impl Iterator for Input {
    type Item = Result<Vec<Row>, InputError>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_rows().map(|rows| Some(rows).filter(|rows| !rows.is_empty())).transpose()
    }
}

fn layout_of_lines(opening: &[u8]) -> Layout {
    let count = |line: &[u8]| line.iter().filter(|byte| b";\t".contains(byte)).count();
    let counts: Vec<_> = opening.split(|&byte| byte == b'\n').take(3).map(count).collect();
    let is_like_table = matches!(counts[..], [a, b, c] if a > 0 && a == b && b == c);
    let remark = "reading each line as one address; if this is a table, pass --column".to_owned();
    Layout { remarks: is_like_table.then_some(remark).into_iter().collect(), ..Layout::of_lines() }
}

/// All of a JSON Lines file, failing at the first bad line.
pub fn records<Record: DeserializeOwned>(path: &Path) -> anyhow::Result<Vec<Record>> {
    let read = || {
        let (opening, text) = peek(decoded(Source::open(path)?.bytes()?, None))?;
        let (mut lines, mut records) = (Lines::new(text, &opening), Vec::new());
        while let [line] = &lines.next(1)?[..] {
            records.extend((!line.is_blank()).then(|| line.json()).transpose().map_err(InputError::Content)?);
        }
        Ok::<_, InputError>(records)
    };
    read().with_context(|| format!("cannot read {}", path.display()))
}

/// The first line, with whatever arrived along with it, and then the whole text.
fn peek(text: Bytes) -> Result<(Vec<u8>, Bytes), InputError> {
    let (mut opening, mut reader) = (Vec::new(), BufReader::new(text));
    reader.by_ref().take(256 << 10).read_until(b'\n', &mut opening)?;
    opening.extend(reader.buffer());
    if opening.starts_with(b"PK\x03\x04")
        || 8 * opening.iter().filter(|&&byte| byte == 0).count() > opening.len()
    {
        return Err(InputError::Content(
            "it is not text; save a workbook in a file named .xlsx, and for UTF-16 pass --encoding utf-16le"
                .into(),
        ));
    }
    Ok((opening.clone(), Box::new(Cursor::new(opening).chain(reader.into_inner()))))
}
