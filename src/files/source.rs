//! Where an input's bytes come from.

use std::fs::File;
use std::io::{self, IsTerminal, Seek};
use std::path::Path;

use same_file::Handle;

use super::decoding::Bytes;

pub struct Source {
    pub name: String,
    pub(super) extension: String,
    handle: Handle,
    /// Unless it is a pipe or a terminal, which can be read only once.
    rereadable: Option<File>,
}

impl Source {
    /// `-` is standard input.
    pub fn open(path: &Path) -> io::Result<Self> {
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        if path == "-" {
            return Ok(Self {
                name: "standard input".into(),
                extension,
                handle: Handle::stdin()?,
                rereadable: None,
            });
        }
        let file = File::open(path)?;
        let rereadable = file.metadata()?.is_file().then(|| file.try_clone()).transpose()?;
        Ok(Self { name: path.display().to_string(), extension, handle: Handle::from_file(file)?, rereadable })
    }

    /// Whether writing to `handle` would overwrite this.
    pub fn is(&self, handle: &Handle) -> bool {
        self.handle == *handle && handle.as_file().metadata().is_ok_and(|metadata| metadata.is_file())
    }

    pub fn is_terminal(&self) -> bool {
        self.handle.as_file().is_terminal()
    }

    /// Lets it be read many times. A pipe is first copied to a private file with no name.
    pub fn keep(&mut self) -> io::Result<()> {
        if self.rereadable.is_none() {
            io::copy(&mut self.handle.as_file(), self.rereadable.insert(tempfile::tempfile()?))?;
        }
        Ok(())
    }

    /// From its start, where it can be rewound.
    pub(super) fn file(&self) -> io::Result<File> {
        let Some(mut file) = self.rereadable.as_ref() else { return self.handle.as_file().try_clone() };
        file.rewind()?;
        file.try_clone()
    }

    pub(super) fn bytes(&self) -> io::Result<Bytes> {
        Ok(Box::new(self.file()?))
    }

    /// From 0 to 1, if its size is known.
    pub fn share_read(&self) -> Option<f64> {
        let mut file = self.rereadable.as_ref()?;
        Some(file.stream_position().ok()? as f64 / file.metadata().ok()?.len().max(1) as f64)
    }
}
