//! The contract of each RPC, against the real binary.

use facteur::internal::server::proto::{
    self, GetModelRequest, ParseRequest, parse_result, parse_stream_response,
};
use sha2::{Digest, Sha256};
use tokio_stream::wrappers::UnboundedReceiverStream;
use tonic::Code;
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_client::HealthClient;

use crate::common::{self, EXAMPLE};
use crate::process::Server;
use crate::{batch, client, connect, single, soon, streamed};

fn assert_too_long(error: &proto::Error) {
    assert_eq!(Code::from(error.code), Code::InvalidArgument);
    assert!(error.message.contains("1000 characters"), "{}", error.message);
}

#[tokio::test]
async fn parse_gives_tags_and_spans_and_logs_no_address() {
    let mut server = Server::spawn(common::facteur(&["serve"]).env("RUST_LOG", "trace"));
    let mut client = client(&server.address).await;
    let address = client.parse(single(EXAMPLE)).await.unwrap().into_inner().address.unwrap();
    let tags: Vec<_> = address.tokens.iter().map(|token| token.tag.as_str()).collect();
    assert_eq!(
        tags.join(" "),
        "O O B-numero B-nom_voie I-nom_voie I-nom_voie I-nom_voie B-bp I-bp B-nom_commune"
    );
    let spans: Vec<_> =
        address.spans.iter().map(|span| (span.label.as_str(), span.start, span.end)).collect();
    assert_eq!(spans, [("numero", 8, 9), ("nom_voie", 10, 28), ("bp", 29, 35), ("nom_commune", 36, 41)]);

    let lean =
        client.parse(ParseRequest { omit_tokens: true, ..single(EXAMPLE) }).await.unwrap().into_inner();
    assert_eq!(lean.address.unwrap(), proto::Address { tokens: Vec::new(), ..address });

    let refusal = client.parse(single(&EXAMPLE.repeat(30))).await.unwrap_err();
    assert_too_long(&proto::Error { code: refusal.code().into(), message: refusal.message().into() });

    let log = server.kill();
    assert!(log.contains("forward pass") && !log.contains("victoire"), "{log}");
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
async fn a_stream_answers_as_it_reads_and_outlives_a_long_text() {
    use parse_stream_response::Outcome::{Address, Error};
    let server = Server::start(&[]);
    let (requests, receiver) = tokio::sync::mpsc::unbounded_channel();
    let mut client = client(&server.address).await;
    let mut answers =
        soon(client.parse_stream(UnboundedReceiverStream::new(receiver))).await.unwrap().into_inner();
    for (id, text) in [("a", "brest"), ("b", &"x".repeat(1001)), (&"c".repeat(1 << 20), "caen")] {
        requests.send(streamed(id, text)).unwrap();
        let answer = soon(answers.message()).await.unwrap().unwrap();
        assert!(answer.id == id);
        match answer.outcome.unwrap() {
            Error(error) if id == "b" => assert_too_long(&error),
            Error(error) => panic!("{error:?}"),
            Address(address) => assert_eq!(address.query, text),
        }
    }
    drop(requests);
    assert_eq!(soon(answers.message()).await.unwrap(), None);
}

#[tokio::test]
async fn get_model_describes_the_model_and_the_limits() {
    let server = Server::start(&[]);
    let model = client(&server.address).await.get_model(GetModelRequest {}).await.unwrap().into_inner();
    let hash = Sha256::digest(include_bytes!("../../models/small/model.safetensors"));
    assert_eq!(model.weights_hash, format!("{:02x?}", &hash[..]).replace(['[', ']', ',', ' '], ""));
    assert_eq!(model.labels.join(" "), "numero rep nom_voie code_postal nom_commune cedex arrondissement bp");
    assert!(model.name == "small" && model.device.starts_with("cpu"));
    let limits = model.limits.unwrap();
    assert_eq!([limits.max_characters, limits.max_tokens, limits.max_batch_texts], [1000, 512, 1000]);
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
    assert!(remote.stdout.contains("100.00%"), "{}", remote.stderr);
    assert_eq!(remote.stdout, common::run(&["eval", "labelled.jsonl"], b"").stdout);
}

#[test]
fn parse_through_a_server_writes_what_it_does_in_process_even_when_refused_at_first() {
    let server = Server::start(&["--queue-size", "16"]);
    let rows = format!("id;adresse\n0;{}\n{}", "x".repeat(9 << 20), format!("1;{EXAMPLE}\n").repeat(2000));
    let parse = |flags: &[&str]| {
        common::run(&[&["parse", "--format", "jsonl", "--threads", "4"], flags].concat(), rows.as_bytes())
    };
    let (remote, local) = (parse(&["--server", &server.address]), parse(&[]));
    assert!(remote.status == 3 && remote.stdout == local.stdout, "{}", remote.stderr);
}
