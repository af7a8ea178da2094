//! Compute threads that fail or are slow. The server runs in this process, on an encoder that does so on demand.

use std::time::Duration;

use facteur::internal::encoder::{Batch, DeviceError, Encoder, cpu};
use facteur::internal::server::{Server, ServerFiles, ServerOptions};
use facteur::{Model, Parser};
use futures::stream::pending;
use tokio::sync::Semaphore;
use tokio::task::JoinHandle;
use tonic::Code;
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_client::HealthClient;

use crate::overload::TYPICAL;
use crate::process::metric;
use crate::raw::{RawClient, framed, read};
use crate::{batch, client, connect, open_ended, single, soon, until};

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

struct FaultyModel(fn(usize));

impl ServerFiles for FaultyModel {
    fn parser(&self) -> anyhow::Result<Parser> {
        let model = Model::small()?;
        Ok(Parser::with_encoder(&model, Box::new(Faulty(cpu::fastest(model.weights()), self.0)))?)
    }
}

fn config() -> ServerOptions {
    ServerOptions {
        listen: "127.0.0.1:0".into(),
        metrics_listen: None,
        cors_origins: Vec::new(),
        threads: 1,
        batch_wait: Duration::ZERO,
        queue_size: Some(16),
        max_memory: 64 << 20,
        max_connections: 10,
        max_connection_age: Duration::from_hours(1),
        keepalive: Duration::from_hours(1),
        idle_timeout: Duration::from_hours(1),
        shutdown_delay: Duration::ZERO,
        shutdown_timeout: Duration::ZERO,
    }
}

async fn serve(config: ServerOptions, fault: fn(usize)) -> (String, JoinHandle<anyhow::Result<()>>) {
    let server = Server::start(config, Box::new(FaultyModel(fault))).await.unwrap();
    (server.listener.local_addr().unwrap().to_string(), tokio::spawn(server.run(pending(), pending())))
}

#[tokio::test]
async fn a_panic_fails_its_batch_alone_and_gives_back_its_room() {
    let (address, _) = serve(config(), |tokens| assert_ne!(tokens, MARKERS)).await;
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

    let (address, server) = serve(config(), |tokens| {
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
    assert_eq!(soon(server).await.unwrap().unwrap_err().root_cause().to_string(), "a compute thread died");
}

#[tokio::test]
async fn a_model_that_fails_its_warm_up_is_never_served() {
    struct Broken;
    impl Encoder for Broken {
        fn forward(&self, _: &Batch) -> Result<Vec<f32>, DeviceError> {
            Err(DeviceError("ordered to fail".into()))
        }

        fn device(&self) -> &str {
            "broken"
        }
    }
    impl ServerFiles for Broken {
        fn parser(&self) -> anyhow::Result<Parser> {
            Ok(Parser::with_encoder(&Model::small()?, Box::new(Broken))?)
        }
    }

    let error = Server::start(config(), Box::new(Broken)).await.err().unwrap();
    assert_eq!(format!("{error:#}"), "the model failed its warm-up: the device failed: ordered to fail");
}

/// Makes a forward pass wait for one of the permits, so that a test decides how much is computed.
fn wait_for(passes: &Semaphore) {
    futures::executor::block_on(passes.acquire()).unwrap().forget();
}

/// A server with a long queue, whose metrics are read from a blocking thread: tests need the multi-thread runtime.
struct Watched {
    address: String,
    monitoring: String,
}

impl Watched {
    async fn start(fault: fn(usize)) -> Self {
        let config = ServerOptions {
            queue_size: Some(1_000_000),
            metrics_listen: Some("127.0.0.1:0".into()),
            ..config()
        };
        let server = Server::start(config, Box::new(FaultyModel(fault))).await.unwrap();
        let [address, monitoring] = [&server.listener, server.metrics_listener.as_ref().unwrap()]
            .map(|listener| listener.local_addr().unwrap().to_string());
        tokio::spawn(server.run(pending(), pending()));
        Self { address, monitoring }
    }

    async fn until_queued(&self, texts: usize) {
        until(|| metric(&self.monitoring, "queue_addresses") >= texts as f64).await;
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_single_call_passes_bulk_work_on_its_own_connection() {
    // The first is for the warm-up.
    static PASSES: Semaphore = Semaphore::const_new(1);
    let server = Watched::start(|_| wait_for(&PASSES)).await;
    let mut client = client(&server.address).await;
    for _ in 0..5 {
        let mut client = client.clone();
        tokio::spawn(async move { client.parse_batch(batch(&[TYPICAL; 1000])).await });
    }
    let _stream = client.parse_stream(open_ended(64, TYPICAL)).await.unwrap();
    server.until_queued(5064).await;
    let call = tokio::spawn(async move { client.parse(single("Caen")).await });
    server.until_queued(5065).await;
    // The bulk work needs about eighty.
    PASSES.add_permits(4);
    soon(call).await.unwrap().unwrap();
}

#[tokio::test(flavor = "multi_thread")]
async fn connections_that_send_costly_batches_do_not_hold_up_another() {
    static PASSES: Semaphore = Semaphore::const_new(1);
    let server = Watched::start(|_| wait_for(&PASSES)).await;
    for _ in 0..2 {
        let mut costly = client(&server.address).await;
        tokio::spawn(async move { costly.parse_batch(batch(&["a ".repeat(500).as_str(); 100])).await });
    }
    server.until_queued(200).await;
    let mut client = client(&server.address).await;
    let call = tokio::spawn(async move { client.parse_batch(batch(&[TYPICAL; 100])).await });
    server.until_queued(300).await;
    // First come, first served, it would need over two hundred.
    PASSES.add_permits(60);
    soon(call).await.unwrap().unwrap();
}

#[tokio::test(flavor = "multi_thread")]
async fn a_call_that_recent_batches_say_cannot_finish_is_failed_before_its_deadline() {
    static PASSES: Semaphore = Semaphore::const_new(2);
    let slow_if_empty = |tokens| {
        wait_for(&PASSES);
        std::thread::sleep(Duration::from_millis(if tokens == MARKERS { 500 } else { 0 }));
    };
    let server = Watched::start(slow_if_empty).await;
    let mut raw = RawClient::connect(&server.address).await;
    // After this, the server expects a batch of 1,000 to take minutes.
    raw.call("Parse", &[], framed(&single(""))).await;

    // The thread is held on this call while the two batches are queued.
    let _held = raw.send("Parse", &[], framed(&single("Caen"))).await;
    until(|| metric(&server.monitoring, "batch_addresses_count") == 2.0).await;
    let request = framed(&batch(&[TYPICAL; 1000]));
    let hurried = raw.send("ParseBatch", &[("grpc-timeout", "50S")], request.clone()).await;
    server.until_queued(1001).await;
    let patient = raw.send("ParseBatch", &[("grpc-timeout", "9H")], request).await;
    server.until_queued(2001).await;
    PASSES.add_permits(1000);
    assert_eq!(read(hurried).await.status.message(), "the server is too busy to answer before the deadline");
    assert!(!soon(patient).await.unwrap().headers().contains_key("grpc-status"));
}
