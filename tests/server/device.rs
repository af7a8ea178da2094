//! A GPU that fails under a running server.

use facteur::internal::server::proto::GetModelRequest;
use tokio_stream::StreamExt;
use tonic::Code;
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_client::HealthClient;

use crate::common::{self, EXAMPLE};
use crate::process::Server;
use crate::{batch, client, connect, single, soon, streamed};

#[tokio::test]
#[ignore = "kernels/check runs it"]
async fn emulated_poisoned_context_fails_every_call_then_health_then_the_process() {
    // Two launches check the GPU, and one each warms it up and answers the stream.
    let mut server = Server::spawn(&mut common::emulated(&["serve"], "poisoned:5"));
    let mut client = client(&server.address).await;
    assert!(client.get_model(GetModelRequest {}).await.unwrap().into_inner().device.starts_with("cuda:0"));
    let mut health = HealthClient::new(connect(&server.address).await);
    let mut health = health.watch(HealthCheckRequest::default()).await.unwrap().into_inner();
    let mut next_health = async || soon(health.message()).await.unwrap().unwrap().status();
    assert_eq!(next_health().await, ServingStatus::Serving);
    let requests = tokio_stream::once(streamed(1, EXAMPLE)).chain(tokio_stream::pending());
    let mut idle_stream = client.parse_stream(requests).await.unwrap().into_inner();
    assert_eq!(soon(idle_stream.message()).await.unwrap().unwrap().id, "1");

    let mut other = client.clone();
    let (one, many) = tokio::join!(client.parse(single(EXAMPLE)), other.parse_batch(batch(&[EXAMPLE; 50])));
    let errors = [one.unwrap_err(), many.unwrap_err(), soon(idle_stream.message()).await.unwrap_err()];
    for error in errors {
        assert_eq!(error.code(), Code::Unavailable);
        assert!(error.message().contains("the device failed"), "{error}");
    }
    assert_eq!(next_health().await, ServingStatus::NotServing);
    assert_eq!(server.exit_code().await, Some(1));
    assert!(server.kill().contains("illegal address"));
}
