//! Streams a zip archive whose files come in pieces that other threads have compressed.
//!
//! The `zip` crate compresses a file as it writes it, on one thread, and that is an eighth of all the work.

use std::io::{self, Write};
use std::mem::take;

use flate2::write::DeflateEncoder;
use flate2::{Compression, Crc};

const LOCAL_HEADER: &[u8] = b"PK\x03\x04";
const DATA_DESCRIPTOR: &[u8] = b"PK\x07\x08";
const DIRECTORY_HEADER: &[u8] = b"PK\x01\x02";
const DIRECTORY_END: &[u8] = b"PK\x05\x06";
/// Of the format: 2.0.
const VERSION: &[u8] = &[20, 0];
/// The sizes come after the data, the method is deflate, and the time is the start of 1980.
const SETTINGS: &[u8] = &[8, 0, 8, 0, 0, 0, 0x21, 0];
/// An empty deflate block, marked as the last.
const LAST_BLOCK: &[u8] = &[3, 0];

/// Part of a file, compressed on its own.
#[derive(Default)]
pub struct Piece {
    deflated: Vec<u8>,
    crc: Crc,
    length: usize,
}

impl Piece {
    pub fn of(bytes: &[u8]) -> io::Result<Self> {
        let mut encoder = DeflateEncoder::new(Vec::new(), Compression::new(2));
        encoder.write_all(bytes)?;
        // Flushing ends on a whole byte and leaves the stream open, so pieces can be put end to end.
        encoder.flush()?;
        let mut crc = Crc::new();
        crc.update(bytes);
        Ok(Self { deflated: take(encoder.get_mut()), crc, length: bytes.len() })
    }
}

pub struct Archive<W> {
    output: W,
    written: usize,
    /// The list of files, which ends the archive.
    directory: Vec<u8>,
    files: u16,
    open_file: Option<OpenFile>,
}

struct OpenFile {
    name: &'static str,
    header_start: usize,
    data_start: usize,
    crc: Crc,
    length: usize,
}

impl<W: Write> Archive<W> {
    pub fn new(output: W) -> Self {
        Self { output, written: 0, directory: Vec::new(), files: 0, open_file: None }
    }

    pub fn start_file(&mut self, name: &'static str) -> io::Result<()> {
        self.end_file()?;
        let header_start = self.written;
        self.put(&[LOCAL_HEADER, &description(name, &[0; 12]), name.as_bytes()].concat())?;
        self.open_file =
            Some(OpenFile { name, header_start, data_start: self.written, crc: Crc::new(), length: 0 });
        Ok(())
    }

    /// Adds to the last file that was started.
    pub fn append(&mut self, piece: &Piece) -> io::Result<()> {
        if let Some(file) = &mut self.open_file {
            file.crc.combine(&piece.crc);
            file.length += piece.length;
            four_bytes(file.length)?;
        }
        self.put(&piece.deflated)
    }

    pub fn finish(mut self) -> io::Result<W> {
        self.end_file()?;
        let files = self.files.to_le_bytes();
        let size = four_bytes(self.directory.len())?;
        let start = four_bytes(self.written)?;
        // The zeros are for disks and a comment.
        self.output.write_all(
            &[&self.directory, DIRECTORY_END, &[0; 4], &files, &files, &size, &start, &[0; 2]].concat(),
        )?;
        Ok(self.output)
    }

    fn end_file(&mut self) -> io::Result<()> {
        let Some(OpenFile { name, header_start, data_start, crc, length }) = self.open_file.take() else {
            return Ok(());
        };
        self.put(LAST_BLOCK)?;
        let sizes =
            [crc.sum().to_le_bytes(), four_bytes(self.written - data_start)?, four_bytes(length)?].concat();
        self.put(&[DATA_DESCRIPTOR, &sizes].concat())?;
        let description = description(name, &sizes);
        // The zeros are for a comment, a disk and attributes.
        let entry =
            [DIRECTORY_HEADER, VERSION, &description, &[0; 10], &four_bytes(header_start)?, name.as_bytes()];
        self.directory.extend(entry.concat());
        self.files += 1;
        Ok(())
    }

    fn put(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.written += bytes.len();
        self.output.write_all(bytes)
    }
}

/// What both of a file's headers say. `sizes` are its checksum, and its lengths with and without compression.
fn description(name: &str, sizes: &[u8]) -> Vec<u8> {
    [VERSION, SETTINGS, sizes, &(name.len() as u16).to_le_bytes(), &[0; 2]].concat()
}

fn four_bytes(size: usize) -> io::Result<[u8; 4]> {
    let too_large = |_| io::Error::other(format!("a sheet holds 4 GiB at most; {}", super::ADVICE));
    u32::try_from(size).map(u32::to_le_bytes).map_err(too_large)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_zip_library_reads_files_that_were_written_in_pieces() {
        let long = "rue Haute ".repeat(20_000);
        let files = [("a", vec!["4 ", "", &long, "Caen"]), ("b/empty", vec![])];
        let mut archive = Archive::new(Vec::new());
        for (name, pieces) in &files {
            archive.start_file(name).unwrap();
            pieces.iter().for_each(|piece| archive.append(&Piece::of(piece.as_bytes()).unwrap()).unwrap());
        }
        let mut read = zip::ZipArchive::new(io::Cursor::new(archive.finish().unwrap())).unwrap();
        for (name, pieces) in files {
            assert!(io::read_to_string(read.by_name(name).unwrap()).unwrap() == pieces.concat());
        }
    }
}
