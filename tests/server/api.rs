//! The contract of each RPC, against the real binary.

use facteur::internal::server::proto::{
    self, Cell, CellKind, GetModelRequest, Hints, ParseBatchRequest, ParseRequest, ParseStreamRequest,
    parse_result, parse_stream_response,
};
use facteur::{Country, Input, Model, Parser};
use sha2::{Digest, Sha256};
use tokio_stream::wrappers::UnboundedReceiverStream;
use tonic::Code;
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_client::HealthClient;

use crate::common::{self, EXAMPLE};
use crate::process::Server;
use crate::{batch, client, connect, single, soon, streamed};

fn parser() -> Parser {
    Parser::new(&Model::small().unwrap()).unwrap()
}

fn assert_too_long(error: &proto::Error) {
    assert_eq!(Code::from(error.code), Code::InvalidArgument);
    assert!(error.message.contains("1000 characters"), "{}", error.message);
}

#[tokio::test]
async fn parse_gives_tags_and_spans_and_logs_no_address() {
    let mut server = Server::spawn(common::facteur(&["serve"]).env("RUST_LOG", "trace"));
    let mut client = client(&server.address).await;
    let address = client.parse(single(EXAMPLE)).await.unwrap().into_inner().address.unwrap();
    assert_eq!(facteur::Address::from(address.clone()), parser().parse(EXAMPLE).unwrap());
    assert_eq!(address.tokens.len(), 10);
    assert_eq!(address.query, "1 rue de la victoire paris");

    let lean =
        client.parse(ParseRequest { omit_tokens: true, ..single(EXAMPLE) }).await.unwrap().into_inner();
    assert_eq!(lean.address.unwrap(), proto::Address { tokens: Vec::new(), ..address });

    let refusal = client.parse(single(&EXAMPLE.repeat(30))).await.unwrap_err();
    assert_too_long(&proto::Error { code: refusal.code().into(), message: refusal.message().into() });

    let log = server.kill();
    assert!(log.contains("forward pass") && !log.contains("victoire"), "{log}");
}

#[tokio::test]
async fn every_rpc_gives_the_librarys_answer_for_a_country_and_cells() {
    let server = Server::start(&[]);
    let mut client = client(&server.address).await;
    let text = "3 rue de\nParis\n7000";
    let cell = |bytes, kind| facteur::Cell { bytes, kind };
    let cells = [
        cell(0..8, facteur::CellKind::Line),
        cell(9..14, facteur::CellKind::Town),
        cell(15..19, facteur::CellKind::Postcode),
    ];
    let long = "12 bis allée des Quatre Vents, Bât. B, BP 40415, 35400 Saint-Malo Cedex 2 ".repeat(8);
    let inputs = [
        Input::from(text),
        Input { country: Country::from_code("BE"), ..Input::from(text) },
        Input { cells: &cells, ..Input::from(text) },
        Input::from("4 allée des Lilas 29200 Brest"),
        Input::from(&long),
    ];
    let expected = inputs.map(|input| parser().parse_input(input).unwrap());
    assert!(expected[0] != expected[1] && expected[0] != expected[2]);

    let hints = inputs.iter().map(Hints::from).collect();
    let request = ParseBatchRequest { hints, ..batch(&inputs.map(|input| input.text)) };
    let results = client.parse_batch(request).await.unwrap().into_inner().results;
    for ((input, expected), result) in inputs.iter().zip(expected).zip(results) {
        let Hints { country, cells } = input.into();
        let request = ParseRequest { country: country.clone(), cells: cells.clone(), ..single(input.text) };
        let address = client.parse(request).await.unwrap().into_inner().address.unwrap();
        assert_eq!(facteur::Address::from(address.clone()), expected);
        assert_eq!(result.outcome, Some(parse_result::Outcome::Address(address.clone())));

        let request = ParseStreamRequest { country, cells, ..streamed("", input.text) };
        let mut answers = client.parse_stream(tokio_stream::once(request)).await.unwrap().into_inner();
        let outcome = answers.message().await.unwrap().unwrap().outcome;
        assert_eq!(outcome, Some(parse_stream_response::Outcome::Address(address)));
    }
}

#[tokio::test]
async fn an_unknown_country_or_a_misplaced_cell_fails_its_text_alone() {
    let server = Server::start(&[]);
    let mut client = client(&server.address).await;
    let cells = |ranges: &[(u32, u32)]| Hints {
        cells: (ranges.iter().map(|&(byte_start, byte_end)| Cell {
            byte_start,
            byte_end,
            kind: CellKind::Town.into(),
        }))
        .collect(),
        ..Hints::default()
    };
    let hints = vec![
        Hints::default(),
        Hints { country: "ZZ".into(), ..Hints::default() },
        cells(&[(0, 99)]),
        cells(&[(0, 3)]),
        cells(&[(4, 8), (0, 2)]),
        cells(&[(0, 0); 101]),
    ];
    let request = ParseBatchRequest { hints, country: "BE".into(), ..batch(&["Créteil"; 6]) };
    let results = client.parse_batch(request.clone()).await.unwrap().into_inner().results;
    assert!(
        matches!(&results[0].outcome, Some(parse_result::Outcome::Address(address)) if address.country == "BE")
    );
    for result in &results[1..] {
        assert!(
            matches!(&result.outcome, Some(parse_result::Outcome::Error(error)) if error.code == 3),
            "{result:?}"
        );
    }
    let uneven = ParseBatchRequest { texts: vec![String::new()], ..request };
    assert_eq!(client.parse_batch(uneven).await.unwrap_err().code(), Code::InvalidArgument);
}

#[tokio::test]
async fn a_batch_is_answered_in_order_and_a_long_text_fails_alone() {
    use parse_result::Outcome::{Address, Error};
    let server = Server::start(&[]);
    let request = batch(&["Brest", &"x".repeat(5 << 20), "", "Caen"]);
    let results = client(&server.address).await.parse_batch(request).await.unwrap().into_inner().results;
    let outcomes: Vec<_> = results.into_iter().map(|result| result.outcome.unwrap()).collect();
    let [Address(first), Error(error), Address(empty), Address(last)] = &outcomes[..] else {
        panic!("{outcomes:?}")
    };
    assert_eq!([&first.query, &empty.query, &last.query], ["brest", "", "caen"]);
    assert_too_long(error);
}

#[tokio::test]
async fn a_batch_holds_from_0_to_1000_texts() {
    let server = Server::start(&[]);
    let mut client = client(&server.address).await;
    for count in [0, 1000] {
        assert_eq!(
            client.parse_batch(batch(&vec!["Brest"; count])).await.unwrap().into_inner().results.len(),
            count
        );
    }
    assert_eq!(client.parse_batch(batch(&["Brest"; 1001])).await.unwrap_err().code(), Code::InvalidArgument);
}

#[tokio::test]
async fn a_stream_answers_as_it_reads_and_outlives_a_long_text_or_id() {
    use parse_stream_response::Outcome::{Address, Error};
    let server = Server::start(&[]);
    let (requests, receiver) = tokio::sync::mpsc::unbounded_channel();
    let mut client = client(&server.address).await;
    let mut answers =
        soon(client.parse_stream(UnboundedReceiverStream::new(receiver))).await.unwrap().into_inner();
    for (id, text) in [("a", "brest"), ("b", &"x".repeat(1001)), (&"c".repeat(1024), "caen")] {
        requests.send(streamed(id, text)).unwrap();
        let answer = soon(answers.message()).await.unwrap().unwrap();
        assert!(answer.id == id);
        match answer.outcome.unwrap() {
            Error(error) if id == "b" => assert_too_long(&error),
            Error(error) => panic!("{error:?}"),
            Address(address) => assert_eq!(address.query, text),
        }
    }
    requests.send(streamed("d".repeat(1025), "caen")).unwrap();
    let answer = soon(answers.message()).await.unwrap().unwrap();
    assert!(
        answer.id.is_empty()
            && matches!(answer.outcome, Some(Error(error)) if error.message.contains("1024"))
    );
    drop(requests);
    assert_eq!(soon(answers.message()).await.unwrap(), None);
}

#[tokio::test]
async fn get_model_describes_the_model_and_the_limits() {
    let server = Server::start(&[]);
    let model = client(&server.address).await.get_model(GetModelRequest {}).await.unwrap().into_inner();
    let hash = Sha256::digest(include_bytes!("../../models/small/model.safetensors"));
    assert_eq!(model.weights_hash, format!("{:02x?}", &hash[..]).replace(['[', ']', ',', ' '], ""));
    assert_eq!(model.labels, parser().info().labels);
    assert!(model.name == "small" && model.device.starts_with("cpu"));
    let limits = model.limits.unwrap();
    assert_eq!([limits.max_characters, limits.max_batch_texts, limits.max_id_bytes], [1000, 1000, 1024]);
    assert_eq!(limits.max_tokens as usize, parser().info().max_tokens);
}

#[tokio::test]
async fn health_is_serving_for_the_server_and_the_service() {
    let server = Server::start(&[]);
    let mut health = HealthClient::new(connect(&server.address).await);
    for service in ["", "facteur.v1.AddressParser"] {
        let answer = health.check(HealthCheckRequest { service: service.into() }).await.unwrap().into_inner();
        assert_eq!(answer.status(), ServingStatus::Serving);
    }
}

#[tokio::test]
async fn the_health_of_an_unknown_service_is_not_found_but_can_be_watched() {
    let server = Server::start(&["--shutdown-delay", "0s"]);
    let mut health = HealthClient::new(connect(&server.address).await);
    let request = HealthCheckRequest { service: "unknown".into() };
    assert_eq!(health.check(request.clone()).await.unwrap_err().code(), Code::NotFound);
    let mut watch = health.watch(request).await.unwrap().into_inner();
    assert_eq!(soon(watch.message()).await.unwrap().unwrap().status(), ServingStatus::ServiceUnknown);
    server.signal("TERM");
    assert_eq!(soon(watch.message()).await.unwrap_err().code(), Code::Unavailable);
}

#[tokio::test]
async fn both_versions_of_reflection_list_the_service() {
    let server = Server::start(&[]);
    macro_rules! check {
        ($version:ident) => {{
            use tonic_reflection::pb::$version as pb;
            let list = pb::server_reflection_request::MessageRequest::ListServices(String::new());
            let request = pb::ServerReflectionRequest { host: String::new(), message_request: Some(list) };
            let mut client =
                pb::server_reflection_client::ServerReflectionClient::new(connect(&server.address).await);
            let mut answers =
                client.server_reflection_info(tokio_stream::once(request)).await.unwrap().into_inner();
            assert!(format!("{:?}", answers.message().await.unwrap()).contains("facteur.v1.AddressParser"));
        }};
    }
    check!(v1);
    check!(v1alpha);
}

#[test]
fn eval_through_a_server_scores_as_it_does_in_process() {
    let server = Server::start(&[]);
    let remote = common::run(&["eval", "labelled.jsonl", "--server", &server.address], b"");
    assert!(remote.status == 0 && server.metric("confidence_count") > 0.0, "{}", remote.stderr);
    assert_eq!(remote.stdout, common::run(&["eval", "labelled.jsonl"], b"").stdout);
}

#[test]
fn parse_through_a_server_writes_what_it_does_in_process_even_when_refused_at_first() {
    let server = Server::start(&["--queue-size", "16", "--batch-wait", "500ms", "--batch-tokens", "100000"]);
    let rows = format!("1;{EXAMPLE};;\n2;3 rue de;7300;Paris\n").repeat(1000);
    let rows = format!("id;adresse;code postal;ville\n0;{};;\n{rows}", "x".repeat(100_000));
    let parse = |flags: &[&str]| {
        common::run(&[&["parse", "--format", "jsonl", "--threads", "4"], flags].concat(), rows.as_bytes())
    };
    let remote = parse(&["--server", &server.address]);
    assert!(remote.status == 3 && remote.stdout == parse(&[]).stdout, "{}", remote.stderr);
    assert!(server.calls("ParseBatch", "RESOURCE_EXHAUSTED") > 0.0);
}
