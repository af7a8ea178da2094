//! What ordinary gRPC clients do, and what they send by mistake.

use std::process::{Command, Stdio};
use std::time::Duration;

use facteur::internal::server::proto::{
    ParseBatchResponse, ParseResponse, ParseStreamResponse, parse_result, parse_stream_response,
};
use futures::{TryStreamExt, stream};
use prost::Message;
use tonic::Code;
use tonic::codec::CompressionEncoding::Gzip;

use crate::common::{self, EXAMPLE};
use crate::process::Server;
use crate::raw::{RawClient, frame, framed, gzip, read};
use crate::{batch, client, single, soon, streamed};

#[tokio::test]
async fn calls_that_are_cancelled_together_do_not_cost_the_connection() {
    let server = Server::start(&[]);
    let mut raw = RawClient::connect(&server.address).await;
    let (response, mut request) = raw.open("ParseStream", &[]).await;
    raw.call("Parse", &[], framed(&single("Caen"))).await;

    // A call that is dropped before it is written never reaches the server, so a loaded machine may need more rounds.
    while server.calls("Parse", "CANCELLED") + server.calls("Parse", "OK") <= 1000.0 {
        server.signal("STOP");
        for _ in 0..5 {
            let mut calls = Vec::new();
            for _ in 0..200 {
                calls.push(raw.send("Parse", &[], framed(&single("Caen"))).await);
            }
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
        tokio::time::sleep(Duration::from_millis(50)).await;
        server.signal("CONT");
        // Its answer shows that the server has read all that came before.
        raw.call("Parse", &[], framed(&single("Caen"))).await;
    }
    request.send_data(framed(&streamed(1, "Caen")).into(), true).unwrap();
    assert_eq!(read(response).await.messages::<ParseStreamResponse>().len(), 1);
}

#[tokio::test]
async fn gzip_is_read_and_answered_in_kind_if_the_client_accepts_it() {
    let server = Server::start(&[]);
    let mut plain = client(&server.address).await.accept_compressed(Gzip);
    let mut compressing = plain.clone().send_compressed(Gzip);
    let expected = plain.parse_batch(batch(&[EXAMPLE; 3])).await.unwrap();
    let found = compressing.parse_batch(batch(&[EXAMPLE; 3])).await.unwrap();
    assert_eq!(found.metadata().get("grpc-encoding").unwrap(), "gzip");
    assert!(expected.metadata().get("grpc-encoding").is_none());
    assert_eq!(found.into_inner(), expected.into_inner());

    let mut not_accepting = client(&server.address).await.send_compressed(Gzip);
    let found = not_accepting.parse_batch(batch(&[EXAMPLE; 3])).await.unwrap();
    assert!(found.metadata().get("grpc-encoding").is_none());

    let mut answers = Vec::new();
    for client in [&mut plain, &mut compressing] {
        let requests = stream::iter((0..100).map(|id| streamed(id, EXAMPLE)));
        let stream = client.parse_stream(requests).await.unwrap().into_inner();
        answers.push(soon(stream.try_collect::<Vec<_>>()).await.unwrap());
    }
    assert!(answers[0].len() == 100 && answers[0] == answers[1]);
}

#[tokio::test]
async fn a_request_that_cannot_be_read_fails_its_call_alone() {
    let server = Server::start(&[]);
    let mut raw = RawClient::connect(&server.address).await;
    let valid = framed(&single("Caen"));
    let bomb = frame(true, &gzip(&single(&"a".repeat(9 << 20)).encode_to_vec()));
    for (method, encoding, body, expected) in [
        ("Parse", "gzip", bomb.clone(), Code::OutOfRange),
        ("ParseBatch", "gzip", bomb.clone(), Code::OutOfRange),
        ("ParseStream", "gzip", bomb, Code::OutOfRange),
        ("Parse", "identity", framed(&single(&"a".repeat(64 << 10))), Code::OutOfRange),
        ("ParseBatch", "identity", framed(&batch(&[&"a".repeat(8 << 20)])), Code::OutOfRange),
        ("ParseStream", "identity", vec![0, 255, 255, 255, 255], Code::OutOfRange),
        ("Parse", "gzip", frame(true, b"not gzip"), Code::Internal),
        ("Parse", "zstd", valid.clone(), Code::Unimplemented),
        ("Parse", "identity", frame(false, &[0x0a, 0x7f]), Code::InvalidArgument),
        ("Parse", "identity", valid.repeat(2), Code::Internal),
        ("Parse", "identity", Vec::new(), Code::Internal),
        ("ParseStream", "identity", valid[..7].to_vec(), Code::Internal),
        ("ParseBatch", "identity", framed(&batch(&vec![""; 100_000])), Code::InvalidArgument),
        ("Missing", "identity", valid.clone(), Code::Unimplemented),
        ("Parse", "identity", valid, Code::Ok),
    ] {
        let reply = raw.call(method, &[("grpc-encoding", encoding)], body).await;
        assert_eq!(reply.status.code(), expected, "{method}: {}", reply.status);
        assert_eq!(reply.headers["content-type"], "application/grpc");
    }
}

#[tokio::test]
async fn a_text_that_is_not_utf8_fails_alone() {
    let server = Server::start(&[]);
    let mut raw = RawClient::connect(&server.address).await;
    let in_latin1 =
        |bytes: Vec<u8>| bytes.into_iter().map(|byte| if byte == b'~' { 0xe9 } else { byte }).collect();

    let refusal = raw.call("Parse", &[], in_latin1(framed(&single("Cr~teil")))).await.status;
    assert_eq!((refusal.code(), refusal.message()), (Code::InvalidArgument, "the text is not valid UTF-8"));

    let reply = raw.call("ParseBatch", &[], in_latin1(framed(&batch(&["Cr~teil", "Caen"])))).await;
    let results = reply.messages::<ParseBatchResponse>().remove(0).results;
    assert!(matches!(&results[0].outcome, Some(parse_result::Outcome::Error(error)) if error.code == 3));
    assert!(
        matches!(&results[1].outcome, Some(parse_result::Outcome::Address(address)) if address.query == "caen")
    );

    let requests = [streamed(0, "Cr~teil"), streamed("~", "Caen"), streamed(2, "Caen")];
    let reply = raw.call("ParseStream", &[], in_latin1(requests.iter().flat_map(framed).collect())).await;
    let outcomes: Vec<_> = (reply.messages::<ParseStreamResponse>().into_iter())
        .map(|answer| (answer.id, matches!(answer.outcome, Some(parse_stream_response::Outcome::Address(_)))))
        .collect();
    assert_eq!(outcomes, [("0".into(), false), (String::new(), false), ("2".into(), true)]);
    assert_eq!(server.metric("item_errors_total{code=\"INVALID_ARGUMENT\"}"), 4.0);
}

#[tokio::test]
async fn metadata_past_16_kib_fails_its_call_alone() {
    let server = Server::start(&[]);
    let mut raw = RawClient::connect(&server.address).await;
    let (large, _request) = raw.open("Parse", &[("padding", &"x".repeat(17 << 10))]).await;
    assert_eq!(soon(large).await.unwrap().status(), 431);
    let reply = raw.call("Parse", &[("padding", &"x".repeat(15 << 10))], framed(&single("Caen"))).await;
    assert_eq!(reply.messages::<ParseResponse>().len(), 1);
}

#[test]
#[ignore = "needs Python, with grpcio and opentelemetry-proto, and buf; .ci/run runs it"]
fn external_grpcio_a_connect_client_and_an_otlp_receiver_work_with_the_server() {
    let mut python = Command::new("python");
    python.args(["tests/server/stock_clients.py", env!("CARGO_BIN_EXE_facteur")]);
    let finished = common::finish(python.stdin(Stdio::piped()).stderr(Stdio::piped()), b"");
    assert_eq!(finished.status, 0, "{}", finished.stderr);
}
