//! The memory budget, and clients that stop reading or sending.

use std::time::Duration;

use facteur::internal::server::proto::{ParseBatchRequest, ParseStreamRequest, ParseStreamResponse};
use futures::future::select_all;
use prost::Message;
use tonic::Code;

use crate::common::EXAMPLE;
use crate::process::Server;
use crate::raw::{RawClient, frame, framed, gzip, read};
use crate::{batch, client, single, soon, streamed, until};

const LIMIT: f64 = (16 << 20) as f64;

/// Opens a call on each of `count` connections, and sends `body`. Checks that some are
/// evicted, that a well-behaved client is answered meanwhile, and that all the memory comes back.
async fn assert_bounded(method: &str, count: usize, body: Vec<u8>, ends: bool) {
    let server = Server::start(&["--max-memory", "16MiB", "--queue-size", "1000000"]);
    let body = bytes::Bytes::from(body);
    let mut connections = Vec::new();
    let mut responses = Vec::new();
    for _ in 0..count {
        let mut raw = RawClient::connect(&server.address).await;
        let (response, mut request) = raw.open(method, &[]).await;
        request.send_data(body.clone(), ends).unwrap();
        connections.push((raw, request));
        responses.push(response);
    }
    let mut polite = client(&server.address).await;
    soon(async {
        while server.calls(method, "RESOURCE_EXHAUSTED") == 0.0 {
            polite.parse(single(EXAMPLE)).await.unwrap();
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    })
    .await;
    assert!(server.metric("memory_evictions_total") > 0.0 && server.metric("memory_limit_bytes") == LIMIT);
    assert_eq!(server.calls(method, "OK"), 0.0);
    polite.parse(single(EXAMPLE)).await.unwrap();

    if method == "ParseBatch" && !ends {
        let (evicted, ..) = soon(select_all(responses)).await;
        assert_eq!(evicted.unwrap().headers()["grpc-status"], "8");
    }
    connections.iter().for_each(|(raw, _)| raw.connection.abort());
    drop(polite);
    until(|| server.metric("memory_used_bytes") == 0.0).await;
}

#[tokio::test]
async fn unfinished_uploads_on_many_connections_share_one_budget() {
    let mut upload = framed(&batch(&[&"a".repeat(3 << 20)]));
    upload.pop();
    assert_bounded("ParseBatch", 8, upload, false).await;
}

#[tokio::test]
async fn a_request_counts_against_the_budget_at_its_inflated_size() {
    let large = batch(&[&"a".repeat(7 << 20)]);
    let mut upload = framed(&large);
    upload.pop();
    for method in ["ParseBatch", "ParseStream"] {
        let server = Server::start(&["--max-memory", "16MiB"]);
        let mut raw = RawClient::connect(&server.address).await;
        let (stalled, mut request) = raw.open("ParseBatch", &[]).await;
        request.send_data(upload.clone().into(), false).unwrap();
        until(|| server.metric("memory_used_bytes") > upload.len() as f64).await;

        let compressed = frame(true, &gzip(&large.encode_to_vec()));
        let reply = raw.call(method, &[("grpc-encoding", "gzip")], compressed).await;
        assert_eq!(reply.status.code(), Code::Ok);
        assert_eq!(read(stalled).await.status.code(), Code::ResourceExhausted);
    }
}

#[tokio::test]
async fn unread_batches_on_many_connections_share_one_budget() {
    // Each of these refusals takes no computing, and sixty bytes.
    let refused = ParseBatchRequest { country: "??".into(), ..batch(&[""; 1000]) };
    assert_bounded("ParseBatch", 200, framed(&refused), true).await;
}

#[tokio::test]
async fn the_windows_of_unread_streams_count_against_the_budget() {
    let request = ParseStreamRequest { country: "??".into(), ..streamed("", EXAMPLE) };
    assert_bounded("ParseStream", 120, framed(&request).repeat(5000), false).await;
}

#[tokio::test]
async fn an_unread_stream_is_read_little_further_and_blocks_not_even_its_own_connection() {
    let server = Server::start(&[]);
    let mut raw = RawClient::connect(&server.address).await;
    let unread = raw.send("ParseStream", &[], framed(&streamed("", EXAMPLE)).repeat(3000)).await;
    until(|| server.metric("batch_addresses_sum") > 0.0).await;

    let requests = (0..1000).flat_map(|id| framed(&streamed(id, "Caen"))).collect();
    let answers = raw.call("ParseStream", &[], requests).await.messages::<ParseStreamResponse>();
    assert!(answers.into_iter().map(|answer| answer.id).eq((0..1000).map(|id| id.to_string())));
    let computed_unread = server.metric("batch_addresses_sum") - 1000.0;
    assert!(computed_unread < 400.0, "{computed_unread}");
    assert_eq!(read(unread).await.messages::<ParseStreamResponse>().len(), 3000);
}

#[tokio::test]
async fn a_client_that_stalls_is_told_so_is_not_counted_as_ok_and_loses_its_connection() {
    let answers_unread = framed(&batch(&[EXAMPLE; 50]));
    let stream_unread = framed(&streamed("", EXAMPLE)).repeat(50);
    let unfinished = framed(&single(EXAMPLE))[..20].to_vec();
    let idle = Server::start(&["--idle-timeout", "500ms"]);
    let patient = Server::start(&["--idle-timeout", "1h"]);
    for (server, deadline, method, body, ends) in [
        (&idle, "1H", "ParseBatch", &answers_unread, true),
        (&idle, "1H", "ParseStream", &stream_unread, false),
        (&idle, "1H", "Parse", &unfinished, false),
        (&idle, "1H", "ParseStream", &unfinished, false),
        (&patient, "2S", "ParseBatch", &answers_unread, true),
    ] {
        let before = server.calls(method, "DEADLINE_EXCEEDED");
        let mut raw = RawClient::connect(&server.address).await;
        let (response, mut request) = raw.open(method, &[("grpc-timeout", deadline)]).await;
        request.send_data(body.clone().into(), ends).unwrap();
        until(|| server.calls(method, "DEADLINE_EXCEEDED") > before).await;
        assert_eq!(read(response).await.status.code(), Code::DeadlineExceeded);
        drop(request);
        until(|| server.metric("connections") + server.metric("memory_used_bytes") == 0.0).await;
        assert_eq!(server.calls(method, "OK"), 0.0);
    }
}

#[tokio::test]
async fn a_stream_whose_client_buffers_many_answers_has_longer_to_read_them() {
    let server = Server::start(&["--idle-timeout", "1s"]);
    let mut raw = RawClient::connect_with_window(&server.address, 3 << 20).await;
    // Each of these refusals takes no computing, and repeats its long id.
    let request = ParseStreamRequest { country: "??".into(), ..streamed("x".repeat(1000), "") };
    let response = raw.send("ParseStream", &[], framed(&request).repeat(4000)).await;
    until(|| server.metric("batch_addresses_sum") > 2900.0).await;
    tokio::time::sleep(Duration::from_secs(3)).await;
    assert_eq!(read(response).await.messages::<ParseStreamResponse>().len(), 4000);
}

#[tokio::test]
async fn a_stream_may_be_silent_between_requests_for_longer_than_the_idle_timeout() {
    let server = Server::start(&["--idle-timeout", "200ms"]);
    let mut raw = RawClient::connect(&server.address).await;
    let (response, mut request) = raw.open("ParseStream", &[]).await;
    request.send_data(framed(&streamed(1, "Caen")).into(), false).unwrap();
    tokio::time::sleep(Duration::from_millis(600)).await;
    request.send_data(framed(&streamed(2, "Caen")).into(), true).unwrap();
    assert_eq!(read(response).await.messages::<ParseStreamResponse>().len(), 2);
}
