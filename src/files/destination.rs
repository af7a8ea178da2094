//! Where output goes. A file appears whole, or not at all.

use std::fs::{self, File};
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};

pub enum Destination {
    /// Standard output, a pipe or a device.
    Stream(Box<dyn Write + Send>),
    /// The draft has no name, so even a killed run leaves nothing behind.
    File { draft: File, path: PathBuf },
}

impl Destination {
    pub fn standard_output() -> Self {
        Self::Stream(Box::new(io::stdout()))
    }

    /// Fails now if `path` could not be written later.
    pub fn create(path: &Path) -> io::Result<Self> {
        if path.exists() {
            let existing = File::options().write(true).open(path)?;
            if !existing.metadata()?.is_file() {
                return Ok(Self::Stream(Box::new(existing)));
            }
        }
        // Through a link, and not over it.
        let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        Ok(Self::File { draft: tempfile::tempfile_in(path.parent().unwrap_or(&path))?, path })
    }

    pub fn writer(&mut self) -> &mut (dyn Write + Send) {
        match self {
            Self::Stream(stream) => stream,
            Self::File { draft, .. } => draft,
        }
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.writer().flush()?;
        let Self::File { mut draft, path } = self else { return Ok(()) };
        // Made as any new file is, and not private as temporary ones are.
        let mut named = tempfile::Builder::new()
            .prefix(".facteur")
            .make_in(path.parent().unwrap_or(&path), |path| File::create_new(path))?;
        if let Ok(replaced) = fs::metadata(&path) {
            named.as_file().set_permissions(replaced.permissions())?;
        }
        draft.rewind()?;
        io::copy(&mut draft, named.as_file_mut())?;
        named.as_file().sync_all()?;
        named.persist(path)?;
        Ok(())
    }
}
