//! Batching, admission, deadlines, and clients that stop reading.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use facteur::internal::server::proto::{ParseBatchRequest, parse_result, parse_stream_response};
use facteur::internal::training::LabelledRow;
use futures::future::try_join_all;
use futures::{StreamExt, TryStreamExt, stream};
use hyper_util::rt::{TokioExecutor, TokioIo};
use prost::Message;
use tokio::net::TcpStream;
use tonic::{Code, Request};

use crate::process::{HOLDING, Server};
use crate::{batch, client, common, open_ended, single, soon, streamed, until};

/// Its size is that of a typical address: 16.
const TYPICAL: &str = "12 rue des Quatre Vents 35400 Saint-Malo, France";

/// Fills the batch of a `HOLDING` server.
async fn release(server: &Server) {
    soon(client(&server.address).await.parse(single(&"x".repeat(8000)))).await.unwrap_err();
}

#[tokio::test]
async fn all_three_rpcs_share_a_forward_pass_and_get_the_answers_they_get_alone() {
    let server = Server::start(&HOLDING);
    let rows = common::fixture_rows::<LabelledRow>("traps.jsonl");
    let texts: Vec<_> = rows.into_iter().map(|row| row.text).collect();
    let mut calls = Vec::new();
    for (index, text) in texts.iter().cloned().enumerate() {
        let mut client = client(&server.address).await;
        calls.push(tokio::spawn(async move {
            if index % 3 == 0 {
                return client.parse(single(&text)).await.unwrap().into_inner().address.unwrap();
            }
            if index % 3 == 1 {
                let result =
                    client.parse_batch(batch(&[&text])).await.unwrap().into_inner().results.remove(0);
                let Some(parse_result::Outcome::Address(address)) = result.outcome else { panic!() };
                return address;
            }
            let mut answers =
                client.parse_stream(stream::iter([streamed("", &text)])).await.unwrap().into_inner();
            let answer = answers.message().await.unwrap().unwrap();
            let Some(parse_stream_response::Outcome::Address(address)) = answer.outcome else { panic!() };
            address
        }));
    }
    server.until_queued(texts.len()).await;
    let mut filler = client(&server.address).await;
    tokio::spawn(async move { filler.parse(single(&"x".repeat(8000))).await });
    let together = soon(try_join_all(calls)).await.unwrap();
    let largest = |bound| server.metric(&format!("batch_addresses_bucket{{le=\"{bound}\"}}"));
    assert_eq!(largest(32) - largest(16), 1.0);

    let idle = Server::start(&[]);
    let mut client = client(&idle.address).await;
    for (text, together) in texts.iter().zip(together) {
        assert_eq!(client.parse(single(text)).await.unwrap().into_inner().address.unwrap(), together);
    }
}

#[tokio::test]
async fn calls_are_admitted_by_size_and_large_ones_leave_room_for_small_ones() {
    let server = Server::start(&["--batch-wait", "1h", "--batch-tokens", "100000", "--queue-size", "200"]);
    let mut client = client(&server.address).await;
    let hold = |texts: usize| {
        let mut client = client.clone();
        tokio::spawn(async move { client.parse_batch(batch(&vec![TYPICAL; texts])).await })
    };
    for (texts, total) in [(30, 30), (30, 60), (20, 80), (10, 90), (1, 91)] {
        hold(texts);
        server.until_queued(total).await;
    }
    let as_large = TYPICAL.repeat(10);
    for refusal in [
        soon(client.parse_batch(batch(&[TYPICAL; 10]))).await.unwrap_err(),
        soon(client.parse_batch(batch(&[&as_large]))).await.unwrap_err(),
        soon(client.parse(single(&as_large))).await.unwrap_err(),
    ] {
        assert_eq!(refusal.code(), Code::ResourceExhausted);
    }
    assert_eq!(server.metric("queue_addresses"), 91.0);
}

#[tokio::test]
async fn an_idle_server_takes_the_largest_batch_however_small_its_queue() {
    let server = Server::start(&["--queue-size", "16"]);
    let mut client = client(&server.address).await;
    let request = ParseBatchRequest { omit_tokens: true, ..batch(&[" \u{3000}".repeat(500).as_str(); 1000]) };
    for _ in 0..3 {
        assert_eq!(soon(client.parse_batch(request.clone())).await.unwrap().into_inner().results.len(), 1000);
    }
}

#[test]
fn a_batch_far_past_the_limit_is_not_decoded_whole() {
    let bytes = batch(&vec![""; 100_000]).encode_to_vec();
    assert_eq!(ParseBatchRequest::decode(&bytes[..]).unwrap().texts.len(), 1001);
}

#[tokio::test]
async fn streams_that_fill_their_share_are_slowed_and_take_nothing_from_calls() {
    let server = Server::start(&["--batch-wait", "1h", "--batch-tokens", "100000", "--queue-size", "400"]);
    let mut client = client(&server.address).await;
    let mut streams = Vec::new();
    for _ in 0..3 {
        streams.push(client.parse_stream(open_ended(5000, TYPICAL)).await.unwrap());
    }
    server.until_queued(137).await;
    tokio::spawn(async move { client.parse_batch(batch(&[""; 1000])).await });
    server.until_queued(1137).await;
    assert!(server.metric("queue_addresses") <= 1200.0);
    assert_eq!(server.calls("ParseStream", "RESOURCE_EXHAUSTED"), 0.0);
}

#[tokio::test]
async fn a_single_call_passes_bulk_work_on_its_own_connection() {
    let server = Server::start(&["--model", "base", "--threads", "1", "--queue-size", "1000000"]);
    let mut client = client(&server.address).await;
    for _ in 0..40 {
        let mut client = client.clone();
        tokio::spawn(async move { client.parse_batch(batch(&[TYPICAL; 1000])).await });
    }
    let _stream = client.parse_stream(open_ended(5000, TYPICAL)).await.unwrap();
    server.until_queued(20_000).await;
    soon(client.parse(single("Caen"))).await.unwrap();
    assert!(server.metric("batch_addresses_sum") < 20_000.0);
}

#[tokio::test]
async fn expired_and_cancelled_calls_are_never_computed() {
    let server = Server::start(&HOLDING);
    let mut client = client(&server.address).await;
    let mut caller = client.clone();
    let cancelled = tokio::spawn(async move { caller.parse_batch(batch(&["Caen"; 7])).await });
    server.until_queued(7).await;
    cancelled.abort();

    // Sent by hand, since tonic's client would time out first.
    let mut raw = RawClient::connect(&server.address).await;
    let expired = soon(raw.send("ParseBatch", &batch(&["Caen"; 5]), "100m")).await.unwrap();
    assert_eq!(expired.headers()["grpc-status"], "4");

    let mut request = Request::new(open_ended(3, "Caen"));
    request.set_timeout(Duration::from_secs(1));
    let mut answers = client.parse_stream(request).await.unwrap().into_inner();
    assert_eq!(soon(answers.message()).await.unwrap_err().code(), Code::DeadlineExceeded);

    until(|| {
        server.calls("ParseBatch", "CANCELLED") + server.calls("ParseStream", "DEADLINE_EXCEEDED") == 2.0
    })
    .await;
    release(&server).await;
    assert_eq!([server.metric("batch_addresses_sum"), server.metric("queue_addresses")], [1.0, 0.0]);
}

#[tokio::test]
async fn an_unread_stream_is_stopped_and_blocks_not_even_its_own_connection() {
    let server = Server::start(&["--queue-size", "16"]);
    let sent = Arc::new(AtomicUsize::new(0));
    let counter = sent.clone();
    let requests = stream::iter(0..5000).map(move |_| {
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

    let requests = stream::iter(0..5000).map(|id| streamed(id, "Caen"));
    let answers = soon(client.parse_stream(requests)).await.unwrap().into_inner();
    let ids: Vec<_> = soon(answers.map_ok(|answer| answer.id).try_collect()).await.unwrap();
    assert!(ids.into_iter().eq((0..5000).map(|id| id.to_string())));
    // Nearly all of these are in the two sides' transport buffers.
    assert!(sent.load(Ordering::Relaxed) < 300, "{sent:?} requests were read");
}

#[tokio::test]
async fn unread_batches_are_bounded_and_stop_only_large_calls_on_their_connection() {
    let server = Server::start(&[]);
    let mut raw = RawClient::connect(&server.address).await;
    let request = batch(&[TYPICAL; 1000]);
    let mut unread = Vec::new();
    let refusal = loop {
        let response = soon(raw.send("ParseBatch", &request, "1H")).await.unwrap();
        if let Some(status) = response.headers().get("grpc-status") {
            break status.clone();
        }
        unread.push(response);
        assert!(unread.len() < 250);
    };
    assert_eq!(refusal, "8");
    assert!(
        !soon(raw.send("Parse", &single("Caen"), "1H")).await.unwrap().headers().contains_key("grpc-status")
    );
    assert!(soon(client(&server.address).await.parse_batch(request.clone())).await.is_ok());

    unread.clear();
    while soon(raw.send("ParseBatch", &request, "1H")).await.unwrap().headers().contains_key("grpc-status") {}
}

/// Gives a response as soon as its headers come, and takes only a little of a body that is not read.
struct RawClient(hyper::client::conn::http2::SendRequest<http_body_util::Full<bytes::Bytes>>);

impl RawClient {
    async fn connect(address: &str) -> Self {
        let socket = TcpStream::connect(address).await.unwrap();
        socket.set_nodelay(true).unwrap();
        let mut builder = hyper::client::conn::http2::Builder::new(TokioExecutor::new());
        let (sender, connection) =
            builder.initial_stream_window_size(1000).handshake(TokioIo::new(socket)).await.unwrap();
        tokio::spawn(connection);
        Self(sender)
    }

    async fn send(
        &mut self,
        method: &str,
        message: &impl Message,
        timeout: &str,
    ) -> hyper::Result<http::Response<hyper::body::Incoming>> {
        let frame =
            [&[0][..], &(message.encoded_len() as u32).to_be_bytes(), &message.encode_to_vec()].concat();
        let request = http::Request::post(format!("http://test/facteur.v1.AddressParser/{method}"))
            .header("content-type", "application/grpc")
            .header("grpc-timeout", timeout);
        self.0.send_request(request.body(frame.into()).unwrap()).await
    }
}
