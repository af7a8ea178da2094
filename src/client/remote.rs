//! A server's address and credentials, and connections to it.

use std::time::Duration;

use anyhow::Context;
use tonic::metadata::AsciiMetadataValue;
use tonic::service::Interceptor;
use tonic::service::interceptor::InterceptedService;
use tonic::transport::{Channel, ClientTlsConfig, Endpoint};
use tonic::{Request, Status};

use super::errors::{cannot_use, explain, explain_transport, retry_after_goaway};
use super::proto::address_parser_client::AddressParserClient;
use super::proto::{GetModelRequest, GetModelResponse};

/// To connect, and to answer a ping.
const TIMEOUT: Duration = Duration::from_secs(20);
/// A full batch of long texts is past tonic's default.
pub const MAX_RESPONSE_BYTES: usize = 64 << 20;
/// The server makes a system call for each frame, which holds 16 KiB by default.
const MAX_FRAME_BYTES: u32 = 256 << 10;

/// A connection whose calls all carry the token, if there is one.
pub type AuthorizedChannel = InterceptedService<Channel, Bearer>;

#[derive(Clone)]
pub struct Bearer(Option<AsciiMetadataValue>);

impl Interceptor for Bearer {
    fn call(&mut self, mut request: Request<()>) -> Result<Request<()>, Status> {
        if let Some(value) = &self.0 {
            request.metadata_mut().insert("authorization", value.clone());
        }
        Ok(request)
    }
}

/// A server, and the credentials to show it.
pub struct Remote {
    /// As the user wrote it.
    pub name: String,
    endpoint: Endpoint,
    bearer: Bearer,
}

impl Remote {
    pub fn new(
        name: &str,
        url: String,
        tls: Option<ClientTlsConfig>,
        token: Option<&str>,
    ) -> anyhow::Result<Self> {
        let mut endpoint = Endpoint::from_shared(url)
            .with_context(|| cannot_use(name))?
            .max_frame_size(MAX_FRAME_BYTES)
            .connect_timeout(TIMEOUT)
            .http2_keep_alive_interval(TIMEOUT)
            .keep_alive_timeout(TIMEOUT);
        if let Some(tls) = tls {
            endpoint = endpoint.tls_config(tls.timeout(TIMEOUT)).with_context(|| cannot_use(name))?;
        }
        let mut value =
            token.map(|token| AsciiMetadataValue::try_from(format!("Bearer {token}"))).transpose()?;
        value.iter_mut().for_each(|value| value.set_sensitive(true));
        Ok(Self { name: name.to_owned(), endpoint, bearer: Bearer(value) })
    }

    /// A new connection, which has answered one call.
    pub async fn connect(&self) -> anyhow::Result<(AuthorizedChannel, GetModelResponse)> {
        let connect = async {
            let channel = self.endpoint.connect().await.map_err(|error| explain_transport(&error))?;
            let channel = InterceptedService::new(channel, self.bearer.clone());
            let client = AddressParserClient::new(channel.clone());
            let get_model = || async { client.clone().get_model(GetModelRequest {}).await };
            let model = tokio::time::timeout(TIMEOUT, retry_after_goaway(get_model))
                .await
                .context("it does not answer")?;
            anyhow::Ok((channel, model.map_err(explain)?.into_inner()))
        };
        connect.await.with_context(|| cannot_use(&self.name))
    }
}
