//! Bytes to text. Each row is decoded on its own, so one that was pasted from another file cannot garble the rest.

use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::source::ByteStream;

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

/// The encoding of a row that is not UTF-8: the one that spreadsheets write. `None` if part of the row is UTF-8, which
/// that would garble.
pub fn legacy_encoding(row: &[u8]) -> Option<&'static Encoding> {
    (!row.utf8_chunks().any(|chunk| is_surely_utf8(chunk.valid()))).then_some(WINDOWS_1252)
}

/// Windows-1252 can be valid UTF-8 by chance: `É` and a no-break space make `ɠ`. It does not make Latin letters, their
/// accents or punctuation, which would take a word that ends in a letter such as `Ã`.
pub fn is_surely_utf8(text: &str) -> bool {
    text.contains(|c| matches!(c, '\u{a0}'..='\u{17f}' | '\u{300}'..='\u{33f}' | '\u{2000}'..='\u{20ff}'))
}

pub fn two_readings(line: usize) -> String {
    format!(
        "line {line} reads both as UTF-8 and as Windows-1252, and other lines are not UTF-8; pass --encoding \
         windows-1252 or --encoding utf-8"
    )
}

pub fn legacy_remark(rows: usize) -> String {
    format!("rows that are not UTF-8, which are read as Windows-1252: {rows}; --encoding names another")
}

pub fn not_utf8(line: usize) -> String {
    format!(
        "line {line} is only partly UTF-8; retype its accents where it shows \u{fffd} or, if the whole file is in \
         another encoding, pass --encoding"
    )
}
