//! Where output goes. A file appears whole, or not at all.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, Once, PoisonError};

use tempfile::TempPath;

/// The named drafts of this process, to remove if it is interrupted.
static DRAFTS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

pub struct Destination(Target);

enum Target {
    /// Standard output, a pipe or a device.
    Stream(Box<dyn Write + Send>),
    /// Written next to `path`, and then renamed. Where the system allows it, the draft has no name until it is
    /// whole, so that even a killed run leaves nothing behind.
    File { draft: File, draft_name: Option<TempPath>, path: PathBuf },
}

impl Destination {
    pub(in crate::files) fn standard_output() -> Self {
        Self(Target::Stream(Box::new(io::stdout())))
    }

    /// Fails now if `path` could not be written later.
    pub(in crate::files) fn create(path: &Path) -> io::Result<Self> {
        if path.exists() {
            let existing = File::options().write(true).open(path)?;
            if !existing.metadata()?.is_file() {
                return Ok(Self(Target::Stream(Box::new(existing))));
            }
        }
        // Through a link, and not over it.
        let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        let (draft, draft_name) = match unnamed::create(folder_of(&path)) {
            Some(draft) => (draft, None),
            // Made as any new file is, and not private as temporary ones are.
            None => {
                name_draft(&path, |name| File::create_new(name)).map(|(draft, name)| (draft, Some(name)))?
            }
        };
        if let Ok(replaced) = fs::metadata(&path) {
            draft.set_permissions(replaced.permissions())?;
        }
        Ok(Self(Target::File { draft, draft_name, path }))
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.flush()?;
        let Target::File { draft, draft_name, path } = self.0 else { return Ok(()) };
        draft.sync_all()?;
        let draft_name = match draft_name {
            Some(name) => name,
            None => name_draft(&path, |name| unnamed::link(&draft, name))?.1,
        };
        Ok(draft_name.persist(path)?)
    }

    fn writer(&mut self) -> &mut dyn Write {
        match &mut self.0 {
            Target::Stream(stream) => stream,
            Target::File { draft, .. } => draft,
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

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

/// Has `create` make a file under a hidden name next to `path`, which Ctrl-C removes.
fn name_draft<T>(path: &Path, create: impl FnMut(&Path) -> io::Result<T>) -> io::Result<(T, TempPath)> {
    const INTERRUPTED: i32 = 130;
    static HANDLER: Once = Once::new();
    let drafts = || DRAFTS.lock().unwrap_or_else(PoisonError::into_inner);
    HANDLER.call_once(|| {
        let remove_drafts = move || {
            let drafts = drafts();
            drafts.iter().for_each(|draft| drop(fs::remove_file(draft)));
            std::process::exit(INTERRUPTED)
        };
        ctrlc::set_handler(remove_drafts).ok();
    });
    let mut drafts = drafts();
    let (created, name) =
        tempfile::Builder::new().prefix(".facteur").make_in(folder_of(path), create)?.into_parts();
    drafts.push(name.to_path_buf());
    Ok((created, name))
}

#[cfg(target_os = "linux")]
mod unnamed {
    use std::os::fd::AsRawFd;

    use rustix::fs::{AtFlags, CWD, Mode, OFlags};

    use super::*;

    /// `None` on file systems that have no such files, and without `/proc`.
    pub fn create(folder: &Path) -> Option<File> {
        let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
        let file = File::from(rustix::fs::open(folder, flags, Mode::from_raw_mode(0o666)).ok()?);
        Path::new(&path_of(&file)).exists().then_some(file)
    }

    pub fn link(file: &File, name: &Path) -> io::Result<()> {
        Ok(rustix::fs::linkat(CWD, path_of(file), CWD, name, AtFlags::SYMLINK_FOLLOW)?)
    }

    fn path_of(file: &File) -> String {
        format!("/proc/self/fd/{}", file.as_raw_fd())
    }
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
