//! Bytes to UTF-8.

use std::io::{self, BufRead, BufReader, Cursor, Read};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;

const SAMPLE_BYTES: usize = 64 << 10;

pub type Bytes = Box<dyn Read + Send>;

/// What claims to be UTF-8 is passed on unchecked, so that a bad byte fails its own row.
pub fn decoded(bytes: Bytes, encoding: Option<&'static Encoding>) -> Bytes {
    let Some(encoding) = encoding else {
        return Box::new(Guessing::Ascii(BufReader::with_capacity(SAMPLE_BYTES, bytes)));
    };
    let mut builder = DecodeReaderBytesBuilder::new();
    builder.encoding(Some(encoding).filter(|&encoding| encoding != UTF_8)).bom_override(true);
    Box::new(builder.utf8_passthru(encoding == UTF_8).strip_bom(true).build(bytes))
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
        let mut sample = Vec::new();
        reader.take(SAMPLE_BYTES as u64).read_until(b'\n', &mut sample)?;
        let encoding = guess(&[&sample, reader.buffer()].concat());
        let rest =
            Cursor::new(sample).chain(std::mem::replace(reader, BufReader::new(Box::new(io::empty()))));
        *self = Self::Guessed(decoded(Box::new(rest), Some(encoding)));
        self.read(buffer)
    }
}

fn guess(sample: &[u8]) -> &'static Encoding {
    // To the detector, one bad line would rule out UTF-8, and so garble all the good ones.
    let accented = sample.split(|byte| b"\r\n".contains(byte)).filter(|line| !line.is_ascii());
    if accented.map(|line| if str::from_utf8(line).is_ok() { 1 } else { -1 }).sum::<i32>() >= 0 {
        return UTF_8;
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(sample, false);
    detector.guess(Some(b"fr"), Utf8Detection::Deny)
}

/// It does not suggest `--encoding`, which would garble the other lines.
pub fn not_utf8(line: usize) -> String {
    format!("line {line} is not UTF-8, as the others are; retype its accents where it shows \u{fffd}")
}
