//! Metrics and logs.

use std::process::{Command, Stdio};

use serde_json::Value;
use tonic::Request;

use crate::common::{self, EXAMPLE};
use crate::process::Server;
use crate::raw::read_data;
use crate::{batch, client, single, soon, until};

async fn used_server() -> Server {
    let server = Server::start(&[]);
    let mut client = client(&server.address).await;
    client.parse_batch(batch(&[EXAMPLE; 5])).await.unwrap();
    client.parse(single(&EXAMPLE.repeat(30))).await.unwrap_err();
    until(|| server.calls("ParseBatch", "OK") + server.calls("Parse", "INVALID_ARGUMENT") == 2.0).await;
    server
}

#[tokio::test]
async fn metrics_count_calls_batches_and_confidence_and_hold_no_text() {
    let server = used_server().await;
    for (series, expected) in [
        ("call_duration_seconds_count{method=\"ParseBatch\"}", 1.0),
        ("batch_addresses_sum", 6.0),
        ("batch_addresses_count", 2.0),
        ("batch_duration_seconds_count", 2.0),
        ("queue_wait_seconds_count", 2.0),
        ("confidence_count", 5.0),
        ("item_errors_total{code=\"INVALID_ARGUMENT\"}", 1.0),
        ("item_errors_total{code=\"INTERNAL\"}", 0.0),
        ("calls_total{code=\"RESOURCE_EXHAUSTED\",method=\"ParseStream\"}", 0.0),
    ] {
        assert_eq!(server.metric(series), expected, "{series}");
    }
    assert!(server.metric("confidence_sum") > 2.5 && server.metric("tokens_total") >= 50.0);
    assert!(!cfg!(target_os = "linux") || server.get("/metrics").1.contains("process_resident_memory_bytes"));
    assert!(!server.get("/metrics").1.contains("victoire"));
    assert_eq!(server.get("/elsewhere").0, 404);
}

#[tokio::test]
#[ignore = "needs promtool; .ci/run runs it"]
async fn external_promtool_accepts_the_metrics() {
    let mut promtool = Command::new("promtool");
    promtool.args(["check", "metrics"]).stdin(Stdio::piped()).stderr(Stdio::piped());
    let page = used_server().await.get("/metrics").1;
    let finished = common::finish(&mut promtool, page.as_bytes());
    assert!(page.contains("facteur_calls_total") && finished.status == 0, "{}", finished.stderr);
}

#[tokio::test]
async fn a_sampled_call_is_logged_in_json_with_its_trace_id() {
    let mut server = Server::start(&["--log-format", "json", "--shutdown-delay", "0s"]);
    let mut client = client(&server.address).await;
    let [sampled, unsampled] = ["a1".repeat(16), "b2".repeat(16)];
    for (id, flags) in [(&sampled, "01"), (&unsampled, "00")] {
        let mut request = Request::new(single(EXAMPLE));
        request
            .metadata_mut()
            .insert("traceparent", format!("00-{id}-00000000000000c3-{flags}").parse().unwrap());
        client.parse(request).await.unwrap();
    }
    server.signal("TERM");
    server.exit_code().await;
    let lines: Vec<Value> = common::json_lines(&server.kill());
    let calls: Vec<_> = lines.iter().filter(|line| line["message"] == "call").collect();
    let [call] = calls[..] else { panic!("{lines:?}") };
    assert_eq!([&call["trace_id"], &call["method"], &call["code"]], [&sampled, "Parse", "OK"]);
}

#[tokio::test]
async fn spans_are_exported_when_the_environment_asks_and_hold_no_address() {
    let collector = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let endpoint = format!("http://{}", collector.local_addr().unwrap());
    let mut command = common::facteur(&["serve", "--shutdown-delay", "0s"]);
    let server = Server::spawn(
        command.env("OTEL_EXPORTER_OTLP_ENDPOINT", endpoint).env("OTEL_BSP_SCHEDULE_DELAY", "600000"),
    );
    client(&server.address).await.parse(single(EXAMPLE)).await.unwrap();
    assert_eq!(crate::web::request(&server, "GET /parse?address=rue+de+la+victoire", &[], "").status, 200);
    server.signal("TERM");

    let mut connection = h2::server::handshake(soon(collector.accept()).await.unwrap().0).await.unwrap();
    let (request, _respond) = soon(connection.accept()).await.unwrap().unwrap();
    tokio::spawn(async move { connection.accept().await });
    let export = String::from_utf8_lossy(&read_data(&mut request.into_body()).await).into_owned();
    let counts = ["AddressParser/Parse", "AddressParser/libpostal", "queue", "compute", "victoire"]
        .map(|word| export.matches(word).count());
    assert_eq!(counts, [1, 1, 2, 2, 0]);
}
