//! HTTP and JSON on the gRPC port.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpStream};
use std::time::Duration;

use facteur::internal::server::proto::{ParseBatchResponse, ParseResponse};
use prost::Message;
use serde_json::{Value, json};

use crate::common::{self, EXAMPLE};
use crate::process::{HOLDING, Server};
use crate::raw::gzip;
use crate::{batch, client, single, until};

pub const JSON: &str = "content-type: application/json; charset=utf-8";
const PARSE: &str = "POST /facteur.v1.AddressParser/Parse";
const BATCH: &str = "POST /facteur.v1.AddressParser/ParseBatch";

pub struct Reply {
    pub status: u16,
    pub head: String,
    pub body: Vec<u8>,
}

impl Reply {
    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).expect(&self.head)
    }
}

pub fn connect(server: &Server) -> TcpStream {
    let socket = TcpStream::connect(&server.address).unwrap();
    socket.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
    socket
}

pub fn encode(request_line: &str, headers: &[&str], body: &[u8]) -> Vec<u8> {
    let headers: String = headers.iter().map(|header| format!("{header}\r\n")).collect();
    let head =
        format!("{request_line} HTTP/1.1\r\nhost: test\r\ncontent-length: {}\r\n{headers}\r\n", body.len());
    [head.as_bytes(), body].concat()
}

pub fn read_reply(mut socket: TcpStream) -> Reply {
    let mut bytes = Vec::new();
    socket.read_to_end(&mut bytes).unwrap();
    let end = bytes.windows(4).position(|window| window == b"\r\n\r\n").unwrap();
    let head = String::from_utf8(bytes[..end].to_vec()).unwrap();
    Reply { status: head[9..12].parse().unwrap(), head, body: bytes[end + 4..].to_vec() }
}

pub fn request(server: &Server, request_line: &str, headers: &[&str], body: impl AsRef<[u8]>) -> Reply {
    let mut socket = connect(server);
    socket
        .write_all(&encode(request_line, &[headers, &["connection: close"]].concat(), body.as_ref()))
        .unwrap();
    read_reply(socket)
}

#[tokio::test]
async fn connect_gives_the_answers_of_grpc_in_json_and_in_protobuf() {
    let server = Server::start(&[]);
    let mut client = client(&server.address).await;
    let expected = client.parse(single(EXAMPLE)).await.unwrap().into_inner();
    let body = json!({"text": EXAMPLE}).to_string();
    let reply = request(&server, PARSE, &[JSON], &body);
    assert_eq!(reply.json()["address"]["tokens"][0]["start"], 0);
    assert_eq!(serde_json::from_slice::<ParseResponse>(&reply.body).unwrap(), expected);

    let protobuf =
        request(&server, PARSE, &["content-type: application/proto"], single(EXAMPLE).encode_to_vec());
    assert_eq!(ParseResponse::decode(&protobuf.body[..]).unwrap(), expected);

    let long = "x,".repeat(200_000);
    for texts in [&[][..], &["Caen"], &[&[long.as_str()][..], &[EXAMPLE; 60]].concat()] {
        let reply = request(&server, BATCH, &[JSON], json!({"texts": texts}).to_string());
        let found: ParseBatchResponse = serde_json::from_slice(&reply.body).unwrap();
        assert_eq!(found, client.parse_batch(batch(texts)).await.unwrap().into_inner());
    }
    assert_eq!(
        request(&server, "POST /facteur.v1.AddressParser/GetModel", &[JSON], "{}").json()["name"],
        "small"
    );
    until(|| server.calls("Parse", "OK") == 3.0).await;
}

#[test]
fn an_answer_is_compressed_only_in_a_way_that_the_client_accepts() {
    let server = Server::start(&[]);
    let body = json!({"text": EXAMPLE}).to_string();
    let plain = request(&server, PARSE, &[JSON], &body).body;
    let send = |accepted| {
        request(&server, PARSE, &[JSON, "content-encoding: gzip", accepted], gzip(body.as_bytes()))
    };
    let compressed = send("accept-encoding: br, GZIP;q=0.5");
    let inflated = std::io::read_to_string(flate2::read::GzDecoder::new(&compressed.body[..])).unwrap();
    assert!(inflated.as_bytes() == plain && compressed.head.contains("content-encoding: gzip"));
    for accepted in ["accept: */*", "accept-encoding: identity", "accept-encoding: br, gzip; q=0"] {
        let reply = send(accepted);
        assert!(reply.body == plain && !reply.head.contains("content-encoding"), "{accepted}");
    }
}

#[test]
fn an_empty_body_is_not_inflated() {
    let server = Server::start(&[]);
    let headers = ["content-type: application/proto", "content-encoding: gzip"];
    assert_eq!(request(&server, "POST /facteur.v1.AddressParser/GetModel", &headers, "").status, 200);
}

#[test]
fn null_is_an_unset_field() {
    let server = Server::start(&[]);
    let answer = |request_line, body: Value| request(&server, request_line, &[JSON], body.to_string()).json();
    let single = answer(PARSE, json!({"text": "Caen", "country": null, "omitTokens": null, "cells": null}));
    assert_eq!(single, answer(PARSE, json!({"text": "Caen"})));
    let batch = answer(BATCH, json!({"texts": ["Caen"], "hints": [{"country": null, "cells": null}]}));
    assert_eq!(batch["results"][0]["address"]["query"], "caen");
}

#[test]
fn an_unknown_field_is_an_error_even_if_null_and_so_is_a_repeated_one() {
    let server = Server::start(&[]);
    for (request_line, body) in [
        (PARSE, r#"{"txet": null}"#),
        (PARSE, r#"{"text": "a", "text": "brest"}"#),
        (PARSE, r#"{"text": "a", "text": null}"#),
        (BATCH, r#"{"texts": ["a"], "hints": [{"cells": [{"knid": null}]}]}"#),
        (BATCH, r#"{"texts": ["a"], "hints": [{"country": "FR", "country": "BE"}]}"#),
        ("POST /parser", r#"{"query": "a", "query": "brest"}"#),
    ] {
        assert_eq!(request(&server, request_line, &[JSON], body).status, 400, "{body}");
    }
}

#[test]
fn a_single_text_may_not_come_in_a_large_body() {
    let server = Server::start(&[]);
    let padded = gzip(format!("{{{}}}", " ".repeat(100_000)).as_bytes());
    let statuses = [PARSE, "POST /parser", BATCH].map(|request_line| {
        request(&server, request_line, &[JSON, "content-encoding: gzip"], &padded).status
    });
    assert_eq!(statuses, [413, 413, 200]);
}

#[test]
fn a_client_that_half_closes_gets_its_answer() {
    // The wait lets the server see the end of the input before it has the answer.
    let server = Server::start(&["--batch-wait", "200ms"]);
    let mut socket = connect(&server);
    socket.write_all(&encode(PARSE, &[JSON], br#"{"text": "Caen"}"#)).unwrap();
    socket.shutdown(Shutdown::Write).unwrap();
    assert_eq!(read_reply(socket).json()["address"]["query"], "caen");
}

#[test]
fn an_old_connection_is_closed_by_an_answer_that_says_so_and_not_between_requests() {
    let server = Server::start(&["--max-connection-age", "200ms"]);
    let mut socket = connect(&server);
    let request = encode("GET /ping", &[], b"");
    // The first request is answered whether or not the connection has aged by then.
    socket.write_all(&request).unwrap();
    let mut first = Vec::new();
    while !first.ends_with(b"PONG") {
        first.push(0);
        socket.read_exact(first.last_chunk_mut::<1>().unwrap()).unwrap();
    }
    let mut head = String::from_utf8(first).unwrap();
    if !head.contains("connection: close") {
        std::thread::sleep(Duration::from_millis(400));
        socket.write_all(&request).unwrap();
        head = read_reply(socket).head;
    }
    assert!(head.starts_with("HTTP/1.1 200") && head.contains("connection: close"), "{head}");
}

#[test]
fn libpostal_clients_are_answered_and_the_address_reaches_no_log_or_metric() {
    let mut server = Server::spawn(common::facteur(&["serve"]).env("RUST_LOG", "trace"));
    let expected = json!([
        {"label": "house_number", "value": "12 bis"},
        {"label": "road", "value": "allée des lilas"},
        {"label": "postcode", "value": "29200"},
        {"label": "city", "value": "brest"},
    ]);
    let pelias = request(&server, "GET /parse?address=12+bis+All%C3%A9e%20des+Lilas+29200+Brest", &[], "");
    assert_eq!(pelias.json(), expected);
    let rest = request(&server, "POST /parser", &[], r#"{"query": "12 bis Allée des Lilas 29200 Brest"}"#);
    assert_eq!(rest.json(), expected);
    let forms = json!(["4 allee des lilas brest", "4 allee lilas 29019"]);
    assert_eq!(request(&server, "GET /expand?address=4+all+des+Lilas+Brest", &[], "").json(), forms);
    assert_eq!(request(&server, "POST /expand", &[], r#"{"query": "4 all des Lilas Brest"}"#).json(), forms);
    assert_eq!(request(&server, "GET /ping", &[], "").body, b"PONG");
    assert_eq!(request(&server, "GET /health", &[], "").body, b"OK");
    assert_eq!(request(&server, "GET /Lilas?address=Lilas", &[], "").status, 404);
    assert!(!server.get("/metrics").1.contains("Lilas") && !server.kill().contains("Lilas"));
}

#[test]
fn each_mistake_gets_a_fitting_status_and_no_cors() {
    let server = Server::start(&[]);
    let too_long = json!({"text": "Lilas".repeat(300)}).to_string();
    let too_many = json!({"texts": vec![""; 200_000]}).to_string();
    for (request_line, headers, body, status) in [
        ("GET /", &[][..], "", 404),
        ("POST /facteur.v1.AddressParser/Missing", &[JSON], "{}", 404),
        ("GET /facteur.v1.AddressParser/Parse", &[], "", 405),
        ("OPTIONS /parse", &["origin: http://page.test", "access-control-request-method: GET"], "", 405),
        (PARSE, &["content-type: text/plain"], "{}", 415),
        (PARSE, &["content-type: application/grpc"], "", 505),
        (PARSE, &[JSON], "Lilas", 400),
        (PARSE, &[JSON], r#"{"Lilas": "Brest"}"#, 400),
        (PARSE, &[JSON], &too_long, 400),
        (BATCH, &[JSON], &too_many, 400),
        (PARSE, &[JSON, "content-encoding: br"], "{}", 501),
        (PARSE, &[JSON, "connect-timeout-ms: 0"], "{}", 504),
        ("POST /facteur.v1.AddressParser/ParseStream", &[JSON], "{}", 501),
        ("GET /parse", &[], "", 400),
        ("GET /parse?address=+", &[], "", 400),
        ("POST /parser", &[], "{}", 400),
    ] {
        let reply = request(&server, request_line, headers, body);
        assert_eq!(reply.status, status, "{request_line} {headers:?}");
        assert!(
            !reply.head.contains("access-control") && !String::from_utf8_lossy(&reply.body).contains("Lilas")
        );
    }
    assert_eq!(request(&server, PARSE, &[JSON], too_long).json()["code"], "invalid_argument");
}

#[test]
fn the_token_and_the_deadline_apply_over_http() {
    let server = Server::spawn(common::facteur(&["serve"]).args(HOLDING).env("FACTEUR_TOKEN", "secret"));
    for request_line in [PARSE, "GET /parse?address=Caen", "POST /parser"] {
        assert_eq!(request(&server, request_line, &[JSON], "{}").status, 401);
    }
    assert_eq!(request(&server, "GET /ping", &[], "").status, 200);
    let held =
        request(&server, PARSE, &[JSON, "authorization: Bearer secret", "connect-timeout-ms: 100"], "{}");
    assert_eq!((held.status, &held.json()["code"]), (504, &json!("deadline_exceeded")));
}

#[tokio::test]
async fn slow_and_huge_requests_are_bounded() {
    let server = Server::start(&["--idle-timeout", "500ms"]);
    let send = |bytes: &[u8]| {
        let mut socket = connect(&server);
        socket.write_all(bytes).unwrap();
        socket
    };
    let whole = encode(PARSE, &[JSON], br#"{"text": "Caen"}"#);
    let mut slow_head = send(&whole[..20]);
    let slow_body = send(&whole[..whole.len() - 1]);
    let huge_body = send(format!("{PARSE} HTTP/1.1\r\n{JSON}\r\ncontent-length: 9000000\r\n\r\n").as_bytes());
    let huge_head = send(&encode(PARSE, &[&format!("padding: {}", "x".repeat(17 << 10))], b""));
    assert_eq!([slow_body, huge_body, huge_head].map(|socket| read_reply(socket).status), [504, 413, 431]);
    assert_eq!(slow_head.read(&mut [0]).unwrap(), 0);
    until(|| server.metric("memory_used_bytes") == 0.0).await;
}

#[tokio::test]
async fn an_http_client_that_never_reads_loses_its_connection() {
    let server = Server::start(&["--idle-timeout", "500ms"]);
    // The answers are far more than the sockets can buffer, and take no computing.
    let requests =
        encode(BATCH, &[JSON], json!({"texts": vec![""; 1000], "country": "??"}).to_string().as_bytes());
    let socket = connect(&server);
    let mut writer = socket.try_clone().unwrap();
    std::thread::spawn(move || writer.write_all(&requests.repeat(500)));
    until(|| server.calls("ParseBatch", "DEADLINE_EXCEEDED") > 0.0).await;
    until(|| server.metric("connections") + server.metric("memory_used_bytes") == 0.0).await;
}

#[tokio::test]
async fn an_http_client_that_never_reads_loses_its_connection_even_to_empty_responses() {
    let mut server = Server::start(&["--idle-timeout", "300ms"]);
    let socket = connect(&server);
    let mut writer = socket.try_clone().unwrap();
    let requests = encode("HEAD /ping", &[], b"").repeat(1000);
    std::thread::spawn(move || while writer.write_all(&requests).is_ok() {});
    until(|| server.calls("Health", "OK") > 0.0).await;
    until(|| server.metric("connections") == 0.0).await;
    assert!(server.kill().contains("it has stopped reading"));
}
