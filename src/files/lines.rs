//! Reads lines of text.

use std::io::{self, BufRead, BufReader};

use serde::de::DeserializeOwned;

use super::decoding::{Bytes, not_utf8};
use super::row::Row;

pub struct Lines {
    reader: BufReader<Bytes>,
    line_end: u8,
    lines_read: usize,
}

impl Lines {
    /// `opening` is how `text` starts.
    pub fn new(text: Bytes, opening: &[u8]) -> Self {
        // Excel for Mac ends lines with a carriage return alone.
        let line_end = if opening.contains(&b'\r') && !opening.contains(&b'\n') { b'\r' } else { b'\n' };
        Self { reader: BufReader::with_capacity(256 << 10, text), line_end, lines_read: 0 }
    }

    /// Up to `most`, of those that can be had without waiting, so that a pipe or a person gets answers as
    /// they go. Empty only at the end.
    pub fn next(&mut self, most: usize) -> io::Result<Vec<Line>> {
        let mut lines = Vec::new();
        while lines.is_empty() || (lines.len() < most && self.reader.buffer().contains(&self.line_end)) {
            let mut bytes = Vec::new();
            if self.reader.read_until(self.line_end, &mut bytes)? == 0 {
                break;
            }
            while bytes.pop_if(|last| matches!(last, b'\r' | b'\n')).is_some() {}
            self.lines_read += 1;
            lines.push(Line { number: self.lines_read, bytes });
        }
        Ok(lines)
    }
}

pub struct Line {
    pub number: usize,
    bytes: Vec<u8>,
}

impl Line {
    pub fn is_blank(&self) -> bool {
        self.bytes.trim_ascii().is_empty()
    }

    pub fn text_row(self) -> Row {
        match self.text() {
            Ok(text) => Row::line(self.number, text.to_owned()),
            Err(fault) => self.faulty(fault),
        }
    }

    pub fn json<Value: DeserializeOwned>(&self) -> Result<Value, String> {
        serde_json::from_str(self.text()?).map_err(|error| {
            // The parser saw this line alone, so its own line number would mislead.
            let cause = error.to_string().replace(" at line 1 column ", " at column ");
            format!("line {} is not the expected JSON: {cause}", self.number)
        })
    }

    fn text(&self) -> Result<&str, String> {
        str::from_utf8(&self.bytes).map_err(|_| not_utf8(self.number))
    }

    pub fn faulty(&self, fault: String) -> Row {
        Row {
            fault: Some(fault),
            ..Row::line(self.number, String::from_utf8_lossy(&self.bytes).into_owned())
        }
    }
}
