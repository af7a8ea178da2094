//! Bytes to UTF-8.

use std::io::{self, BufRead, BufReader, Cursor, Read};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;

pub type Bytes = Box<dyn Read + Send>;

/// What claims to be UTF-8 is passed on unchecked, so that a bad byte fails its own row.
pub fn decoded(bytes: Bytes, encoding: Option<&'static Encoding>) -> Bytes {
    let Some(encoding) = encoding else { return Box::new(Guessing::Ascii(BufReader::new(bytes))) };
    let mut builder = DecodeReaderBytesBuilder::new();
    builder.encoding(Some(encoding).filter(|&encoding| encoding != UTF_8)).bom_override(true);
    Box::new(builder.utf8_passthru(true).strip_bom(true).build(bytes))
}

/// Puts off the guess until the first line that needs one, however late it comes in a file or a pipe.
enum Guessing {
    Ascii(BufReader<Bytes>),
    Guessed(Bytes),
}

impl Read for Guessing {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let reader = match self {
            Self::Ascii(reader) => reader,
            Self::Guessed(decoded) => return decoded.read(buffer),
        };
        let coming = reader.fill_buf()?;
        if coming.first().is_none_or(u8::is_ascii) {
            let ascii = Encoding::ascii_valid_up_to(coming).min(buffer.len());
            return reader.read(&mut buffer[..ascii]);
        }
        let mut line = Vec::new();
        reader.take(1 << 16).read_until(b'\n', &mut line)?;
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        detector.feed(&line, false);
        let rest = Cursor::new(line).chain(std::mem::replace(reader, BufReader::new(Box::new(io::empty()))));
        *self =
            Self::Guessed(decoded(Box::new(rest), Some(detector.guess(Some(b"fr"), Utf8Detection::Allow))));
        self.read(buffer)
    }
}

pub fn not_utf8(line: usize) -> String {
    format!("line {line} is not UTF-8, as the lines before it are; mend it, or pass --encoding windows-1252")
}
