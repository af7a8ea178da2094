//! Bugs in a compute thread. The binary has none to order, so the server runs here, on an encoder that does.

use std::sync::Arc;
use std::time::Duration;

use facteur::internal::encoder::{Batch, DeviceError, Encoder, cpu};
use facteur::internal::server::{Scheduler, Server, ServerError, Settings};
use facteur::{Model, Parser};
use prometheus::Registry;
use tokio::net::TcpListener;
use tokio::task::JoinHandle;
use tonic::Code;
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_client::HealthClient;

use crate::{client, connect, single, soon};

/// Calls the function with each batch's count of tokens.
struct Faulty(Box<dyn Encoder>, fn(usize));

impl Encoder for Faulty {
    fn forward(&self, batch: &Batch) -> Result<Vec<f32>, DeviceError> {
        self.1(batch.tokens());
        self.0.forward(batch)
    }

    fn device(&self) -> &str {
        self.0.device()
    }
}

/// The tokens of an empty text.
const MARKERS: usize = 2;

async fn serve(fault: fn(usize)) -> (String, JoinHandle<Result<(), ServerError>>) {
    let (model, registry) = (Model::small().unwrap(), Registry::new());
    let parser =
        Parser::with_encoder(&model, Box::new(Faulty(cpu::fastest(model.weights()), fault))).unwrap();
    let settings = Settings { threads: 1, batch_tokens: 1024, batch_wait: Duration::ZERO, queue_size: 16 };
    let server = Server {
        listener: TcpListener::bind("127.0.0.1:0").await.unwrap(),
        monitoring_listener: None,
        scheduler: Arc::new(Scheduler::start(parser, settings, &registry).unwrap()),
        registry,
        tls: None,
        token: None,
        max_connections: 10,
        max_connection_age: Duration::from_hours(1),
        keepalive: Duration::from_hours(1),
        shutdown_delay: Duration::ZERO,
        shutdown_timeout: Duration::ZERO,
    };
    (server.listener.local_addr().unwrap().to_string(), tokio::spawn(server.run(futures::stream::pending())))
}

#[tokio::test]
async fn a_panic_fails_its_batch_alone_and_gives_back_its_room() {
    let (address, _) = serve(|tokens| assert_ne!(tokens, MARKERS)).await;
    let mut client = client(&address).await;
    for _ in 0..40 {
        assert_eq!(soon(client.parse(single(""))).await.unwrap_err().code(), Code::Internal);
    }
    assert!(soon(client.parse(single("Caen"))).await.is_ok());
}

#[tokio::test]
async fn a_dead_thread_fails_calls_then_health_then_the_server() {
    /// Dropping the caught panic panics again, outside the batch.
    struct Bomb;
    impl Drop for Bomb {
        fn drop(&mut self) {
            panic!("ordered to die");
        }
    }

    let (address, server) = serve(|tokens| {
        if tokens == MARKERS {
            std::panic::panic_any(Bomb)
        }
    })
    .await;
    let mut health = HealthClient::new(connect(&address).await);
    let mut health = health.watch(HealthCheckRequest::default()).await.unwrap().into_inner();
    assert_eq!(soon(health.message()).await.unwrap().unwrap().status(), ServingStatus::Serving);
    let mut client = client(&address).await;
    soon(client.parse(single(""))).await.unwrap_err();
    assert_eq!(soon(health.message()).await.unwrap().unwrap().status(), ServingStatus::NotServing);
    assert_eq!(soon(client.parse(single("Caen"))).await.unwrap_err().code(), Code::Unavailable);
    assert!(matches!(soon(server).await.unwrap(), Err(ServerError::Fatal(_))));
}

#[tokio::test]
async fn a_model_that_fails_its_warm_up_is_never_served() {
    let (address, server) = serve(|_| panic!("ordered to panic")).await;
    assert!(soon(server).await.is_err());
    assert!(tokio::net::TcpStream::connect(address).await.is_err());
}
