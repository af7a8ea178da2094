//! `facteur serve`: runs the server.

use std::io;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, ensure};
use clap::builder::RangedU64ValueParser;
use futures::stream::{self, BoxStream, StreamExt};
use http::{HeaderValue, Uri};

use super::engine::Engine;
use super::log::LogFormat;
use super::values::{TokenSource, duration, memory_size, positive_duration, read_text};
use crate::Parser;
use crate::geocode::Geocoder;
use crate::server::{BearerToken, MAX_QUEUE_SIZE, Server, ServerFiles, ServerOptions, Tls};

const RELEASE_MEMORY_INTERVAL: Duration = Duration::from_secs(1);

#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  facteur serve --listen 0.0.0.0:50051 --metrics-listen 0.0.0.0:9090 --threads 4\n\n\
                  SIGHUP reloads the model, the index, the certificate and the token."
)]
pub struct ServeArgs {
    /// The address and port to listen on, for gRPC and HTTP
    #[arg(long, env = "FACTEUR_LISTEN", default_value = "127.0.0.1:50051", value_name = "HOST:PORT", value_parser = host_and_port)]
    listen: String,
    /// Also answer /metrics and /health here, in plain HTTP
    #[arg(long, env = "FACTEUR_METRICS_LISTEN", value_name = "HOST:PORT", value_parser = host_and_port)]
    metrics_listen: Option<String>,
    /// An index that `facteur index` built, to geocode with. It is read into memory. With no FILE, your own
    #[arg(long, env = "FACTEUR_INDEX", value_name = "FILE")]
    index: Option<Option<PathBuf>>,
    /// The budget for all requests and answers, of all clients together
    #[arg(long, env = "FACTEUR_MAX_MEMORY", default_value = "256MiB", value_name = "SIZE", value_parser = memory_size)]
    max_memory: usize,
    /// How to write the log
    #[arg(long, env = "FACTEUR_LOG_FORMAT", default_value = "text")]
    pub log_format: LogFormat,
    #[command(flatten)]
    engine: Engine,
    #[command(flatten)]
    batching: BatchingFlags,
    #[command(flatten)]
    connections: ConnectionFlags,
    #[command(flatten)]
    security: SecurityFlags,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Batching")]
struct BatchingFlags {
    /// Tokens in a full forward pass, reckoned from the texts' lengths [default: 1024, or 16384 on a GPU]
    #[arg(long, env = "FACTEUR_BATCH_TOKENS", value_name = "N", value_parser = RangedU64ValueParser::<usize>::new().range(..=u64::from(u32::MAX)))]
    batch_tokens: Option<usize>,
    /// How long a text may wait for its batch to fill
    #[arg(long, env = "FACTEUR_BATCH_WAIT", default_value = "0s", value_name = "TIME", value_parser = duration)]
    batch_wait: Duration,
    /// Typical addresses that may be waiting or being computed: half for streams, half for calls [default: 16384, or 8 batches for each thread if that is more]
    #[arg(long, env = "FACTEUR_QUEUE_SIZE", value_name = "N", value_parser = RangedU64ValueParser::<usize>::new().range(16..=MAX_QUEUE_SIZE as u64))]
    queue_size: Option<usize>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Connections and shutdown")]
struct ConnectionFlags {
    /// Further connections are closed at once
    #[arg(long, env = "FACTEUR_MAX_CONNECTIONS", default_value = "4096", value_name = "N")]
    max_connections: NonZeroUsize,
    /// When to ask a client to reconnect, give or take a tenth. Open calls and streams run to their end
    #[arg(long, env = "FACTEUR_MAX_CONNECTION_AGE", default_value = "5m", value_name = "TIME", value_parser = positive_duration)]
    max_connection_age: Duration,
    /// Ping a peer that has been silent so long, and drop it if it takes as long again to answer
    #[arg(long, env = "FACTEUR_KEEPALIVE", default_value = "30s", value_name = "TIME", value_parser = positive_duration)]
    keepalive: Duration,
    /// End a call whose client takes so long to read an answer, or to finish a request. A long stream gets up to ten times this
    #[arg(long, env = "FACTEUR_IDLE_TIMEOUT", default_value = "1m", value_name = "TIME", value_parser = positive_duration)]
    idle_timeout: Duration,
    /// After SIGTERM or SIGINT, how long to go on accepting while balancers notice
    #[arg(long, env = "FACTEUR_SHUTDOWN_DELAY", default_value = "5s", value_name = "TIME", value_parser = duration)]
    shutdown_delay: Duration,
    /// How long then to wait for what was accepted
    #[arg(long, env = "FACTEUR_SHUTDOWN_TIMEOUT", default_value = "19s", value_name = "TIME", value_parser = duration)]
    shutdown_timeout: Duration,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Security")]
struct SecurityFlags {
    /// Use TLS, with this certificate chain (PEM)
    #[arg(long, env = "FACTEUR_TLS_CERT", value_name = "FILE", requires = "tls_key")]
    tls_cert: Option<PathBuf>,
    /// Its private key (PEM)
    #[arg(long, env = "FACTEUR_TLS_KEY", value_name = "FILE", requires = "tls_cert")]
    tls_key: Option<PathBuf>,
    /// Admit only clients with a certificate from this authority (PEM)
    #[arg(long, env = "FACTEUR_TLS_CLIENT_CA", value_name = "FILE", requires = "tls_cert")]
    tls_client_ca: Option<PathBuf>,
    /// Let the web pages of this origin read answers, such as https://example.org, or * for any. May be repeated
    #[arg(long, env = "FACTEUR_CORS_ORIGIN", value_name = "ORIGIN", value_delimiter = ',', value_parser = origin)]
    cors_origin: Vec<HeaderValue>,
    #[command(flatten)]
    token: TokenSource,
}

impl ServerFiles for ServeArgs {
    fn parser(&self) -> anyhow::Result<Parser> {
        self.engine.load_for_batches(self.batching.batch_tokens)
    }

    fn geocoder(&self) -> anyhow::Result<Option<Geocoder>> {
        let Some(named) = &self.index else { return Ok(None) };
        Ok(Some(Geocoder::load(super::index::named_or_default(named.as_deref())?)?))
    }

    fn tls(&self) -> anyhow::Result<Option<Tls>> {
        let SecurityFlags { tls_cert: Some(chain), tls_key: Some(key), tls_client_ca, .. } = &self.security
        else {
            return Ok(None);
        };
        let client_authorities = tls_client_ca.as_deref().map(read_text).transpose()?;
        let tls = Tls::new(&read_text(chain)?, &read_text(key)?, client_authorities.as_deref());
        tls.map(Some).context("cannot set up TLS")
    }

    fn token(&self) -> anyhow::Result<Option<BearerToken>> {
        Ok(self.security.token.read()?.as_deref().map(BearerToken::new))
    }
}

fn host_and_port(text: &str) -> anyhow::Result<String> {
    let has_port =
        text.rsplit_once(':').is_some_and(|(host, port)| !host.is_empty() && port.parse::<u16>().is_ok());
    ensure!(has_port, "expected a host and a port, such as 127.0.0.1:50051");
    Ok(text.to_owned())
}

/// As a browser writes it, since it is compared byte for byte: in lower case, and without the scheme's usual port.
fn origin(text: &str) -> anyhow::Result<HeaderValue> {
    const EXPECTED: &str = "expected a scheme and a host with no path, such as https://example.org, or *";
    let text = text.trim().to_ascii_lowercase();
    if text == "*" {
        return Ok(HeaderValue::from_static("*"));
    }
    let uri = text.parse::<Uri>().ok().filter(|uri| uri.path() == "/" && uri.query().is_none());
    let uri = uri.context(EXPECTED)?;
    let (scheme, host) = uri.scheme_str().zip(uri.host()).context(EXPECTED)?;
    let origin = match (scheme, uri.port_u16()) {
        ("http", Some(80)) | ("https", Some(443)) | (_, None) => format!("{scheme}://{host}"),
        (_, Some(port)) => format!("{scheme}://{host}:{port}"),
    };
    origin.try_into().context(EXPECTED)
}

pub fn run(args: ServeArgs) -> anyhow::Result<ExitCode> {
    // The usual soft limit is 1,024, and each connection takes one.
    rlimit::increase_nofile_limit(u64::MAX).ok();
    // A single call costs the network about as much as it does the model.
    let network_threads = args.engine.threads();
    let runtime =
        tokio::runtime::Builder::new_multi_thread().worker_threads(network_threads).enable_all().build()?;
    runtime.block_on(async {
        let Signals { stops, reloads } = Signals::watch().context("cannot watch for signals")?;
        tokio::spawn(release_free_memory());
        Server::start(args.config(), Box::new(args)).await?.run(stops, reloads).await
    })?;
    Ok(ExitCode::SUCCESS)
}

impl ServeArgs {
    fn config(&self) -> ServerOptions {
        ServerOptions {
            listen: self.listen.clone(),
            metrics_listen: self.metrics_listen.clone(),
            cors_origins: self.security.cors_origin.clone(),
            threads: self.engine.threads(),
            batch_wait: self.batching.batch_wait,
            queue_size: self.batching.queue_size,
            max_memory: self.max_memory,
            max_connections: self.connections.max_connections.get(),
            max_connection_age: self.connections.max_connection_age,
            keepalive: self.connections.keepalive,
            idle_timeout: self.connections.idle_timeout,
            shutdown_delay: self.connections.shutdown_delay,
            shutdown_timeout: self.connections.shutdown_timeout,
        }
    }
}

/// The allocator gives memory back to the system only while it is being used, so an idle server would keep its peak.
async fn release_free_memory() {
    loop {
        tokio::time::sleep(RELEASE_MEMORY_INTERVAL).await;
        mimalloc::collect(true);
    }
}

struct Signals {
    stops: BoxStream<'static, ()>,
    reloads: BoxStream<'static, ()>,
}

impl Signals {
    #[cfg(unix)]
    fn watch() -> io::Result<Self> {
        use tokio::signal::unix::{SignalKind, signal};

        let watch =
            |kind| signal(kind).map(|mut signal| stream::poll_fn(move |context| signal.poll_recv(context)));
        Ok(Self {
            stops: stream::select(watch(SignalKind::terminate())?, watch(SignalKind::interrupt())?).boxed(),
            reloads: watch(SignalKind::hangup())?.boxed(),
        })
    }

    #[cfg(windows)]
    fn watch() -> io::Result<Self> {
        let mut ctrl_c = tokio::signal::windows::ctrl_c()?;
        let stops = stream::poll_fn(move |context| ctrl_c.poll_recv(context)).boxed();
        Ok(Self { stops, reloads: stream::pending().boxed() })
    }
}
