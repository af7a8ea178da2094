//! Writes a file so that it appears whole, or not at all.

#[cfg(target_os = "linux")]
mod unnamed;

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use tempfile::{NamedTempFile, TempPath};

/// A file that is written next to its path, and then renamed. Dropping it removes it.
///
/// Where the system allows it, it has no name until it is whole, so that even a killed run leaves nothing behind.
pub struct Draft {
    pub file: File,
    hidden_name: Option<TempPath>,
    path: PathBuf,
}

impl Draft {
    /// It gets the permissions of the file that it replaces, or else those of any new file.
    pub fn create(path: &Path) -> io::Result<Self> {
        // Through a link, and not over it.
        let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        let (file, hidden_name) = match unnamed::create(folder_of(&path)) {
            Some(file) => (file, None),
            None => {
                let (file, name) = with_hidden_name(&path, |name| File::create_new(name))?.into_parts();
                (file, Some(name))
            }
        };
        if let Ok(replaced) = fs::metadata(&path) {
            if !replaced.is_file() {
                return Err(io::Error::other("it is not a regular file"));
            }
            file.set_permissions(replaced.permissions())?;
        }
        Ok(Self { file, hidden_name, path })
    }

    /// What would be left behind if the process ended now.
    pub fn hidden_name(&self) -> Option<&Path> {
        self.hidden_name.as_deref()
    }

    pub fn finish(self) -> io::Result<()> {
        self.file.sync_all()?;
        let hidden_name = match self.hidden_name {
            Some(name) => name,
            None => with_hidden_name(&self.path, |name| unnamed::link(&self.file, name))?.into_temp_path(),
        };
        Ok(hidden_name.persist(self.path)?)
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

/// Has `create` make a file under a hidden name next to `path`.
fn with_hidden_name<T>(
    path: &Path,
    create: impl FnMut(&Path) -> io::Result<T>,
) -> io::Result<NamedTempFile<T>> {
    tempfile::Builder::new().prefix(".facteur").make_in(folder_of(path), create)
}

#[cfg(not(target_os = "linux"))]
mod unnamed {
    use super::*;

    pub fn create(_: &Path) -> Option<File> {
        None
    }

    pub fn link(_: &File, _: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}
