//! `facteur bench`.

use serde_json::json;

use crate::process::{HOLDING, Server};

#[test]
fn each_rpc_is_counted_as_the_server_counts_it() {
    let server = Server::start(&[]);
    for (rpc, addresses) in [("parse", 30), ("batch", 600), ("stream", 600)] {
        for pace in ["--concurrency 4", "--rate 1000"] {
            let before = server.metric("batch_addresses_sum");
            let (status, report) =
                server.bench(&format!("--rpc {rpc} {pace} --requests 30 --batch-size 20 --connections 3"));
            assert_eq!((status, &report["addresses"]), (0, &json!(addresses)), "{report}");
            assert_eq!(server.metric("batch_addresses_sum") - before, f64::from(addresses));
        }
    }
}

#[test]
fn a_fixed_rate_goes_on_sending_to_a_server_that_has_stalled_and_stops_by_itself() {
    let server = Server::start(&HOLDING);
    for rpc in ["parse", "batch", "stream"] {
        let (status, report) =
            server.bench(&format!("--rpc {rpc} --batch-size 1 --rate 100 --duration 195ms --timeout 300ms"));
        assert_eq!((status, &report["errors"]), (3, &json!({"DEADLINE_EXCEEDED": 20})), "{rpc}");
        assert!(report["latency_ms"].is_null());
    }
}

#[test]
fn a_thousand_streams_at_once_lose_nothing() {
    let flags =
        "--rpc stream --connections 1000 --concurrency 1000 --requests 2000 --batch-size 3 --timeout 1m";
    let (status, report) = Server::start(&[]).bench(flags);
    assert_eq!((status, &report["addresses"]), (0, &json!(6000)), "{report}");
}

#[test]
fn no_call_fails_as_connections_are_retired() {
    let (status, report) = Server::start(&["--max-connection-age", "200ms"]).bench("--duration 1s");
    assert_eq!(status, 0, "{report}");
}
