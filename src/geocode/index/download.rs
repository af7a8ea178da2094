//! Fetches the BAN's files into a folder, and resumes those that an earlier attempt or run left there.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::Duration;

use backon::{BlockingRetryable, ExponentialBuilder};
use flate2::read::MultiGzDecoder;
use http::header::{CONTENT_LENGTH, CONTENT_RANGE, ETAG, IF_RANGE, LAST_MODIFIED, RANGE, TRANSFER_ENCODING};
use http::{HeaderName, Response, StatusCode, Uri};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Body};

use crate::country::france::official_names::department;
use crate::geocode::cryptography;

pub const BAN_URL: &str = "https://adresse.data.gouv.fr/data/ban/adresses/latest/csv/";
/// Jitter makes each backoff up to twice as long.
const FIRST_BACKOFF: Duration = Duration::from_millis(250);
const LONGEST_BACKOFF: Duration = Duration::from_secs(30);
/// Five times the largest file. A server that sends more would otherwise fill the disk.
const MAX_FILE_BYTES: u64 = 5_000_000_000;
const BUFFER_BYTES: usize = 1 << 16;
/// The BAN publishes empty files for these.
const EMPTY_TERRITORIES: [&str; 2] = ["984", "989"];

/// All France, or a department.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Area {
    France,
    Department(&'static str),
}

#[derive(Debug, thiserror::Error)]
#[error("expected `france`, or departments' codes such as 01,2A,974")]
pub struct AreaError;

impl FromStr for Area {
    type Err = AreaError;

    fn from_str(text: &str) -> Result<Self, AreaError> {
        match format!("{:0>2}", text.trim().to_ascii_uppercase()).as_str() {
            "FRANCE" => Ok(Self::France),
            code => department(code).map(|department| Self::Department(department.code)).ok_or(AreaError),
        }
    }
}

/// The names of the files of addresses and of lieux-dits that cover `areas`, each once.
pub fn file_names(areas: &[Area]) -> Vec<String> {
    let mut areas = if areas.contains(&Area::France) { vec![Area::France] } else { areas.to_vec() };
    areas.sort_unstable();
    areas.dedup();
    let names = |area| match area {
        Area::France => ["adresses-france.csv.gz", "lieux-dits-beta-france.csv.gz"].map(str::to_owned),
        Area::Department(code) => {
            [format!("adresses-{code}.csv.gz"), format!("lieux-dits-{code}-beta.csv.gz")]
        }
    };
    areas.into_iter().flat_map(names).collect()
}

/// Whether the file `name` would be wrong if it had no rows. Any area may be without lieux-dits.
pub fn must_have_rows(name: &str) -> bool {
    name.starts_with("adresses-") && !is_published_empty(name)
}

fn is_published_empty(name: &str) -> bool {
    EMPTY_TERRITORIES.iter().any(|code| name.contains(code))
}

#[derive(Debug, thiserror::Error)]
pub enum DownloadError {
    #[error("the server answered {0}")]
    Status(StatusCode),
    #[error("the connection failed: {0}")]
    Connection(ureq::Error),
    #[error("the server closed the connection before the end of the file")]
    Cut,
    #[error("the server sent another part of the file than was asked for")]
    WrongRange,
    #[error("the server sent over {MAX_FILE_BYTES} bytes")]
    TooLarge,
    #[error(transparent)]
    Disk(#[from] io::Error),
}

impl DownloadError {
    fn is_worth_a_retry(&self) -> bool {
        match self {
            Self::Status(status) => {
                status.is_server_error()
                    || [StatusCode::REQUEST_TIMEOUT, StatusCode::TOO_MANY_REQUESTS].contains(status)
            }
            Self::Connection(_) | Self::Cut | Self::WrongRange => true,
            Self::TooLarge | Self::Disk(_) => false,
        }
    }
}

/// What a download tells its caller as it goes.
pub enum Event<'a> {
    /// `new` bytes came, so that `done` of the file's `total` are on disk.
    Received {
        new: usize,
        done: u64,
        total: Option<u64>,
    },
    Retrying(&'a DownloadError),
}

pub struct Downloader {
    agent: Agent,
    /// With a final slash.
    folder_url: String,
    retries: usize,
}

impl Downloader {
    /// `timeout` is how long the server may be silent. `retries` counts failures in a row that bring nothing new.
    /// The proxy is that of the usual environment variables.
    pub fn new(folder_url: &Uri, timeout: Duration, retries: usize) -> Self {
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::PlatformVerifier)
            .unversioned_rustls_crypto_provider(cryptography::provider().into());
        let agent = Agent::config_builder()
            .tls_config(tls.build())
            .https_only(folder_url.scheme_str() == Some("https"))
            .http_status_as_error(false)
            .timeout_resolve(Some(timeout))
            .timeout_connect(Some(timeout))
            .timeout_per_read(Some(timeout))
            .timeout_per_write(Some(timeout))
            .user_agent(concat!("facteur/", env!("CARGO_PKG_VERSION")));
        let folder_url = format!("{}/", folder_url.to_string().trim_end_matches('/'));
        Self { agent: agent.build().new_agent(), folder_url, retries }
    }

    /// Fetches the file `name` into `folder`. It gets the time at which the server says that it was last modified.
    pub fn fetch(&self, name: &str, folder: &Path, tell: impl Fn(Event)) -> Result<PathBuf, DownloadError> {
        let path = folder.join(name);
        let mut copy = LocalCopy::open(&path)?;
        let backoff = ExponentialBuilder::new()
            .with_min_delay(FIRST_BACKOFF)
            .with_max_delay(LONGEST_BACKOFF)
            .with_jitter()
            .with_max_times(self.retries);
        loop {
            let longest = copy.longest;
            // Each failure comes with whether the file has grown, since the count of retries then starts again.
            let outcome =
                (|| self.attempt(name, &mut copy, &tell).map_err(|error| (error, copy.longest > longest)))
                    .retry(backoff)
                    .when(|(error, has_grown)| error.is_worth_a_retry() && !has_grown)
                    .notify(|(error, _), _| tell(Event::Retrying(error)))
                    .call();
            match outcome {
                Ok(()) => return Ok(path),
                Err((error, true)) if error.is_worth_a_retry() => tell(Event::Retrying(&error)),
                Err((error, _)) => return Err(error),
            }
        }
    }

    fn attempt(&self, name: &str, copy: &mut LocalCopy, tell: &impl Fn(Event)) -> Result<(), DownloadError> {
        let mut request = self.agent.get([&self.folder_url, name].concat());
        let start = copy.file.seek(SeekFrom::End(0))?;
        let version = copy.version().filter(|_| start > 0);
        if let Some(version) = &version {
            // The server sends the rest if its file is still the same, and else the whole of the new one.
            request = request.header(RANGE, format!("bytes={start}-")).header(IF_RANGE, version);
        }
        let response = request.call().map_err(DownloadError::Connection)?;
        let range = header(&response, CONTENT_RANGE).unwrap_or_default();
        let is_same_file =
            version.is_some() && version_of(&response).is_none_or(|new| Some(new) == version.as_deref());
        match response.status() {
            StatusCode::OK => copy.restart(version_of(&response))?,
            StatusCode::PARTIAL_CONTENT if is_same_file && range.starts_with(&format!("bytes {start}-")) => {}
            StatusCode::RANGE_NOT_SATISFIABLE if is_same_file && range == format!("bytes */{start}") => {
                return Ok(());
            }
            StatusCode::PARTIAL_CONTENT | StatusCode::RANGE_NOT_SATISFIABLE => {
                copy.restart(None)?;
                return Err(DownloadError::WrongRange);
            }
            status => return Err(DownloadError::Status(status)),
        }
        // Otherwise the body ends with the connection, and only its contents can show a cut.
        let marks_its_end =
            [CONTENT_LENGTH, TRANSFER_ENCODING].iter().any(|name| response.headers().contains_key(name));
        copy.append(response, tell)?;
        if marks_its_end || !copy.is_cut(is_published_empty(name))? {
            Ok(())
        } else {
            Err(DownloadError::Cut)
        }
    }
}

/// The start of a file of the server's. Beside it, a small file says which version it is the start of.
struct LocalCopy {
    file: File,
    version_path: PathBuf,
    /// The most bytes that it has held in this run.
    longest: u64,
}

impl LocalCopy {
    fn open(path: &Path) -> io::Result<Self> {
        let file = File::options().read(true).write(true).create(true).truncate(false).open(path)?;
        Ok(Self { longest: file.metadata()?.len(), file, version_path: path.with_added_extension("version") })
    }

    fn version(&self) -> Option<String> {
        fs::read_to_string(&self.version_path).ok().filter(|version| !version.is_empty())
    }

    fn restart(&mut self, version: Option<&str>) -> io::Result<()> {
        self.file.set_len(0)?;
        self.file.rewind()?;
        fs::write(&self.version_path, version.unwrap_or_default())
    }

    /// Whether it stops before the end of its gzip. Other faults are for the index's builder to name.
    fn is_cut(&mut self, may_be_empty: bool) -> io::Result<bool> {
        if self.file.metadata()?.len() == 0 {
            return Ok(!may_be_empty);
        }
        self.file.rewind()?;
        let inflated = io::copy(&mut MultiGzDecoder::new(&self.file), &mut io::sink());
        Ok(inflated.is_err_and(|error| error.kind() == io::ErrorKind::UnexpectedEof))
    }

    fn append(&mut self, response: Response<Body>, tell: &impl Fn(Event)) -> Result<(), DownloadError> {
        let mut done = self.file.stream_position()?;
        let total = response.body().content_length().map(|length| done.saturating_add(length));
        let modified = header(&response, LAST_MODIFIED).and_then(|date| httpdate::parse_http_date(date).ok());
        let mut body = response.into_body().into_reader();
        let mut buffer = vec![0; BUFFER_BYTES];
        loop {
            let new = body.read(&mut buffer).map_err(|error| DownloadError::Connection(error.into()))?;
            if new == 0 {
                return Ok(modified.map_or(Ok(()), |time| self.file.set_modified(time))?);
            }
            done += new as u64;
            if done > MAX_FILE_BYTES {
                return Err(DownloadError::TooLarge);
            }
            self.file.write_all(&buffer[..new])?;
            self.longest = self.longest.max(done);
            tell(Event::Received { new, done, total });
        }
    }
}

fn header(response: &Response<Body>, name: HeaderName) -> Option<&str> {
    response.headers().get(name)?.to_str().ok()
}

/// What `If-Range` takes: a strong entity tag, or else a date.
fn version_of(response: &Response<Body>) -> Option<&str> {
    header(response, ETAG).filter(|tag| !tag.starts_with("W/")).or_else(|| header(response, LAST_MODIFIED))
}
