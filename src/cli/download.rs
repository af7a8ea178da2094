//! `facteur index --download`: its flags, its progress, and the folder that keeps the files until they are indexed.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, anyhow, bail};
use http::Uri;

use super::progress::{Progress, say};
use super::values::positive_duration;
use crate::geocode::download::{Area, BAN_URL, Downloader, Event, file_names, must_have_rows};

const LOCK_NAME: &str = "lock";

#[derive(clap::Args)]
#[group(skip)]
#[command(next_help_heading = "Downloading")]
pub struct DownloadArgs {
    /// Fetch the addresses and lieux-dits of `france`, or of departments such as 22,29,35,56
    #[arg(long, value_name = "AREAS", value_delimiter = ',')]
    download: Vec<Area>,
    /// The folder that holds the BAN's files, or a mirror of it
    #[arg(long, env = "FACTEUR_DOWNLOAD_FROM", default_value = BAN_URL, value_name = "URL", value_parser = web_url)]
    download_from: Uri,
    /// How long the server may be silent
    #[arg(long, default_value = "30s", value_name = "TIME", value_parser = positive_duration, requires = "download")]
    timeout: Duration,
    /// How many times in a row a file is asked for again, when nothing more of it has come
    #[arg(long, default_value_t = 6, value_name = "N", requires = "download")]
    retries: usize,
}

/// Whole files, in a folder that no other run can use while this exists.
pub struct Downloads {
    pub files: Vec<PathBuf>,
    folder: PathBuf,
    _lock: File,
}

fn web_url(text: &str) -> Result<Uri, &'static str> {
    let is_web = |url: &Uri| matches!(url.scheme_str(), Some("http" | "https"));
    text.parse().ok().filter(is_web).ok_or("expected a URL that starts with http:// or https://")
}

impl DownloadArgs {
    /// Into a folder beside `index`. `None` if nothing was asked for.
    pub fn fetch(&self, index: &Path) -> anyhow::Result<Option<Downloads>> {
        if self.download.is_empty() {
            return Ok(None);
        }
        let mut downloads = Downloads::start(index.with_added_extension("download"))?;
        let downloader = Downloader::new(&self.download_from, self.timeout, self.retries);
        let host = self.download_from.host().unwrap_or_default();
        for name in file_names(&self.download) {
            say(format_args!("downloading {name} from {host}"));
            let progress = Progress::new("bytes", false);
            let outcome = downloader.fetch(&name, &downloads.folder, |event| match event {
                Event::Received { new, done, total } => {
                    progress.advance(new, || total.map(|total| done as f64 / total as f64));
                }
                Event::Retrying(error) => progress.say(format_args!("{error}; trying again")),
            });
            downloads.files.push(outcome.with_context(|| {
                format!(
                    "the index is as it was, and the same command resumes from {}. Cannot download {name}",
                    downloads.folder.display()
                )
            })?);
        }
        Ok(Some(downloads))
    }
}

/// Passes on whether the downloaded `file` had rows. One that is unreadable, or wrongly empty, is removed, since it would
/// otherwise be resumed for ever.
pub fn check(file: &Path, has_rows: anyhow::Result<bool>) -> anyhow::Result<bool> {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let outcome = match has_rows {
        Ok(false) if must_have_rows(&name) => Err(anyhow!("the server sent no addresses")),
        outcome => outcome,
    };
    outcome.with_context(|| {
        fs::remove_file(file).ok();
        format!("the index is as it was, and the same command fetches {name} again")
    })
}

impl Downloads {
    fn start(folder: PathBuf) -> anyhow::Result<Self> {
        let lock = fs::create_dir_all(&folder).and_then(|()| File::create(folder.join(LOCK_NAME)));
        let lock = lock.with_context(|| format!("cannot write in {}", folder.display()))?;
        // Some network file systems have no locks, and a download there is still worth trying.
        if let Err(TryLockError::WouldBlock) = lock.try_lock() {
            bail!("another run is downloading into {}", folder.display());
        }
        Ok(Self { files: Vec::new(), folder, _lock: lock })
    }

    /// Removes what downloads put in the folder, and then the folder if it holds nothing else.
    pub fn remove(&self) {
        let is_ours = |name: &str| name == LOCK_NAME || name.ends_with(".csv.gz.version");
        for entry in fs::read_dir(&self.folder).into_iter().flatten().flatten() {
            if entry.file_name().to_str().is_some_and(is_ours) {
                fs::remove_file(entry.path().with_extension("")).ok();
                fs::remove_file(entry.path()).ok();
            }
        }
        fs::remove_dir(&self.folder).ok();
    }
}
