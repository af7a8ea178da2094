//! Bytes to UTF-8. Text with no byte-order mark is UTF-8 or Windows-1252, which are what spreadsheets write.

use std::io::{self, BufRead, BufReader, Cursor, Read};

use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::source::Source;

const BUFFER_BYTES: usize = 64 << 10;
/// How much of a file is looked at, from its first accent on.
const SAMPLE_BYTES: u64 = 4 << 20;

pub type Bytes = Box<dyn Read + Send>;

/// From its start.
pub fn decoded(source: &Source, encoding: Option<&'static Encoding>) -> io::Result<Bytes> {
    let bytes = source.bytes()?;
    Ok(match encoding {
        Some(encoding) => decoded_as(bytes, encoding),
        None => {
            let reader = BufReader::with_capacity(BUFFER_BYTES, bytes);
            Box::new(Undecided::Ascii { reader, is_file: source.size().is_some() })
        }
    })
}

/// What claims to be UTF-8 is passed on unchecked, so that a bad byte fails its own row.
fn decoded_as(bytes: Bytes, encoding: &'static Encoding) -> Bytes {
    let mut builder = DecodeReaderBytesBuilder::new();
    builder.encoding(Some(encoding).filter(|&encoding| encoding != UTF_8)).bom_override(true);
    Box::new(builder.utf8_passthru(encoding == UTF_8).strip_bom(true).build(bytes))
}

/// Puts off the choice until the first line that needs one, however late it comes.
enum Undecided {
    Ascii { reader: BufReader<Bytes>, is_file: bool },
    Decoded(Bytes),
}

impl Read for Undecided {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let (reader, is_file) = match self {
            Self::Ascii { reader, is_file } => (reader, *is_file),
            Self::Decoded(decoded) => return decoded.read(buffer),
        };
        let coming = reader.fill_buf()?;
        if coming.first().is_none_or(u8::is_ascii) {
            let ascii = Encoding::ascii_valid_up_to(coming).min(buffer.len());
            return reader.read(&mut buffer[..ascii]);
        }
        let mut sample = Vec::new();
        reader.take(SAMPLE_BYTES).read_until(b'\n', &mut sample)?;
        // A first line that is not UTF-8 may be the only one. A pipe cannot be waited for.
        if is_file && str::from_utf8(&sample).is_err() {
            reader.take(SAMPLE_BYTES).read_to_end(&mut sample)?;
        }
        let encoding = commoner_encoding(&[&sample, reader.buffer()].concat());
        let rest =
            Cursor::new(sample).chain(std::mem::replace(reader, BufReader::new(Box::new(io::empty()))));
        *self = Self::Decoded(decoded_as(Box::new(rest), encoding));
        self.read(buffer)
    }
}

/// That of most accented lines, so that one odd line does not garble the others.
fn commoner_encoding(sample: &[u8]) -> &'static Encoding {
    let accented = sample.split(|byte| b"\r\n".contains(byte)).filter(|line| !line.is_ascii());
    let lead: i32 = accented.map(|line| if str::from_utf8(line).is_ok() { 1 } else { -1 }).sum();
    if lead >= 0 { UTF_8 } else { WINDOWS_1252 }
}

/// It does not suggest `--encoding`, which would garble the other lines.
pub fn not_utf8(line: usize) -> String {
    format!("line {line} is not UTF-8, as the others are; retype its accents where it shows \u{fffd}")
}
