//! The geocoder's answers so far, on disk: so that a run can resume, and memory holds only an index.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::Path;

use super::hit::Hit;
use crate::geocode::temporary::temporary_file;

/// A hash of the geocoder's URL and a query.
pub type Key = [u8; 16];

/// Each line is a key and its hits, in JSON.
pub struct Journal {
    file: File,
    end: u64,
    /// Each line's start and length.
    lines: HashMap<Key, (u64, u64)>,
}

impl Journal {
    /// One that is deleted when the process ends.
    pub fn temporary() -> io::Result<Self> {
        Ok(Self { file: temporary_file()?, end: 0, lines: HashMap::new() })
    }

    pub fn open(path: &Path) -> io::Result<Self> {
        if path.symlink_metadata().is_ok_and(|existing| !existing.is_file()) {
            return Err(io::Error::other("it is not a plain file"));
        }
        let mut options = File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let file = options.read(true).write(true).create(true).open(path)?;
        file.try_lock().map_err(|_| io::Error::other("another run is using it"))?;

        let mut reader = BufReader::new(&file);
        let mut line = Vec::new();
        let mut lines = HashMap::new();
        let mut end = 0;
        // A last line that was cut short is written over.
        while reader.read_until(b'\n', &mut line)? > 0 && line.ends_with(b"\n") {
            if let Ok((key, _)) = serde_json::from_slice::<(u128, Vec<Hit>)>(&line) {
                lines.insert(key.to_le_bytes(), (end, line.len() as u64));
            }
            end += line.len() as u64;
            line.clear();
        }
        if lines.is_empty() && (end > 0 || line.first().is_some_and(|&byte| byte != b'[')) {
            return Err(io::Error::other("a file of that name holds something else"));
        }
        #[cfg(unix)]
        file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o600))?;
        Ok(Self { file, end, lines })
    }

    pub(super) fn count(&self) -> usize {
        self.lines.len()
    }

    pub(super) fn add(&mut self, key: Key, hits: &[Hit]) -> io::Result<()> {
        let mut line = serde_json::to_vec(&(u128::from_le_bytes(key), hits))?;
        line.push(b'\n');
        self.file.seek(SeekFrom::Start(self.end))?;
        self.file.write_all(&line)?;
        self.lines.insert(key, (self.end, line.len() as u64));
        self.end += line.len() as u64;
        Ok(())
    }

    pub(super) fn get(&mut self, key: &Key) -> io::Result<Option<Vec<Hit>>> {
        let Some(&(start, length)) = self.lines.get(key) else { return Ok(None) };
        let mut line = vec![0; length as usize];
        self.file.seek(SeekFrom::Start(start))?;
        self.file.read_exact(&mut line)?;
        Ok(Some(serde_json::from_slice::<(u128, _)>(&line)?.1))
    }
}
