//! Bytes to text. Each row is decoded on its own, so one that was pasted from another file cannot garble the rest.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::source::ByteStream;
use crate::files::error::FileError;

/// Converts to UTF-8 from the encoding that a byte-order mark or the user states. Other bytes pass unchecked.
pub fn from_stated_encoding(bytes: ByteStream, encoding: Option<&'static Encoding>) -> ByteStream {
    let other = encoding.filter(|&encoding| encoding != UTF_8);
    let mut builder = DecodeReaderBytesBuilder::new();
    Box::new(
        builder
            .encoding(other)
            .utf8_passthru(other.is_none())
            .bom_override(true)
            .strip_bom(true)
            .build(bytes),
    )
}

/// Reads rows as UTF-8 or, if they are not, as the Windows-1252 that spreadsheets write.
#[derive(Default)]
pub struct RowDecoder {
    /// Whether the user has said what the encoding is.
    pub has_stated_encoding: bool,
    legacy_rows: usize,
    /// The first row that is valid UTF-8, but perhaps by chance.
    doubtful_line: Option<usize>,
}

impl RowDecoder {
    /// The row's text, and whether some of its bytes stand for no character.
    pub fn decode<'a>(&mut self, row: &'a [u8], line: usize) -> (Cow<'a, str>, bool) {
        if let Some(text) = UTF_8.decode_without_bom_handling_and_without_replacement(row) {
            let past_ascii = &text[Encoding::ascii_valid_up_to(row)..];
            if !past_ascii.is_empty() && !is_surely_utf8(past_ascii) {
                self.doubtful_line.get_or_insert(line);
            }
            return (text, false);
        }
        let is_partly_utf8 =
            row.utf8_chunks().any(|chunk| !chunk.valid().is_ascii() && is_surely_utf8(chunk.valid()));
        if is_partly_utf8 || self.has_stated_encoding {
            return (String::from_utf8_lossy(row), true);
        }
        self.legacy_rows += 1;
        (WINDOWS_1252.decode_without_bom_handling(row).0, false)
    }

    /// Fails once the rows so far leave the encoding of one of them in doubt.
    pub fn check(&self) -> Result<(), FileError> {
        match self.doubtful_line {
            Some(line) if self.legacy_rows > 0 => Err(FileError::Usage(format!(
                "line {line} reads both as UTF-8 and as Windows-1252, and other lines are not UTF-8; pass --encoding \
                 windows-1252 or --encoding utf-8"
            ))),
            _ => Ok(()),
        }
    }

    pub fn remark(&self) -> Option<String> {
        let rows = self.legacy_rows;
        (rows > 0).then(|| {
            format!(
                "rows that are not UTF-8, which are read as Windows-1252: {rows}; --encoding names another"
            )
        })
    }
}

/// Windows-1252 can be valid UTF-8 by chance: `É` and a no-break space make `ɠ`. It does not make Latin letters, their
/// accents or punctuation, which would take a word that ends in a letter such as `Ã`.
fn is_surely_utf8(text: &str) -> bool {
    text.contains(|c| matches!(c, '\u{a0}'..='\u{17f}' | '\u{300}'..='\u{33f}' | '\u{2000}'..='\u{20ff}'))
}

pub fn not_utf8(line: usize) -> String {
    format!(
        "line {line} is only partly UTF-8; retype its accents where it shows \u{fffd} or, if the whole file is in \
         another encoding, pass --encoding"
    )
}
