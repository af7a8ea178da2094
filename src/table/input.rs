//! Reads addresses from lines of text or from JSON Lines.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use serde::Deserialize;
use serde::de::DeserializeOwned;

const BUFFER_BYTES: usize = 256 << 10;
const MAX_CHUNK_LINES: usize = 256;

#[derive(Debug, thiserror::Error)]
pub enum InputError {
    #[error("cannot read {name}")]
    Read { name: String, source: io::Error },
    #[error("{0} is a table; save its addresses one to a line, or as JSON Lines with a \"text\" key")]
    Table(String),
}

/// One input row.
pub struct Row {
    /// The address, or as much of the line as can be shown when `fault` says that it holds none.
    pub text: String,
    pub fault: Option<String>,
}

impl AsRef<str> for Row {
    fn as_ref(&self) -> &str {
        &self.text
    }
}

pub struct Input {
    name: String,
    reader: BufReader<Box<dyn Read + Send>>,
    is_json: bool,
    line_end: u8,
    lines_read: usize,
}

impl Input {
    /// `-` is standard input.
    pub fn open(path: &Path) -> Result<Self, InputError> {
        let mut name = path.display().to_string();
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        if ["csv", "tsv", "xls", "xlsx", "ods"].iter().any(|table| extension == *table) {
            return Err(InputError::Table(name));
        }
        let source: Box<dyn Read + Send> = if name == "-" {
            name = "standard input".to_owned();
            Box::new(io::stdin())
        } else {
            Box::new(File::open(path).map_err(|source| InputError::Read { name: name.clone(), source })?)
        };
        let decoded = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(source);
        let (opening, rest) =
            opening(decoded).map_err(|source| InputError::Read { name: name.clone(), source })?;
        let is_json =
            extension == "jsonl" || extension == "json" || opening.trim_ascii_start().starts_with(b"{");
        // Excel for Mac ends lines with a carriage return alone.
        let line_end = if opening.contains(&b'\r') && !opening.contains(&b'\n') { b'\r' } else { b'\n' };
        let reader = BufReader::with_capacity(BUFFER_BYTES, Box::new(Cursor::new(opening).chain(rest)) as _);
        Ok(Self { name, reader, is_json, line_end, lines_read: 0 })
    }

    /// The rows that can be had without waiting, so that a pipe or a person gets answers as they go.
    /// `None` at the end.
    pub fn next_rows(&mut self) -> Result<Option<Vec<Row>>, InputError> {
        #[derive(Deserialize)]
        struct Record {
            text: Option<String>,
        }

        let Some(lines) = self.next_lines()? else { return Ok(None) };
        let rows = lines.into_iter().filter(|line| !self.is_json || !line.is_blank()).map(|line| {
            let text = if self.is_json {
                line.json().and_then(|record: Record| {
                    record.text.ok_or(format!("line {} has no \"text\"", line.number))
                })
            } else {
                line.text().map(str::to_owned)
            };
            match text {
                Ok(text) => Row { text, fault: None },
                Err(fault) => {
                    Row { text: String::from_utf8_lossy(&line.bytes).into_owned(), fault: Some(fault) }
                }
            }
        });
        Ok(Some(rows.collect()))
    }

    /// All of a JSON Lines file, failing at the first bad line.
    pub fn records<Record: DeserializeOwned>(mut self) -> Result<Vec<Record>, InputError> {
        let mut records = Vec::new();
        while let Some(lines) = self.next_lines()? {
            for line in lines.iter().filter(|line| !line.is_blank()) {
                records.push(line.json().map_err(|fault| self.error(io::Error::other(fault)))?);
            }
        }
        Ok(records)
    }

    fn next_lines(&mut self) -> Result<Option<Vec<Line>>, InputError> {
        let mut lines = Vec::new();
        while lines.is_empty()
            || (lines.len() < MAX_CHUNK_LINES && self.reader.buffer().contains(&self.line_end))
        {
            let mut bytes = Vec::new();
            if self.reader.read_until(self.line_end, &mut bytes).map_err(|source| self.error(source))? == 0 {
                return Ok(None);
            }
            while bytes.pop_if(|last| matches!(last, b'\r' | b'\n')).is_some() {}
            self.lines_read += 1;
            lines.push(Line { number: self.lines_read, bytes });
        }
        Ok(Some(lines))
    }

    fn error(&self, source: io::Error) -> InputError {
        InputError::Read { name: self.name.clone(), source }
    }
}

/// Splits off the first line, with whatever else arrived along with it.
fn opening<R: Read>(source: R) -> io::Result<(Vec<u8>, R)> {
    let (mut opening, mut reader) = (Vec::new(), BufReader::new(source));
    (&mut reader).take(BUFFER_BYTES as u64).read_until(b'\n', &mut opening)?;
    opening.extend(reader.buffer());
    Ok((opening, reader.into_inner()))
}

struct Line {
    number: usize,
    bytes: Vec<u8>,
}

impl Line {
    fn is_blank(&self) -> bool {
        self.bytes.trim_ascii().is_empty()
    }

    fn text(&self) -> Result<&str, String> {
        str::from_utf8(&self.bytes)
            .map_err(|_| format!("line {} is not UTF-8; save the file as UTF-8", self.number))
    }

    fn json<Record: DeserializeOwned>(&self) -> Result<Record, String> {
        serde_json::from_str(self.text()?).map_err(|error| {
            // The parser saw this line alone, so its own line number would mislead.
            let cause = error.to_string().replace(" at line 1 column ", " at column ");
            format!("line {} is not the expected JSON: {cause}", self.number)
        })
    }
}
