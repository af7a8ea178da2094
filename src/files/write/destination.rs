//! Where output goes: a stream, or a file that appears only once it is whole.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, Once, PoisonError};

use crate::draft::Draft;

pub struct Destination(DestinationKind);

enum DestinationKind {
    /// Standard output, a pipe or a device.
    Stream(Box<dyn Write + Send>),
    File(Draft),
}

impl Destination {
    pub(in crate::files) fn standard_output() -> Self {
        Self(DestinationKind::Stream(Box::new(io::stdout())))
    }

    /// Fails now if `path` could not be written later.
    pub(in crate::files) fn create(path: &Path) -> io::Result<Self> {
        if path.exists() {
            let existing = File::options().write(true).open(path)?;
            if !existing.metadata()?.is_file() {
                return Ok(Self(DestinationKind::Stream(Box::new(existing))));
            }
        }
        let draft = Draft::create(path)?;
        if let Some(name) = draft.hidden_name() {
            remove_on_ctrl_c(name);
        }
        Ok(Self(DestinationKind::File(draft)))
    }

    pub fn finish(self) -> io::Result<()> {
        match self.0 {
            DestinationKind::Stream(mut stream) => stream.flush(),
            DestinationKind::File(draft) => draft.finish(),
        }
    }

    fn writer(&mut self) -> &mut dyn Write {
        match &mut self.0 {
            DestinationKind::Stream(stream) => stream,
            DestinationKind::File(draft) => &mut draft.file,
        }
    }
}

impl Write for Destination {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer().flush()
    }
}

fn remove_on_ctrl_c(path: &Path) {
    const INTERRUPTED: i32 = 130;
    static HANDLER: Once = Once::new();
    static PATHS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
    let paths = || PATHS.lock().unwrap_or_else(PoisonError::into_inner);
    paths().push(path.to_owned());
    HANDLER.call_once(|| {
        let remove_all = move || {
            paths().iter().for_each(|path| drop(fs::remove_file(path)));
            std::process::exit(INTERRUPTED)
        };
        ctrlc::set_handler(remove_all).ok();
    });
}
