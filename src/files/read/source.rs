//! Where an input's bytes come from.

use std::fs::File;
use std::io::{self, Cursor, IsTerminal, Read, Seek};
use std::path::Path;

use flate2::read::MultiGzDecoder;
use same_file::Handle;

use super::signature::Signature;

/// What a pipe holds.
const HEAD_BYTES: usize = 64 << 10;
/// By how much gzip usually shrinks a table.
const USUAL_COMPRESSION: u64 = 4;

pub type ByteStream = Box<dyn Read + Send>;

pub struct InputSource {
    pub name: String,
    /// In lower case. That of `a.csv.gz` is `csv`.
    pub extension: String,
    /// The first bytes, which have already been taken from a pipe.
    pub head: Vec<u8>,
    origin: SourceOrigin,
    /// `None` for standard input or a pipe, which can be read only once.
    rereadable: Option<File>,
}

enum SourceOrigin {
    File(Handle),
    Memory(bytes::Bytes),
}

impl InputSource {
    /// `-` is standard input.
    pub fn open(path: &Path) -> io::Result<Self> {
        let is_standard = path == "-";
        let handle = if is_standard { Handle::stdin()? } else { Handle::from_file(File::open(path)?)? };
        let mut file = handle.as_file();
        let rereadable =
            (!is_standard && file.metadata()?.is_file()).then(|| file.try_clone()).transpose()?;
        // One read, since a person may be typing.
        let mut head = vec![0; HEAD_BYTES];
        let length = file.read(&mut head)?;
        head.truncate(length);
        let name = if is_standard { "standard input".into() } else { path.display().to_string() };
        let lower_case = name.to_lowercase();
        let extension = Path::new(lower_case.trim_end_matches(".gz")).extension().unwrap_or_default();
        Ok(Self {
            extension: extension.to_string_lossy().into_owned(),
            name,
            head,
            origin: SourceOrigin::File(handle),
            rereadable,
        })
    }

    /// It is read as it is: it is never inflated, nor copied to disk.
    pub fn in_memory(bytes: bytes::Bytes) -> Self {
        Self {
            name: "the file".into(),
            extension: String::new(),
            head: bytes[..bytes.len().min(HEAD_BYTES)].into(),
            origin: SourceOrigin::Memory(bytes),
            rereadable: None,
        }
    }

    fn handle(&self) -> Option<&Handle> {
        if let SourceOrigin::File(handle) = &self.origin { Some(handle) } else { None }
    }

    /// Whether writing to `handle` would overwrite this.
    pub fn is(&self, handle: &Handle) -> bool {
        self.handle() == Some(handle) && handle.as_file().metadata().is_ok_and(|metadata| metadata.is_file())
    }

    pub fn is_terminal(&self) -> bool {
        self.handle().is_some_and(|handle| handle.as_file().is_terminal())
    }

    fn is_compressed(&self) -> bool {
        Signature::of(&self.head) == Some(Signature::Gzip)
    }

    /// Lets it be read many times. A pipe is first copied to a private file with no name.
    pub fn make_rereadable(&mut self) -> io::Result<()> {
        if self.rereadable.is_none() && self.handle().is_some() {
            let copy = || {
                let mut file = tempfile::tempfile()?;
                io::copy(&mut self.rest_of_pipe()?, &mut file)?;
                Ok(file)
            };
            let in_context = |error: io::Error| {
                io::Error::other(format!(
                    "it cannot be copied to {}: {error}",
                    std::env::temp_dir().display()
                ))
            };
            self.rereadable = Some(copy().map_err(in_context)?);
        }
        Ok(())
    }

    fn rest_of_pipe(&self) -> io::Result<ByteStream> {
        // A terminal that has given its end of input would wait for more.
        let Some(handle) = self.handle().filter(|_| !self.head.is_empty()) else {
            return Ok(Box::new(io::empty()));
        };
        Ok(Box::new(Cursor::new(self.head.clone()).chain(handle.as_file().try_clone()?)))
    }

    /// From its start. It must be rereadable.
    pub fn file(&self) -> io::Result<File> {
        let mut file = self.rereadable.as_ref().ok_or(io::ErrorKind::NotSeekable)?;
        file.rewind()?;
        file.try_clone()
    }

    /// From its start, uncompressed.
    pub fn bytes(&self) -> io::Result<ByteStream> {
        if let SourceOrigin::Memory(bytes) = &self.origin {
            return Ok(Box::new(Cursor::new(bytes.clone())));
        }
        let bytes = if self.rereadable.is_some() { Box::new(self.file()?) } else { self.rest_of_pipe()? };
        Ok(if self.is_compressed() { Box::new(MultiGzDecoder::new(bytes)) } else { bytes })
    }

    /// With its size, unless it is a pipe or a terminal.
    fn regular_file(&self) -> Option<(&File, u64)> {
        let file = self.rereadable.as_ref().or(self.handle().map(Handle::as_file))?;
        Some((file, file.metadata().ok().filter(|metadata| metadata.is_file())?.len()))
    }

    /// About how many bytes of text it holds. `None` if reading it may have to wait.
    pub fn size(&self) -> Option<u64> {
        if let SourceOrigin::Memory(bytes) = &self.origin {
            return Some(bytes.len() as u64);
        }
        let (_, size) = self.regular_file()?;
        Some(if self.is_compressed() { size * USUAL_COMPRESSION } else { size })
    }

    /// From 0 to 1, if its size is known.
    pub fn share_read(&self) -> Option<f64> {
        let (mut file, size) = self.regular_file()?;
        Some(file.stream_position().ok()? as f64 / size.max(1) as f64)
    }
}
