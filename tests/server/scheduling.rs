//! Batching and overload. The real encoder sits behind a gate, so the tests decide what waits in the queue.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;

use facteur::encoder::{Batch, DeviceError, Encoder, cpu};
use facteur::labelled::LabelledRow;
use facteur::scheduler::{Scheduler, Settings};
use facteur::server::proto::{parse_result, parse_stream_response};
use facteur::{Model, Parser};
use tokio::net::TcpListener;
use tokio_stream::StreamExt;
use tonic::Code;

use crate::{batch, client, common, single, soon, streamed};

/// Each forward pass waits for an order to panic, until the sender of orders is dropped.
struct Gated {
    encoder: Box<dyn Encoder>,
    orders: Mutex<mpsc::Receiver<Panic>>,
    batch_sizes: Arc<Mutex<Vec<usize>>>,
}

struct Panic;

impl Encoder for Gated {
    fn forward(&self, batch: &Batch) -> Result<Vec<f32>, DeviceError> {
        self.batch_sizes.lock().unwrap().push(batch.sequences().len());
        let order = self.orders.lock().unwrap().recv();
        assert!(order.is_err(), "ordered to panic");
        self.encoder.forward(batch)
    }

    fn device(&self) -> &str {
        self.encoder.device()
    }
}

struct Server {
    address: String,
    scheduler: Arc<Scheduler>,
    gate: Option<mpsc::Sender<Panic>>,
    batch_sizes: Arc<Mutex<Vec<usize>>>,
}

impl Server {
    /// Its one forward pass is held at the gate with a call that takes one place in the queue.
    async fn busy(queue_size: usize) -> Self {
        let model = Model::small().unwrap();
        let (gate, orders) = mpsc::channel();
        let batch_sizes = Arc::<Mutex<Vec<usize>>>::default();
        let gated = Gated {
            encoder: cpu::fastest(model.weights()),
            orders: orders.into(),
            batch_sizes: batch_sizes.clone(),
        };
        let settings = Settings { threads: 3, passes: 1, batch_tokens: 1024 };
        let scheduler = Arc::new(
            Scheduler::start(Parser::with_encoder(&model, Box::new(gated)).unwrap(), &settings, queue_size)
                .unwrap(),
        );
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = listener.local_addr().unwrap().to_string();
        tokio::spawn(facteur::server::serve(listener, scheduler.clone()));

        let _ticket = scheduler.submit_call(&["Brest".into()]).unwrap();
        until(|| batch_sizes.lock().unwrap().len() == 1).await;
        Self { address, scheduler, gate: Some(gate), batch_sizes }
    }

    async fn until_queued(&self, texts: usize) {
        until(|| self.scheduler.queued() >= texts).await;
    }

    fn open_gate(&mut self) {
        self.gate = None;
    }
}

async fn until(condition: impl Fn() -> bool) {
    soon(async {
        while !condition() {
            tokio::time::sleep(Duration::from_millis(1)).await;
        }
    })
    .await;
}

#[tokio::test]
async fn separate_connections_share_a_forward_pass_and_get_the_answers_they_get_alone() {
    let mut server = Server::busy(100).await;
    let texts: Vec<_> =
        common::fixture_rows::<LabelledRow>("labelled.jsonl").into_iter().map(|row| row.text).collect();
    let mut calls = Vec::new();
    for (index, text) in texts.iter().cloned().enumerate() {
        let mut client = client(&server.address).await;
        calls.push(tokio::spawn(async move {
            match index % 3 {
                0 => client.parse(single(&text)).await.unwrap().into_inner().address.unwrap(),
                1 => match client
                    .parse_batch(batch(&[&text]))
                    .await
                    .unwrap()
                    .into_inner()
                    .results
                    .remove(0)
                    .outcome
                {
                    Some(parse_result::Outcome::Address(address)) => address,
                    other => panic!("{other:?}"),
                },
                _ => {
                    let mut answers = client
                        .parse_stream(tokio_stream::once(streamed("", &text)))
                        .await
                        .unwrap()
                        .into_inner();
                    match answers.message().await.unwrap().unwrap().outcome {
                        Some(parse_stream_response::Outcome::Address(address)) => address,
                        other => panic!("{other:?}"),
                    }
                }
            }
        }));
    }
    server.until_queued(texts.len()).await;
    server.open_gate();
    let together = soon(futures::future::try_join_all(calls)).await.unwrap();
    assert_eq!(*server.batch_sizes.lock().unwrap(), [1, texts.len()]);

    let mut client = client(&server.address).await;
    for (text, together) in texts.iter().zip(together) {
        assert_eq!(client.parse(single(text)).await.unwrap().into_inner().address.unwrap(), together);
    }
}

#[tokio::test]
async fn calls_that_do_not_fit_are_refused_whole_until_there_is_room() {
    let mut server = Server::busy(10).await;
    let mut client = client(&server.address).await;
    assert_eq!(
        soon(client.parse_batch(batch(&["Caen"; 5]))).await.unwrap_err().code(),
        Code::ResourceExhausted
    );
    assert_eq!(server.scheduler.queued(), 0);

    let mut filler = client.clone();
    let admitted = tokio::spawn(async move { filler.parse_batch(batch(&["Caen"; 4])).await });
    server.until_queued(4).await;
    assert_eq!(soon(client.parse(single("Caen"))).await.unwrap_err().code(), Code::ResourceExhausted);

    server.open_gate();
    assert_eq!(soon(admitted).await.unwrap().unwrap().into_inner().results.len(), 4);
    assert!(client.parse_batch(batch(&["Caen"; 5])).await.is_ok());
}

#[tokio::test]
async fn a_stream_fills_only_its_share_and_is_slowed_not_refused() {
    let mut server = Server::busy(10).await;
    let mut client = client(&server.address).await;
    let requests = tokio_stream::iter(1..=999).map(|number| streamed(number, &format!("{number} rue Haute")));
    let mut answers = client.parse_stream(requests).await.unwrap().into_inner();
    server.until_queued(5).await;
    let call = tokio::spawn(async move { client.parse_batch(batch(&["Caen"; 4])).await });
    server.until_queued(9).await;
    assert_eq!(server.scheduler.queued(), 9);

    server.open_gate();
    assert!(soon(call).await.unwrap().is_ok());
    for number in 1..=999 {
        let answer = soon(answers.message()).await.unwrap().unwrap();
        let Some(parse_stream_response::Outcome::Address(address)) = answer.outcome else {
            panic!("{answer:?}")
        };
        assert_eq!((answer.id, address.query), (number.to_string(), format!("{number} rue haute")));
    }
}

#[tokio::test]
async fn an_unread_stream_is_stopped_and_blocks_not_even_its_own_connection() {
    let mut server = Server::busy(10).await;
    server.open_gate();
    let sent = Arc::new(AtomicUsize::new(0));
    let counter = sent.clone();
    let requests = tokio_stream::iter(0..5000).map(move |_| {
        counter.fetch_add(1, Ordering::Relaxed);
        streamed("x".repeat(20_000), "Brest")
    });
    let mut client = client(&server.address).await;
    let _unread = client.parse_stream(requests).await.unwrap();
    let mut sent_before = usize::MAX;
    while sent.load(Ordering::Relaxed) != sent_before {
        sent_before = sent.load(Ordering::Relaxed);
        tokio::time::sleep(Duration::from_millis(200)).await;
    }

    let requests = tokio_stream::iter(0..5000).map(|id| streamed(id, "Caen"));
    let answers = soon(client.parse_stream(requests)).await.unwrap().into_inner();
    assert_eq!(soon(answers.collect::<Result<Vec<_>, _>>()).await.unwrap().len(), 5000);
    // The transport's buffers hold a few megabytes; the window would hold 512 more if ids were free.
    assert!(sent.load(Ordering::Relaxed) < 500, "{sent:?} requests were read");
}

#[tokio::test]
async fn a_panic_fails_its_batch_and_the_worker_goes_on() {
    let mut server = Server::busy(10).await;
    let mut client = client(&server.address).await;
    for _ in 0..2 {
        server.gate.as_ref().unwrap().send(Panic).unwrap();
    }
    assert_eq!(soon(client.parse(single("Caen"))).await.unwrap_err().code(), Code::Internal);
    server.open_gate();
    assert!(soon(client.parse(single("Caen"))).await.is_ok());
}
