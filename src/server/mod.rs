//! The gRPC server and its life cycle.
//!
//! A request goes from `listener` through `connection` and `call` to `service`, and so to the scheduler.

mod backlog;
mod bodies;
mod call;
mod connection;
mod headers;
mod listener;
mod monitoring;
mod outcome;
mod record;
pub mod scheduler;
mod security;
mod service;
mod stream;

use std::sync::Arc;
use std::time::Duration;

use futures::{Stream, StreamExt};
use prometheus::Registry;
use tokio::net::TcpListener;
use tokio::time::{sleep, timeout};
use tokio_rustls::TlsAcceptor;
use tokio_util::sync::CancellationToken;
use tonic::service::Routes;
use tonic_health::ServingStatus;
use tonic_health::server::HealthReporter;

use self::call::Calls;
use self::connection::Connections;
use self::record::Metrics;
pub use self::security::{Token, tls_acceptor};
use self::service::Service;
use crate::client::proto::address_parser_server::{AddressParserServer, SERVICE_NAME};
use crate::client::proto::{self, MAX_REQUEST_BYTES};
use crate::parser::ParseError;
use crate::server::scheduler::{Fatal, Scheduler};

/// After a fatal failure, time for the calls in flight and the health watchers to hear of it.
const LAST_WORDS: Duration = Duration::from_secs(2);
/// The whole server, and our service.
const HEALTH_NAMES: [&str; 2] = ["", SERVICE_NAME];

#[derive(Debug, thiserror::Error)]
pub enum ServerError {
    #[error(transparent)]
    Reflection(#[from] tonic_reflection::server::Error),
    #[error(transparent)]
    Metrics(#[from] prometheus::Error),
    #[error("the model failed its warm-up")]
    WarmUp(#[source] ParseError),
    #[error("the server must be restarted")]
    Fatal(#[source] Fatal),
}

pub struct Server {
    pub listener: TcpListener,
    /// For metrics and health in plain HTTP.
    pub monitoring_listener: Option<TcpListener>,
    pub scheduler: Arc<Scheduler>,
    pub registry: Registry,
    pub tls: Option<TlsAcceptor>,
    pub token: Option<Token>,
    pub max_connections: usize,
    pub max_connection_age: Duration,
    /// The silence after which a peer is pinged, and the time that it then has to answer.
    pub keepalive: Duration,
    /// How long to go on accepting once told to stop, while balancers notice.
    pub shutdown_delay: Duration,
    /// How long then to wait for what was accepted.
    pub shutdown_timeout: Duration,
}

impl Server {
    /// Serves until `signals` yields, then drains. A second signal cuts the delay short.
    pub async fn run(self, mut signals: impl Stream<Item = ()> + Unpin) -> Result<(), ServerError> {
        self.scheduler.parser().parse("1 rue de la Paix 75002 Paris").map_err(ServerError::WarmUp)?;
        let (health, unready, closing) =
            (HealthReporter::new(), CancellationToken::new(), CancellationToken::new());
        report(&health, ServingStatus::Serving).await;

        let metrics = Arc::new(Metrics::register(&self.registry)?);
        let routes =
            routes(Service { scheduler: self.scheduler.clone(), closing: closing.clone() }, &health)?;
        let connections = Arc::new(Connections {
            calls: Calls { routes, token: self.token, metrics: metrics.clone(), closing: closing.clone() },
            tls: self.tls,
            max_age: self.max_connection_age,
            keepalive: self.keepalive,
        });
        let serve = move |socket| connections.clone().serve(socket);
        let accepting =
            listener::accept(self.listener, self.max_connections, closing.clone(), Some(metrics), serve);
        let drained = tokio::spawn(accepting);
        if let Some(listener) = self.monitoring_listener {
            tokio::spawn(monitoring::serve(listener, self.registry, unready.clone()));
        }

        let fatal = tokio::select! {
            fatal = self.scheduler.fatal() => Some(fatal),
            Some(()) = signals.next() => None,
        };
        unready.cancel();
        report(&health, ServingStatus::NotServing).await;
        if let Some(fatal) = fatal {
            sleep(LAST_WORDS).await;
            return Err(ServerError::Fatal(fatal));
        }

        tracing::info!(delay = ?self.shutdown_delay, "stopping; a second signal skips the delay");
        timeout(self.shutdown_delay, signals.next()).await.ok();
        closing.cancel();
        if timeout(self.shutdown_timeout, drained).await.is_err() {
            tracing::warn!("some connections did not finish in {:?}", self.shutdown_timeout);
        }
        Ok(())
    }
}

async fn report(health: &HealthReporter, status: ServingStatus) {
    for name in HEALTH_NAMES {
        health.set_service_status(name, status).await;
    }
}

fn routes(service: Service, health: &HealthReporter) -> Result<Routes, ServerError> {
    use tonic_health::pb::health_server::HealthServer;
    use tonic_health::server::HealthService;

    let reflection = || {
        tonic_reflection::server::Builder::configure()
            .register_encoded_file_descriptor_set(proto::DESCRIPTORS)
            .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
    };
    let routes = Routes::new(AddressParserServer::new(service).max_decoding_message_size(MAX_REQUEST_BYTES))
        .add_service(HealthServer::new(HealthService::from_health_reporter(health.clone())))
        .add_service(reflection().build_v1()?)
        .add_service(reflection().build_v1alpha()?);
    Ok(routes.prepare())
}

/// What the tests need.
pub mod internal {
    pub use super::scheduler::{Scheduler, Settings};
    pub use super::{Server, ServerError};
    pub use crate::bench::built_in_texts;
    pub use crate::client::proto;
}
