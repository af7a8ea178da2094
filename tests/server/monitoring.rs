//! Metrics and logs.

use std::process::{Command, Stdio};

use serde_json::Value;
use tonic::Request;

use crate::common::{self, EXAMPLE};
use crate::process::Server;
use crate::{batch, client, single, until};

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
    ] {
        assert_eq!(server.metric(series), expected, "{series}");
    }
    assert!(server.metric("confidence_sum") > 4.5);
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
