//! SIGHUP and the model. `security` has the certificate and the token.

use std::fs;
use std::path::Path;

use facteur::internal::server::proto::{GetModelRequest, parse_result};
use facteur::{Model, Parser};

use crate::common::{self, EXAMPLE};
use crate::process::{Server, bench};
use crate::{batch, client, soon, until};

fn install(model: &str, directory: &Path) {
    for entry in fs::read_dir(directory).unwrap() {
        fs::remove_file(entry.unwrap().path()).unwrap();
    }
    for entry in fs::read_dir(model).unwrap().map(Result::unwrap) {
        fs::copy(entry.path(), directory.join(entry.file_name())).unwrap();
    }
}

#[tokio::test]
async fn a_new_model_is_served_a_damaged_one_is_refused_and_no_call_fails() {
    let directory = common::copy_of("models/base".as_ref());
    let mut server = Server::start(&["--model", directory.path().to_str().unwrap()]);
    let mut client = client(&server.address).await;
    let mut hash = async || client.get_model(GetModelRequest {}).await.unwrap().into_inner().weights_hash;
    let first = hash().await;
    let address = server.address.clone();
    let load = std::thread::spawn(move || bench(&address, "--rate 100 --duration 3s --timeout 1m"));
    until(|| server.calls("Parse", "OK") > 0.0).await;

    install("models/small", directory.path());
    assert_eq!(common::run(&["checksum", directory.path().to_str().unwrap()], b"").status, 0);
    assert!(server.reload().await);
    let second = hash().await;
    assert_ne!(second, first);

    let weights = directory.path().join("model.safetensors");
    let mut bytes = fs::read(&weights).unwrap();
    bytes.iter_mut().rev().take(64 << 10).for_each(|byte| *byte = 0);
    fs::write(weights, bytes).unwrap();
    assert!(!server.reload().await);
    assert_eq!(hash().await, second);

    let (status, report) = load.join().unwrap();
    assert_eq!(status, 0, "{report}");
    assert!(server.kill().contains("the new model is refused"));
}

#[tokio::test]
async fn calls_from_before_and_after_a_reload_each_get_one_model_even_in_one_batch() {
    let directory = common::copy_of("models/small".as_ref());
    let model = directory.path().to_str().unwrap();
    let server = Server::start(&["--model", model, "--batch-wait", "1h", "--batch-tokens", "4000"]);
    let client = client(&server.address).await;
    let call = || {
        let mut client = client.clone();
        tokio::spawn(async move { client.parse_batch(batch(&[EXAMPLE; 100])).await.unwrap().into_inner() })
    };
    let before = call();
    server.until_queued(100).await;
    install("models/base", directory.path());
    assert!(server.reload().await);
    let after = call();
    server.until_queued(200).await;
    let mut filler = client.clone();
    tokio::spawn(async move { filler.parse_batch(batch(&["!".repeat(1001).as_str(); 2])).await });

    for (call, model) in [(before, Model::small()), (after, Model::base())] {
        let expected = Parser::new(&model.unwrap()).unwrap().parse(EXAMPLE).unwrap();
        for result in soon(call).await.unwrap().results {
            let Some(parse_result::Outcome::Address(address)) = result.outcome else { panic!() };
            assert_eq!(facteur::Address::from(address), expected);
        }
    }
}
