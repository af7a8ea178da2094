//! Shutdown, and the life of connections.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::sync::Arc;
use std::time::Duration;

use facteur::internal::server::proto::ParseStreamResponse;
use futures::stream::{self, StreamExt};
use tokio_stream::wrappers::UnboundedReceiverStream;
use tonic::{Code, Streaming};
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_client::HealthClient;

use crate::process::Server;
use crate::{batch, client, connect, single, soon, streamed, until};

/// HTTP/2's opening words, and an empty frame of settings.
const PREFACE: &[u8] = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n\0\0\0\x04\0\0\0\0\0";
const PING: u8 = 6;
const GO_AWAY: u8 = 7;

#[tokio::test]
async fn a_signal_fails_health_but_calls_are_accepted_until_the_delay_ends() {
    for signal in ["TERM", "INT"] {
        let mut server = Server::start(&["--shutdown-delay", "1h", "--shutdown-timeout", "1h"]);
        let mut health = HealthClient::new(connect(&server.address).await);
        let mut health = health.watch(HealthCheckRequest::default()).await.unwrap().into_inner();
        assert_eq!(soon(health.message()).await.unwrap().unwrap().status(), ServingStatus::Serving);
        assert_eq!(server.get("/health").0, 200);

        server.signal(signal);
        assert_eq!(soon(health.message()).await.unwrap().unwrap().status(), ServingStatus::NotServing);
        assert_eq!(server.get("/health").0, 503);
        assert!(client(&server.address).await.parse(single("Caen")).await.is_ok());

        // Neither the watcher nor a socket that never finishes its handshake holds the server up.
        let mut unfinished = TcpStream::connect(&server.address).unwrap();
        unfinished.write_all(&PREFACE[..1]).unwrap();
        server.signal(signal);
        assert_eq!(server.exit_code().await, Some(0));
    }
}

#[tokio::test]
async fn all_that_was_accepted_is_answered_and_a_stream_is_told_where_to_resume() {
    let mut server =
        Server::start(&["--shutdown-delay", "0s", "--batch-wait", "1s", "--batch-tokens", "100000"]);
    let mut client = client(&server.address).await;
    let mut caller = client.clone();
    let call = tokio::spawn(async move { caller.parse_batch(batch(&["Brest"; 1000])).await });
    // A running batch counts in both, so they cannot be added.
    let accepted = || server.metric("queue_addresses").max(server.metric("batch_addresses_sum"));
    until(|| accepted() >= 1000.0).await;
    let endless = stream::iter(0..).map(|id| streamed(id, "Caen"));
    let answers = client.parse_stream(endless).await.unwrap().into_inner();
    until(|| accepted() > 1000.0).await;
    server.signal("TERM");

    assert_eq!(soon(call).await.unwrap().unwrap().into_inner().results.len(), 1000);
    assert_ends_saying_where_to_resume(answers).await;
    assert_eq!(server.exit_code().await, Some(0));
}

pub async fn assert_ends_saying_where_to_resume(mut answers: Streaming<ParseStreamResponse>) {
    let mut answered = 0;
    let ending = loop {
        match soon(answers.message()).await {
            Ok(answer) => assert_eq!(answer.unwrap().id, answered.to_string()),
            Err(ending) => break ending,
        }
        answered += 1;
    };
    assert!(answered > 0 && ending.code() == Code::Unavailable, "{ending}");
    assert_eq!(ending.metadata().get("facteur-answered").unwrap(), &answered.to_string());
}

#[tokio::test]
async fn a_client_that_never_reads_cannot_hold_up_the_exit() {
    let mut server = Server::start(&["--shutdown-delay", "0s", "--shutdown-timeout", "300ms"]);
    let mut stalled = TcpStream::connect(&server.address).unwrap();
    stalled.write_all(PREFACE).unwrap();
    stalled.read_exact(&mut [0]).unwrap();
    server.signal("TERM");
    assert_eq!(server.exit_code().await, Some(0));
    assert!(server.kill().contains("did not finish"));
}

/// The types of the frames that a peer gets if it says nothing after its preface, until it is dropped.
fn frames_to_a_mute_peer(server: &Server) -> Vec<u8> {
    let mut socket = TcpStream::connect(&server.address).unwrap();
    let mut bytes = Vec::new();
    let mut types = Vec::new();
    socket.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
    socket.write_all(PREFACE).unwrap();
    socket.read_to_end(&mut bytes).unwrap();
    let mut rest = &bytes[..];
    while let [_, high, low, kind, ..] = *rest {
        types.push(kind);
        rest = &rest[9 + usize::from(u16::from_be_bytes([high, low]))..];
    }
    types
}

#[test]
fn a_dead_peer_is_pinged_and_dropped_and_the_log_says_why() {
    let mut server = Server::start(&["--keepalive", "100ms"]);
    assert!(frames_to_a_mute_peer(&server).contains(&PING));
    assert!(server.kill().contains("closed a connection: it did not answer a ping"));
}

#[tokio::test]
async fn an_old_connection_is_sent_away_but_its_stream_runs_on() {
    let server = Arc::new(Server::start(&["--max-connection-age", "1s", "--keepalive", "2s"]));
    let (requests, unsent) = tokio::sync::mpsc::unbounded_channel();
    let mut answers = client(&server.address)
        .await
        .parse_stream(UnboundedReceiverStream::new(unsent))
        .await
        .unwrap()
        .into_inner();
    // By the time that this one is dropped, the stream's older connection has been sent away too.
    let peer = server.clone();
    let frames = tokio::task::spawn_blocking(move || frames_to_a_mute_peer(&peer)).await.unwrap();
    requests.send(streamed("late", "Caen")).unwrap();
    assert_eq!(soon(answers.message()).await.unwrap().unwrap().id, "late");
    assert!(
        frames.iter().position(|&kind| kind == GO_AWAY).unwrap()
            < frames.iter().position(|&kind| kind == PING).unwrap()
    );
}

#[tokio::test]
async fn connections_past_the_limit_are_closed_until_one_ends() {
    let server = Server::start(&["--max-connections", "2"]);
    let held = [(); 2].map(|()| TcpStream::connect(&server.address).unwrap());
    assert_eq!(TcpStream::connect(&server.address).unwrap().read(&mut [0]).unwrap(), 0);
    until(|| server.metric("refused_connections_total") == 1.0 && server.metric("connections") == 2.0).await;
    drop(held);
    until(|| server.metric("connections") == 0.0).await;
    assert!(soon(client(&server.address).await.parse(single("Caen"))).await.is_ok());
}
