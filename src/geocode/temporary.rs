//! Temporary files, for what is too large to keep in memory.

use std::fs::File;
use std::io;

/// It has no name, and is deleted when it is closed.
pub fn temporary_file() -> io::Result<File> {
    tempfile::tempfile().map_err(|error| {
        let folder = std::env::temp_dir();
        io::Error::other(format!(
            "cannot create a temporary file in {}: {error}; set TMPDIR to another folder",
            folder.display()
        ))
    })
}
