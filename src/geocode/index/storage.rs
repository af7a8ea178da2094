//! Copies the parts of an index file into memory, each when it is first needed.
//!
//! The file is not mapped: a program dies of SIGBUS when a file that it has mapped is cut short, as `cp` does to the
//! file that it replaces. A copy that has matched its checksum stays right whatever becomes of the file.

use std::fs::{File, Metadata};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::error::IndexError;
use super::format::FileExtent;

pub struct Storage {
    pub path: PathBuf,
    file: File,
    /// As it was when the file was opened.
    metadata: Metadata,
}

/// Bytes that are aligned for every record.
pub struct AlignedBytes {
    words: Box<[u64]>,
    length: usize,
}

/// Where a part of the file is kept once it has been read.
#[derive(Default)]
pub struct LoadedPart(OnceLock<Result<AlignedBytes, io::ErrorKind>>);

impl Storage {
    pub fn open(path: &Path) -> Result<Self, IndexError> {
        let open = || {
            let file = File::open(path)?;
            Ok(Self { path: path.to_owned(), metadata: file.metadata()?, file })
        };
        open().map_err(|cause| IndexError::Read { path: path.to_owned(), cause })
    }

    pub fn length(&self) -> u64 {
        self.metadata.len()
    }

    /// Checks nothing but that the file has these bytes.
    pub fn read(&self, start: u64, length: u64) -> Result<AlignedBytes, IndexError> {
        self.copy(start, length).map_err(|error| self.error(error))
    }

    /// The bytes of `extent`, which are read into `part` and checked on the first call.
    #[inline]
    pub fn get<'a>(&self, extent: &FileExtent, part: &'a LoadedPart) -> Result<&'a [u8], IndexError> {
        let read = || {
            let bytes = self.copy(extent.start, extent.bytes.into()).map_err(|error| error.kind())?;
            let is_intact = crc32fast::hash(bytes.as_slice()) == extent.checksum;
            is_intact.then_some(bytes).ok_or(io::ErrorKind::InvalidData)
        };
        match part.0.get_or_init(read) {
            Ok(bytes) => Ok(bytes.as_slice()),
            &Err(kind) => Err(self.error(kind.into())),
        }
    }

    /// The error for bytes that are not what they should be.
    pub fn damaged(&self) -> IndexError {
        let state = |metadata: &Metadata| (metadata.len(), metadata.modified().ok());
        let path = self.path.clone();
        if self.file.metadata().is_ok_and(|now| state(&now) != state(&self.metadata)) {
            IndexError::Overwritten { path }
        } else {
            IndexError::Damaged { path }
        }
    }

    fn error(&self, cause: io::Error) -> IndexError {
        match cause.kind() {
            io::ErrorKind::InvalidData | io::ErrorKind::UnexpectedEof => self.damaged(),
            _ => IndexError::Read { path: self.path.clone(), cause },
        }
    }

    fn copy(&self, start: u64, length: u64) -> io::Result<AlignedBytes> {
        if start.saturating_add(length) > self.length() {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        let mut bytes = AlignedBytes::zeroed(usize::try_from(length).map_err(io::Error::other)?);
        read_exact_at(&self.file, bytes.as_mut_slice(), start)?;
        Ok(bytes)
    }
}

impl AlignedBytes {
    pub fn concatenated(pieces: &[&[u8]]) -> Self {
        let joined = pieces.concat();
        let mut bytes = Self::zeroed(joined.len());
        bytes.as_mut_slice().copy_from_slice(&joined);
        bytes
    }

    fn zeroed(length: usize) -> Self {
        Self { words: vec![0; length.div_ceil(size_of::<u64>())].into(), length }
    }

    fn as_mut_slice(&mut self) -> &mut [u8] {
        &mut bytemuck::cast_slice_mut(&mut self.words)[..self.length]
    }

    #[inline]
    pub fn as_slice(&self) -> &[u8] {
        &bytemuck::cast_slice(&self.words)[..self.length]
    }
}

/// With no seek, since threads and forked processes share the file's position.
#[cfg(unix)]
fn read_exact_at(file: &File, buffer: &mut [u8], start: u64) -> io::Result<()> {
    std::os::unix::fs::FileExt::read_exact_at(file, buffer, start)
}

#[cfg(windows)]
fn read_exact_at(file: &File, buffer: &mut [u8], start: u64) -> io::Result<()> {
    let mut done = 0;
    while done < buffer.len() {
        match std::os::windows::fs::FileExt::seek_read(file, &mut buffer[done..], start + done as u64)? {
            0 => return Err(io::ErrorKind::UnexpectedEof.into()),
            count => done += count,
        }
    }
    Ok(())
}
