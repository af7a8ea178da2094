//! `facteur serve`: runs the gRPC server.

use std::io;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use clap::builder::RangedU64ValueParser;
use futures::{Stream, StreamExt, stream};
use prometheus::Registry;
use tokio::net::TcpListener;
use tokio_rustls::TlsAcceptor;

use super::engine::Engine;
use super::log::LogFormat;
use super::values::{TokenSource, duration, positive_duration, read_text};
use crate::server::scheduler::{Scheduler, Settings};
use crate::server::{Server, Token, tls_acceptor};

#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  facteur serve --listen 0.0.0.0:50051 --metrics-listen 0.0.0.0:9090 --threads 4"
)]
pub struct Args {
    /// The address and port to listen on
    #[arg(long, env = "FACTEUR_LISTEN", default_value = "127.0.0.1:50051", value_name = "HOST:PORT", value_parser = host_and_port)]
    listen: String,
    /// Also answer /metrics and /health here, in plain HTTP
    #[arg(long, env = "FACTEUR_METRICS_LISTEN", value_name = "HOST:PORT", value_parser = host_and_port)]
    metrics_listen: Option<String>,
    /// How to write the log
    #[arg(long, env = "FACTEUR_LOG_FORMAT", default_value = "text")]
    pub log_format: LogFormat,
    #[command(flatten)]
    engine: Engine,
    #[command(flatten)]
    batching: Batching,
    #[command(flatten)]
    life: Life,
    #[command(flatten)]
    security: Security,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Batching")]
struct Batching {
    /// Tokens in a full forward pass, reckoned from the texts' lengths [default: 1024, or 16384 on a GPU]
    #[arg(long, env = "FACTEUR_BATCH_TOKENS", value_name = "N", value_parser = RangedU64ValueParser::<usize>::new().range(..=u64::from(u32::MAX)))]
    batch_tokens: Option<usize>,
    /// How long a text may wait for its batch to fill
    #[arg(long, env = "FACTEUR_BATCH_WAIT", default_value = "0s", value_name = "TIME", value_parser = duration)]
    batch_wait: Duration,
    /// Typical addresses that may be waiting or being computed: half for streams, half for calls
    #[arg(long, env = "FACTEUR_QUEUE_SIZE", default_value_t = 16384, value_name = "N", value_parser = RangedU64ValueParser::<usize>::new().range(16..=10_000_000))]
    queue_size: usize,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Connections and shutdown")]
struct Life {
    /// Further connections are closed at once
    #[arg(long, env = "FACTEUR_MAX_CONNECTIONS", default_value = "4096", value_name = "N")]
    max_connections: NonZeroUsize,
    /// When to ask a client to reconnect, give or take a tenth. Open calls and streams run to their end
    #[arg(long, env = "FACTEUR_MAX_CONNECTION_AGE", default_value = "5m", value_name = "TIME", value_parser = positive_duration)]
    max_connection_age: Duration,
    /// Ping a peer that has been silent so long, and drop it if it takes as long again to answer
    #[arg(long, env = "FACTEUR_KEEPALIVE", default_value = "30s", value_name = "TIME", value_parser = positive_duration)]
    keepalive: Duration,
    /// After SIGTERM or SIGINT, how long to go on accepting while balancers notice
    #[arg(long, env = "FACTEUR_SHUTDOWN_DELAY", default_value = "5s", value_name = "TIME", value_parser = duration)]
    shutdown_delay: Duration,
    /// How long then to wait for what was accepted
    #[arg(long, env = "FACTEUR_SHUTDOWN_TIMEOUT", default_value = "19s", value_name = "TIME", value_parser = duration)]
    shutdown_timeout: Duration,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Security")]
struct Security {
    /// Use TLS, with this certificate chain (PEM)
    #[arg(long, env = "FACTEUR_TLS_CERT", value_name = "FILE", requires = "tls_key")]
    tls_cert: Option<PathBuf>,
    /// Its private key (PEM)
    #[arg(long, env = "FACTEUR_TLS_KEY", value_name = "FILE", requires = "tls_cert")]
    tls_key: Option<PathBuf>,
    /// Admit only clients with a certificate from this authority (PEM)
    #[arg(long, env = "FACTEUR_TLS_CLIENT_CA", value_name = "FILE", requires = "tls_cert")]
    tls_client_ca: Option<PathBuf>,
    #[command(flatten)]
    token: TokenSource,
}

impl Security {
    fn tls(&self) -> anyhow::Result<Option<TlsAcceptor>> {
        let Some((chain, key)) = self.tls_cert.as_ref().zip(self.tls_key.as_ref()) else { return Ok(None) };
        let client_authorities = self.tls_client_ca.as_deref().map(read_text).transpose()?;
        let acceptor = tls_acceptor(&read_text(chain)?, &read_text(key)?, client_authorities.as_deref());
        acceptor.map(Some).map_err(anyhow::Error::from_boxed).context("cannot set up TLS")
    }
}

fn host_and_port(text: &str) -> Result<String, &'static str> {
    let has_port =
        text.rsplit_once(':').is_some_and(|(host, port)| !host.is_empty() && port.parse::<u16>().is_ok());
    has_port.then(|| text.to_owned()).ok_or("expected a host and a port, such as 127.0.0.1:50051")
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    // A single call costs the network about as much as it does the model.
    let network_threads = args.engine.threads();
    tokio::runtime::Builder::new_multi_thread()
        .worker_threads(network_threads)
        .enable_all()
        .build()?
        .block_on(serve(args))?;
    Ok(ExitCode::SUCCESS)
}

async fn serve(
    Args { listen, metrics_listen, engine, batching, life, security, .. }: Args,
) -> anyhow::Result<()> {
    let signals = signals().context("cannot watch for signals")?;
    let (tls, token) = (security.tls()?, security.token.read()?.as_deref().map(Token::new));
    // The usual soft limit is 1,024, and each connection takes one.
    rlimit::increase_nofile_limit(u64::MAX).ok();

    let (parser, batch_tokens) = engine.load_for_batches(batching.batch_tokens)?;
    let Batching { batch_wait, queue_size, .. } = batching;
    let (threads, registry) = (engine.threads(), Registry::new());
    let scheduler =
        Scheduler::start(parser, Settings { threads, batch_tokens, batch_wait, queue_size }, &registry);
    let scheduler = Arc::new(scheduler.context("cannot start the compute threads")?);
    // Or a worker would be freeing the GPU while the process, and the driver with it, shuts down.
    std::mem::forget(scheduler.clone());

    let bind = async |address: &str| {
        TcpListener::bind(address).await.with_context(|| format!("cannot listen on {address}"))
    };
    let (listener, mut monitoring_listener) = (bind(&listen).await?, None);
    if let Some(address) = &metrics_listen {
        let address = monitoring_listener.insert(bind(address).await?).local_addr()?;
        tracing::info!("metrics at http://{address}/metrics");
    }
    let (model, address) = (scheduler.model(), listener.local_addr()?);
    tracing::info!(model = model.name, device = model.device, threads, "listening on {address}");

    let Life { max_connections, max_connection_age, keepalive, shutdown_delay, shutdown_timeout } = life;
    let server = Server {
        listener,
        monitoring_listener,
        scheduler,
        registry,
        tls,
        token,
        max_connections: max_connections.get(),
        max_connection_age,
        keepalive,
        shutdown_delay,
        shutdown_timeout,
    };
    Ok(server.run(signals).await?)
}

fn signals() -> io::Result<impl Stream<Item = ()> + Unpin> {
    #[cfg(unix)]
    let signals = {
        use tokio::signal::unix::{SignalKind, signal};
        [signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?]
    };
    #[cfg(windows)]
    let signals = [tokio::signal::windows::ctrl_c()?];
    Ok(stream::select_all(
        signals.map(|mut signal| stream::poll_fn(move |context| signal.poll_recv(context)).boxed()),
    ))
}
