//! The server, for gRPC and HTTP on one port, and its life cycle.
//!
//! A request goes from `transport` through `dispatch` to `grpc` or `web`, then through `service` to `scheduler`.
//! Its memory is reserved in the `budget` first. Its work is a `Task`: `texts` to parse, or a `lookup` in the index.

mod background;
mod body;
mod budget;
mod call;
mod codec;
mod cors;
mod cost;
mod dispatch;
mod generated;
mod grpc;
mod headers;
mod index_error;
mod lock;
mod lookup;
mod lookup_query;
mod method;
mod metrics;
mod record;
mod reload;
mod requests;
mod responses;
mod scheduler;
mod security;
mod service;
mod texts;
mod traces;
mod transport;
mod web;

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use anyhow::{Context, anyhow};
use futures::{Stream, StreamExt};
use http::HeaderValue;
use prometheus::Registry;
use tokio::net::TcpListener;
use tokio::sync::watch;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;

use self::background::Background;
use self::budget::MemoryBudget;
use self::cors::Cors;
use self::dispatch::Dispatcher;
use self::metrics::ServerMetrics;
use self::reload::Reloader;
pub use self::reload::ServerFiles;
pub use self::scheduler::MAX_QUEUE_SIZE;
use self::scheduler::{Pipeline, Scheduler, SchedulerSettings};
use self::security::Security;
pub use self::security::{BearerToken, Tls};
use self::service::Service;
use self::traces::Traces;
use self::transport::Transport;

/// After a fatal failure, time for the calls in flight and the health watchers to hear of it.
const FATAL_EXIT_DELAY: Duration = Duration::from_secs(2);
const EXPIRY_CHECK_INTERVAL: Duration = Duration::from_hours(6);

/// The flags of `facteur serve`, which docs/operations.md describes.
#[derive(Clone)]
pub struct ServerOptions {
    pub listen: String,
    pub metrics_listen: Option<String>,
    pub cors_origins: Vec<HeaderValue>,
    pub threads: usize,
    pub batch_wait: Duration,
    pub queue_size: Option<usize>,
    pub max_memory: usize,
    pub max_connections: usize,
    pub max_connection_age: Duration,
    pub keepalive: Duration,
    pub idle_timeout: Duration,
    pub shutdown_delay: Duration,
    pub shutdown_timeout: Duration,
}

/// Loaded and listening, but not yet accepting.
pub struct Server {
    pub listener: TcpListener,
    pub metrics_listener: Option<TcpListener>,
    config: ServerOptions,
    registry: Registry,
    is_serving: watch::Sender<bool>,
    dispatcher: Arc<Dispatcher>,
    reloader: Reloader,
}

impl Server {
    pub async fn start(config: ServerOptions, files: Box<dyn ServerFiles>) -> anyhow::Result<Self> {
        let registry = Registry::new();
        let metrics = Arc::new(ServerMetrics::register(&registry)?);
        let budget = MemoryBudget::new(config.max_memory, metrics.budget_refusals.clone());
        metrics::register_budget(&registry, budget.clone(), config.max_memory)?;
        let security = load_security(&*files, &registry)?;
        let scheduler = start_scheduler(&*files, &config, &registry)?;

        let listener = bind(&config.listen).await?;
        let mut metrics_listener = None;
        if let Some(address) = &config.metrics_listen {
            let address = metrics_listener.insert(bind(address).await?).local_addr()?;
            tracing::info!("metrics at http://{address}/metrics");
        }
        let address = listener.local_addr()?;
        let model = scheduler.pipeline.load().parser.info().clone();
        tracing::info!(
            model = model.name,
            device = model.device,
            threads = config.threads,
            "listening on {address}"
        );

        security.warn_of_expiry();

        let is_serving = watch::Sender::new(true);
        let service = Arc::new(Service {
            scheduler: scheduler.clone(),
            is_serving: is_serving.subscribe(),
            closing: CancellationToken::new(),
        });
        let dispatcher = Arc::new(Dispatcher {
            grpc_routes: grpc::routes(service.clone())?,
            web_routes: web::routes(service.clone()),
            background: Background::start(config.threads.div_ceil(2))
                .context("cannot start the background threads")?,
            service,
            security: security.clone(),
            cors: Cors::new(&config.cors_origins),
            budget,
            metrics: metrics.clone(),
            // A cluster may set these variables for all its programs, so they must not stop this one.
            traces: Traces::from_environment()
                .inspect_err(|error| tracing::warn!("no spans will be exported: {error:#}"))
                .unwrap_or_default(),
            idle_timeout: config.idle_timeout,
        });
        let reloader = Reloader { files, scheduler, security, metrics };
        Ok(Self { listener, metrics_listener, config, registry, is_serving, dispatcher, reloader })
    }

    /// Serves until `stops` yields, then finishes what it has accepted. A second stop cuts the delay short.
    pub async fn run(
        self,
        mut stops: impl Stream<Item = ()> + Unpin,
        reloads: impl Stream<Item = ()> + Unpin + Send + 'static,
    ) -> anyhow::Result<()> {
        let Self { listener, metrics_listener, config, registry, is_serving, dispatcher, reloader } = self;
        let transport = Arc::new(Transport {
            dispatcher: dispatcher.clone(),
            max_connections: config.max_connections,
            max_age: config.max_connection_age,
            keepalive: config.keepalive,
        });
        let all_closed = tokio::spawn(transport.serve(listener));
        if let Some(listener) = metrics_listener {
            tokio::spawn(transport::serve_metrics(
                listener,
                metrics::routes(registry, is_serving.subscribe()),
            ));
        }
        let _reloading = AbortOnDropHandle::new(tokio::spawn(watch_files(reloader, reloads)));

        let Service { scheduler, closing, .. } = &*dispatcher.service;
        // Never dropped: a worker would then free the GPU's memory while the driver shuts down with the process.
        std::mem::forget(scheduler.clone());
        let fatal = tokio::select! {
            fatal = scheduler.fatal() => Some(fatal),
            Some(()) = stops.next() => None,
        };
        is_serving.send_replace(false);
        if fatal.is_some() {
            sleep(FATAL_EXIT_DELAY).await;
        } else {
            tracing::info!(delay = ?config.shutdown_delay, "stopping; a second signal skips the delay");
            timeout(config.shutdown_delay, stops.next()).await.ok();
            closing.cancel();
            if timeout(config.shutdown_timeout, all_closed).await.is_err() {
                tracing::warn!("some connections did not finish in {:?}", config.shutdown_timeout);
            }
        }
        if let Some(traces) = dispatcher.traces.clone() {
            traces.flush().await;
        }
        fatal.map_or(Ok(()), |fatal| Err(anyhow!(fatal).context("the server must be restarted")))
    }
}

fn load_security(files: &dyn ServerFiles, registry: &Registry) -> anyhow::Result<Arc<Security>> {
    let security = Arc::new(Security::default());
    security.tls.store(files.tls()?.map(Arc::new));
    security.token.store(files.token()?.map(Arc::new));
    if security.certificate_expiry().is_some() {
        let security = security.clone();
        let seconds = move || {
            let expiry = security.certificate_expiry().unwrap_or(SystemTime::UNIX_EPOCH);
            expiry.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_secs_f64()
        };
        let name = "facteur_certificate_expiry_timestamp_seconds";
        metrics::register_gauge(registry, name, "When the TLS certificate expires.", seconds)?;
    }
    Ok(security)
}

fn start_scheduler(
    files: &dyn ServerFiles,
    config: &ServerOptions,
    registry: &Registry,
) -> anyhow::Result<Arc<Scheduler>> {
    let pipeline =
        Pipeline { parser: reload::load_parser(files)?, geocoder: files.geocoder()?.map(Arc::new) };
    let settings = SchedulerSettings {
        threads: config.threads,
        batch_tokens: pipeline.parser.batch_tokens(),
        batch_wait: config.batch_wait,
        queue_size: config.queue_size,
    };
    Ok(Arc::new(Scheduler::start(pipeline, settings, registry).context("cannot start the compute threads")?))
}

async fn bind(address: &str) -> anyhow::Result<TcpListener> {
    TcpListener::bind(address).await.with_context(|| format!("cannot listen on {address}"))
}

/// Reloads when asked, and warns at intervals of a certificate that is expiring.
async fn watch_files(reloader: Reloader, mut reloads: impl Stream<Item = ()> + Unpin) {
    let reloader = Arc::new(reloader);
    loop {
        tokio::select! {
            () = sleep(EXPIRY_CHECK_INTERVAL) => reloader.security.warn_of_expiry(),
            Some(()) = reloads.next() => {
                let reloader = reloader.clone();
                tokio::task::spawn_blocking(move || reloader.reload()).await.ok();
            }
        }
    }
}

/// What the tests need.
pub mod internal {
    pub use super::{Server, ServerFiles, ServerOptions};
    pub use crate::bench::built_in_texts;
    pub use crate::client::proto;
}
