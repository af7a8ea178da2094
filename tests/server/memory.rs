//! The memory budget, and clients that stop reading or sending.

use std::io::Write;
use std::time::Duration;

use facteur::internal::server::proto::{ParseStreamRequest, ParseStreamResponse};
use prost::Message;
use tonic::Code;

use crate::common::EXAMPLE;
use crate::process::Server;
use crate::raw::{RawClient, frame, framed, gzip, read, read_data};
use crate::{batch, client, single, soon, streamed, until, web};

const LIMIT: f64 = (16 << 20) as f64;

/// Sends `body` on three calls of each of `count` connections. Checks that memory is refused, that the budget holds,
/// that a well-behaved client is answered meanwhile, and that all the memory comes back.
async fn assert_bounded(method: &str, count: usize, body: Vec<u8>, ends: bool) {
    let server = Server::start(&["--max-memory", "16MiB", "--queue-size", "1000000"]);
    let body = bytes::Bytes::from(body);
    let mut polite = client(&server.address).await;
    let mut connections = Vec::new();
    for _ in 0..count {
        connections.push(RawClient::connect(&server.address).await);
    }
    let mut calls = Vec::new();
    for raw in &mut connections {
        for _ in 0..3 {
            let (response, mut request) = raw.open(method, &[]).await;
            request.send_data(body.clone(), ends).unwrap();
            calls.push((response, request));
        }
    }
    until(|| server.metric("memory_refusals_total") > 0.0).await;
    // A stream's status comes after its answers, so one that is not read does not end.
    if method != "ParseStream" {
        until(|| server.calls(method, "RESOURCE_EXHAUSTED") > 0.0).await;
    }
    soon(polite.parse(single(EXAMPLE))).await.unwrap();
    assert!(server.metric("memory_used_bytes") <= LIMIT);
    assert_eq!(server.calls(method, "OK"), 0.0);

    connections.iter().for_each(|raw| raw.connection.abort());
    drop(polite);
    until(|| server.metric("memory_used_bytes") + server.metric("open_calls") == 0.0).await;
}

#[tokio::test]
async fn unfinished_uploads_on_many_connections_share_one_budget() {
    let mut upload = framed(&batch(&[&"a".repeat(3 << 20)]));
    upload.pop();
    assert_bounded("ParseBatch", 4, upload, false).await;
}

#[tokio::test]
async fn unread_batches_on_many_connections_share_one_budget() {
    assert_bounded("ParseBatch", 15, framed(&batch(&[EXAMPLE; 1000])), true).await;
}

#[tokio::test]
async fn the_windows_of_unread_streams_count_against_the_budget() {
    let request = ParseStreamRequest { country: "??".into(), ..streamed("", EXAMPLE) };
    assert_bounded("ParseStream", 30, framed(&request).repeat(5000), false).await;
}

#[tokio::test]
async fn open_calls_are_capped_for_the_whole_server_and_leave_room_for_other_clients() {
    for (method, body) in [("ParseStream", None), ("grpc.health.v1.Health/Watch", Some(frame(false, &[])))] {
        let server = Server::start(&["--max-memory", "16MiB"]);
        let mut open = Vec::new();
        let mut refused = 0;
        for _ in 0..5 {
            let mut raw = RawClient::connect(&server.address).await;
            for _ in 0..100 {
                let (response, mut request) = raw.open(method, &[]).await;
                body.iter().for_each(|body| request.send_data(body.clone().into(), true).unwrap());
                let response = soon(response).await.unwrap();
                refused += usize::from(response.headers().get("grpc-status").is_some_and(|code| code == "8"));
                open.push((response, request));
            }
        }
        // 256 for whoever comes first, and three for each of the last two connections.
        assert_eq!((server.metric("open_calls"), refused), (262.0, 238));
        let mut polite = RawClient::connect(&server.address).await;
        let stream = polite.call("ParseStream", &[], framed(&streamed("", EXAMPLE)).repeat(200)).await;
        assert_eq!(stream.messages::<ParseStreamResponse>().len(), 200);
        assert_eq!(polite.call("Parse", &[], framed(&single(EXAMPLE))).await.status.code(), Code::Ok);
    }
}

#[tokio::test]
async fn json_calls_past_the_cap_get_429_and_not_a_reset() {
    let server = Server::start(&["--max-memory", "16MiB"]);
    let json = [("content-type", "application/json")];
    let mut unfinished = Vec::new();
    let mut first = RawClient::connect(&server.address).await;
    let mut second = RawClient::connect(&server.address).await;
    for (raw, calls, total) in [(&mut first, 256, 256.0), (&mut second, 3, 259.0)] {
        for _ in 0..calls {
            unfinished.push(raw.open("Parse", &json).await);
        }
        until(|| server.metric("open_calls") == total).await;
    }
    for _ in 0..100 {
        let response = soon(second.send("Parse", &json, b"{}".into()).await).await.unwrap();
        assert_eq!(response.status(), 429);
        assert!(read_data(&mut response.into_body()).await.starts_with(br#"{"code":"resource_exhausted""#));
    }
}

#[tokio::test]
async fn a_body_that_does_not_fit_is_refused_unread_and_uninflated_and_the_earlier_call_goes_on() {
    let server = Server::start(&["--max-memory", "16MiB"]);
    let mut upload = framed(&batch(&[&"a".repeat(7 << 20)]));
    let last_byte = upload.split_off(upload.len() - 1);
    let mut raw = RawClient::connect(&server.address).await;
    let (earlier, mut request) = raw.open("ParseBatch", &[]).await;
    request.send_data(upload.into(), false).unwrap();
    until(|| server.metric("memory_used_bytes") > (7 << 20) as f64).await;

    let announced = [("content-type", "application/json"), ("content-length", "7000000")];
    let (unsent, _body) = raw.open("ParseBatch", &announced).await;
    assert_eq!(soon(unsent).await.unwrap().status(), 429);
    // Inflating it would have found that it is not gzip.
    let reply = raw.call("ParseBatch", &[("grpc-encoding", "gzip")], frame(true, &[0; 8000])).await;
    assert_eq!(reply.status.code(), Code::ResourceExhausted);

    request.send_data(last_byte.into(), true).unwrap();
    assert_eq!(read(earlier).await.status.code(), Code::Ok);
}

#[tokio::test]
async fn compressed_calls_that_wait_for_a_thread_hold_only_what_they_sent() {
    let server = Server::start(&["--threads", "1"]);
    // It inflates slowly, and by its size could fill the limit of a request.
    let padded = gzip(format!("{{{}}}", " ".repeat(4_000_000)).as_bytes());
    assert!(padded.len() > 8200, "{}", padded.len());
    let request = web::encode(
        "POST /facteur.v1.AddressParser/ParseBatch",
        &[web::JSON, "content-encoding: gzip", "connection: close"],
        &padded,
    );
    let mut sockets: Vec<_> = (0..32).map(|_| web::connect(&server)).collect();
    sockets.iter_mut().for_each(|socket| socket.write_all(&request).unwrap());
    for socket in sockets {
        assert_eq!(web::read_reply(socket).status, 200);
    }
}

#[tokio::test]
#[cfg(target_os = "linux")]
async fn compressed_requests_are_unpacked_on_the_background_threads() {
    /// Inflating 40 MB takes far more CPU time than this, and handing a call over far less.
    const NANOSECONDS: u64 = 2_000_000;
    let server = Server::start(&[]);
    let padded = gzip(format!("{{{}}}", " ".repeat(8_000_000)).as_bytes());
    for _ in 0..5 {
        let headers = [web::JSON, "content-encoding: gzip"];
        assert_eq!(
            web::request(&server, "POST /facteur.v1.AddressParser/ParseBatch", &headers, &padded).status,
            200
        );
    }
    let after_http = server.cpu_time("background");
    let long_text = frame(true, &gzip(&batch(&[&"é".repeat(4_000_000)]).encode_to_vec()));
    let mut raw = RawClient::connect(&server.address).await;
    for _ in 0..5 {
        let reply = raw.call("ParseBatch", &[("grpc-encoding", "gzip")], long_text.clone()).await;
        assert_eq!(reply.status.code(), Code::Ok);
    }
    assert!(after_http > NANOSECONDS && server.cpu_time("background") - after_http > NANOSECONDS);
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

/// For a test in which the server's timeout must not expire early. A loaded machine can use up any fixed time, so a
/// failure counts only if it is still there with a very long one.
async fn with_long_enough_timeout<Test>(test: impl Fn(Duration) -> Test)
where
    Test: Future<Output = ()> + Send + 'static,
{
    for timeout in [500, 3000].map(Duration::from_millis) {
        if tokio::spawn(test(timeout)).await.is_ok() {
            return;
        }
    }
    test(Duration::from_secs(20)).await;
}

#[tokio::test]
async fn a_client_that_stalls_is_told_so_is_not_counted_as_ok_and_loses_its_connection() {
    with_long_enough_timeout(|timeout| async move {
        let answers_unread = framed(&batch(&[EXAMPLE; 50]));
        let stream_unread = framed(&streamed("", EXAMPLE)).repeat(50);
        let unfinished = framed(&single(EXAMPLE))[..20].to_vec();
        let idle = Server::start(&["--idle-timeout", &format!("{timeout:?}")]);
        let patient = Server::start(&["--idle-timeout", "1h"]);
        let short_deadline = format!("{}m", 2 * timeout.as_millis());
        for (server, deadline, method, body, ends) in [
            (&idle, "1H", "ParseBatch", &answers_unread, true),
            (&idle, "1H", "ParseStream", &stream_unread, false),
            (&idle, "1H", "Parse", &unfinished, false),
            (&patient, &short_deadline, "ParseBatch", &answers_unread, true),
        ] {
            let before = server.calls(method, "DEADLINE_EXCEEDED");
            let mut raw = RawClient::connect(&server.address).await;
            let (response, mut request) = raw.open(method, &[("grpc-timeout", deadline)]).await;
            request.send_data(body.clone().into(), ends).unwrap();
            until(|| server.calls(method, "DEADLINE_EXCEEDED") > before).await;
            let reply = read(response).await;
            assert_eq!(
                (reply.status.code(), reply.body.is_empty()),
                (Code::DeadlineExceeded, method == "Parse")
            );
            drop(request);
            until(|| server.metric("connections") + server.metric("memory_used_bytes") == 0.0).await;
            assert_eq!(server.calls(method, "OK"), 0.0);
        }
    })
    .await;
}

#[tokio::test]
async fn a_stream_whose_client_buffers_many_answers_has_longer_to_read_them() {
    with_long_enough_timeout(|timeout| async move {
        let server = Server::start(&["--idle-timeout", &format!("{timeout:?}")]);
        let mut raw = RawClient::connect_with_window(&server.address, 3 << 20).await;
        // Each of these refusals takes no computing, and repeats its long id.
        let request = ParseStreamRequest { country: "??".into(), ..streamed("x".repeat(1000), "") };
        let response = raw.send("ParseStream", &[], framed(&request).repeat(4000)).await;
        until(|| {
            server.metric("batch_addresses_sum") > 2900.0
                || server.calls("ParseStream", "DEADLINE_EXCEEDED") > 0.0
        })
        .await;
        tokio::time::sleep(3 * timeout).await;
        assert_eq!(read(response).await.messages::<ParseStreamResponse>().len(), 4000);
    })
    .await;
}

#[tokio::test]
async fn a_deadline_ends_a_stream_that_stalls_in_the_middle_of_a_message() {
    let server = Server::start(&[]);
    let mut raw = RawClient::connect(&server.address).await;
    let (response, mut request) = raw.open("ParseStream", &[("grpc-timeout", "200m")]).await;
    request.send_data(framed(&streamed(1, EXAMPLE))[..20].to_vec().into(), false).unwrap();
    assert_eq!(read(response).await.status.code(), Code::DeadlineExceeded);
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
