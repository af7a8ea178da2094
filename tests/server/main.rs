//! The server, over real sockets on loopback.

mod api;
#[path = "../common/mod.rs"]
mod common;
mod device;
mod process;
mod scheduling;

use std::time::Duration;

use facteur::server::proto::address_parser_client::AddressParserClient;
use facteur::server::proto::{ParseBatchRequest, ParseRequest, ParseStreamRequest};
use tonic::transport::Channel;

/// A new connection.
async fn connect(address: &str) -> Channel {
    Channel::from_shared(format!("http://{address}")).unwrap().connect().await.unwrap()
}

async fn client(address: &str) -> AddressParserClient<Channel> {
    AddressParserClient::new(connect(address).await)
}

/// Turns a hang into a failure.
async fn soon<T>(future: impl Future<Output = T>) -> T {
    tokio::time::timeout(Duration::from_secs(60), future).await.expect("no answer")
}

fn single(text: &str) -> ParseRequest {
    ParseRequest { text: text.into(), omit_tokens: false }
}

fn batch(texts: &[&str]) -> ParseBatchRequest {
    ParseBatchRequest { texts: texts.iter().map(|&text| text.into()).collect(), omit_tokens: false }
}

fn streamed(id: impl ToString, text: &str) -> ParseStreamRequest {
    ParseStreamRequest { id: id.to_string(), text: text.into(), omit_tokens: false }
}
