//! Compute threads that fail or are slow. The server runs in this process, on an encoder that does so on demand.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::Duration;

use facteur::internal::encoder::{Batch, DeviceError, Encoder, cpu};
use facteur::internal::server::{Config, Server, Sources};
use facteur::{Model, Parser};
use futures::stream::pending;
use tokio::task::JoinHandle;
use tonic::Code;
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_client::HealthClient;

use crate::raw::{RawClient, framed};
use crate::{batch, client, connect, single, soon, until};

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

impl Sources for FaultyModel {
    fn parser(&self) -> anyhow::Result<Parser> {
        let model = Model::small()?;
        Ok(Parser::with_encoder(&model, Box::new(Faulty(cpu::fastest(model.weights()), self.0)))?)
    }
}

fn config() -> Config {
    Config {
        listen: "127.0.0.1:0".into(),
        metrics_listen: None,
        threads: 1,
        batch_wait: Duration::ZERO,
        queue_size: 16,
        max_memory: 64 << 20,
        max_connections: 10,
        max_connection_age: Duration::from_hours(1),
        keepalive: Duration::from_hours(1),
        idle_timeout: Duration::from_hours(1),
        shutdown_delay: Duration::ZERO,
        shutdown_timeout: Duration::ZERO,
    }
}

async fn serve(config: Config, fault: fn(usize)) -> (String, JoinHandle<anyhow::Result<()>>) {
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
    impl Sources for Broken {
        fn parser(&self) -> anyhow::Result<Parser> {
            Ok(Parser::with_encoder(&Model::small()?, Box::new(Broken))?)
        }
    }

    let error = Server::start(config(), Box::new(Broken)).await.err().unwrap();
    assert_eq!(format!("{error:#}"), "the model failed its warm-up: the device failed: ordered to fail");
}

#[tokio::test]
async fn a_call_that_recent_batches_say_cannot_finish_is_failed_before_its_deadline() {
    static IS_SLOW: AtomicBool = AtomicBool::new(true);
    static BATCHES: AtomicUsize = AtomicUsize::new(0);
    let slow = |_| {
        BATCHES.fetch_add(1, Ordering::Relaxed);
        std::thread::sleep(Duration::from_millis(if IS_SLOW.load(Ordering::Relaxed) { 500 } else { 1 }));
    };
    let (address, _) = serve(Config { queue_size: 100_000, ..config() }, slow).await;
    let mut raw = RawClient::connect(&address).await;
    // After this, the server expects a batch of 1,000 to take minutes.
    raw.call("Parse", &[], framed(&single(""))).await;

    // The thread is busy with the first call while the two batches are queued.
    let request = framed(&batch(&["12 rue de la Paix 75002 Paris"; 1000]));
    let before = BATCHES.load(Ordering::Relaxed);
    let _busy = raw.send("Parse", &[], framed(&single(""))).await;
    until(|| BATCHES.load(Ordering::Relaxed) > before).await;
    let hurried = raw.send("ParseBatch", &[("grpc-timeout", "50S")], request.clone()).await;
    let patient = raw.send("ParseBatch", &[("grpc-timeout", "9H")], request).await;
    let refusal = crate::raw::read(hurried).await.status;
    assert_eq!(refusal.message(), "the server is too busy to answer before the deadline");
    IS_SLOW.store(false, Ordering::Relaxed);
    assert!(!soon(patient).await.unwrap().headers().contains_key("grpc-status"));
}
