//! Batching, admission, fairness and deadlines.

use facteur::internal::server::proto::{ParseBatchRequest, parse_result, parse_stream_response};
use futures::future::try_join_all;
use futures::stream;
use tonic::Code;

use crate::process::{HOLDING, Server};
use crate::raw::{RawClient, framed, read};
use crate::{batch, client, open_ended, single, soon, streamed, until};

/// Its cost is that of a typical address: 16.
pub const TYPICAL: &str = "12 rue des Quatre Vents 35400 Saint-Malo, France";

/// Fills the batch of a `HOLDING` server.
async fn release(server: &Server) {
    soon(client(&server.address).await.parse(single(&"!".repeat(1001)))).await.unwrap_err();
}

#[tokio::test]
async fn all_three_rpcs_share_a_forward_pass_and_get_the_answers_they_get_alone() {
    let server = Server::start(&HOLDING);
    let texts: Vec<_> = facteur::internal::server::built_in_texts().into_iter().cycle().take(24).collect();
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
    release(&server).await;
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
async fn expired_and_cancelled_calls_are_never_computed() {
    let server = Server::start(&HOLDING);
    let mut caller = client(&server.address).await;
    let _connection = caller.clone();
    let cancelled = tokio::spawn(async move { caller.parse_batch(batch(&["Caen"; 7])).await });
    server.until_queued(7).await;
    cancelled.abort();

    // Sent by hand, since tonic's client would time out first.
    let mut raw = RawClient::connect(&server.address).await;
    let expired = raw.call("ParseBatch", &[("grpc-timeout", "100m")], framed(&batch(&["Caen"; 5]))).await;
    assert_eq!(expired.status.code(), Code::DeadlineExceeded);

    let (answers, mut request) = raw.open("ParseStream", &[("grpc-timeout", "1S")]).await;
    request.send_data(framed(&streamed("", "Caen")).repeat(3).into(), false).unwrap();
    assert_eq!(read(answers).await.status.code(), Code::DeadlineExceeded);

    until(|| {
        server.calls("ParseBatch", "CANCELLED") + server.calls("ParseStream", "DEADLINE_EXCEEDED") == 2.0
    })
    .await;
    release(&server).await;
    until(|| server.metric("queue_addresses") == 0.0).await;
    assert_eq!(server.metric("batch_addresses_sum"), 1.0);
}
