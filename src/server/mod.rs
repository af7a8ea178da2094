//! The gRPC server: the address parser, health and reflection.

pub mod proto;
mod service;
mod stream;

use std::sync::Arc;
use std::time::Duration;

use tokio::net::TcpListener;
use tonic::transport::Server;
use tonic::transport::server::TcpIncoming;
use tonic_health::ServingStatus;

use self::proto::address_parser_server::{AddressParserServer, SERVICE_NAME};
pub use self::service::MAX_BATCH_TEXTS;
use self::service::{MAX_REQUEST_BYTES, Service};
use crate::encoder::DeviceError;
use crate::scheduler::Scheduler;

/// Further calls on a connection wait in the client.
const MAX_CALLS_PER_CONNECTION: u32 = 256;
/// Bytes that a client may send on one call before the server reads them.
const CALL_WINDOW_BYTES: u32 = 128 << 10;
/// After the device fails, time for the calls in flight and the health watchers to hear of it.
const LAST_WORDS: Duration = Duration::from_secs(2);

#[derive(Debug, thiserror::Error)]
pub enum ServerError {
    #[error(transparent)]
    Reflection(#[from] tonic_reflection::server::Error),
    #[error(transparent)]
    Transport(#[from] tonic::transport::Error),
    #[error("the device failed, and only a restart can recover it")]
    Device(#[source] DeviceError),
}

/// Answers on `listener` for as long as the future is polled, or until the device fails.
pub async fn serve(listener: TcpListener, scheduler: Arc<Scheduler>) -> Result<(), ServerError> {
    let (reporter, health) = tonic_health::server::health_reporter();
    let report = async |status| {
        for service in ["", SERVICE_NAME] {
            reporter.set_service_status(service, status).await;
        }
    };
    report(ServingStatus::Serving).await;
    let reflection = || {
        tonic_reflection::server::Builder::configure()
            .register_encoded_file_descriptor_set(proto::DESCRIPTORS)
            .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
    };
    let server = Server::builder()
        .max_concurrent_streams(MAX_CALLS_PER_CONNECTION)
        .initial_stream_window_size(CALL_WINDOW_BYTES)
        // Room for every call's window, or a stalled stream would block the others on its connection.
        .initial_connection_window_size(MAX_CALLS_PER_CONNECTION * CALL_WINDOW_BYTES)
        .add_service(
            AddressParserServer::new(Service(scheduler.clone())).max_decoding_message_size(MAX_REQUEST_BYTES),
        )
        .add_service(health)
        .add_service(reflection().build_v1()?)
        .add_service(reflection().build_v1alpha()?)
        .serve_with_incoming(TcpIncoming::from(listener).with_nodelay(Some(true)));
    let failure = async {
        let failure = scheduler.device_failure().await;
        report(ServingStatus::NotServing).await;
        tokio::time::sleep(LAST_WORDS).await;
        failure
    };
    tokio::select! {
        outcome = server => Ok(outcome?),
        failure = failure => Err(ServerError::Device(failure)),
    }
}
