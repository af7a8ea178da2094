//! The server, over real sockets on loopback.

mod addok;
mod api;
mod bench;
mod clients;
#[path = "../common/mod.rs"]
mod common;
mod device;
mod geocode;
mod life;
mod memory;
mod monitoring;
mod overload;
mod process;
mod proxy;
mod raw;
mod reload;
mod security;
mod small_frames;
mod web;
#[allow(dead_code, reason = "the report's tests use the rest")]
#[path = "../geocode/webdriver.rs"]
mod webdriver;
mod workers;

use std::time::Duration;

use facteur::internal::server::proto::address_parser_client::AddressParserClient;
use facteur::internal::server::proto::{ParseBatchRequest, ParseRequest, ParseStreamRequest};
use futures::{Stream, StreamExt, stream};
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

async fn until(mut condition: impl FnMut() -> bool) {
    soon(async {
        while !condition() {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    })
    .await;
}

/// A stream that sends these texts, with ids from 0, and stays open.
fn open_ended(count: usize, text: &'static str) -> impl Stream<Item = ParseStreamRequest> {
    stream::iter(0..count).map(|id| streamed(id, text)).chain(stream::pending())
}

fn single(text: &str) -> ParseRequest {
    ParseRequest { text: text.into(), ..Default::default() }
}

fn batch(texts: &[&str]) -> ParseBatchRequest {
    ParseBatchRequest { texts: texts.iter().map(|&text| text.into()).collect(), ..Default::default() }
}

fn streamed(id: impl ToString, text: &str) -> ParseStreamRequest {
    ParseStreamRequest { id: id.to_string(), text: text.into(), ..Default::default() }
}
