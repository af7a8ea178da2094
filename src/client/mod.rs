//! Connects our own commands to a server.

pub mod cryptography;
pub mod proto;

use std::error::Error;
use std::iter::successors;
use std::time::Duration;

use anyhow::{Context, anyhow};
use tonic::metadata::AsciiMetadataValue;
use tonic::service::Interceptor;
use tonic::service::interceptor::InterceptedService;
use tonic::transport::{Channel, ClientTlsConfig, Endpoint};
use tonic::{Code, Request, Status};

use crate::client::proto::address_parser_client::AddressParserClient;
use crate::client::proto::{GetModelRequest, GetModelResponse, code_name};

/// To connect, and to answer a ping.
const PATIENCE: Duration = Duration::from_secs(20);
const GO_AWAY_RETRIES: usize = 3;

pub type Client = AddressParserClient<InterceptedService<Channel, Bearer>>;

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
    endpoint: Endpoint,
    bearer: Bearer,
}

impl Remote {
    pub fn new(url: String, tls: Option<ClientTlsConfig>, token: Option<&str>) -> anyhow::Result<Self> {
        let mut endpoint = Endpoint::from_shared(url)?
            .connect_timeout(PATIENCE)
            .http2_keep_alive_interval(PATIENCE)
            .keep_alive_timeout(PATIENCE);
        if let Some(tls) = tls {
            endpoint = endpoint.tls_config(tls.timeout(PATIENCE))?;
        }
        let mut value =
            token.map(|token| AsciiMetadataValue::try_from(format!("Bearer {token}"))).transpose()?;
        value.iter_mut().for_each(|value| value.set_sensitive(true));
        Ok(Self { endpoint, bearer: Bearer(value) })
    }

    /// A new connection, which has answered one call.
    pub async fn connect(&self) -> anyhow::Result<(Client, GetModelResponse)> {
        let channel = self.endpoint.connect().await.map_err(|error| broken(&error))?;
        // A full batch of long texts is past the default.
        let mut client = AddressParserClient::with_interceptor(channel, self.bearer.clone())
            .max_decoding_message_size(64 << 20);
        let model = tokio::time::timeout(PATIENCE, client.get_model(GetModelRequest {}))
            .await
            .context("it does not answer")?;
        Ok((client, model.map_err(explain)?.into_inner()))
    }
}

/// A failed call, for a person.
pub fn explain(status: Status) -> anyhow::Error {
    match (status.source(), status.code()) {
        (Some(cause), _) => broken(cause),
        (_, Code::Unauthenticated) => anyhow!("it needs its token; pass --token-file, or set FACTEUR_TOKEN"),
        (_, code) => anyhow!("{} ({})", status.message(), code_name(code)),
    }
}

fn broken(error: &(dyn Error + 'static)) -> anyhow::Error {
    let cause = successors(Some(error), |&cause| cause.source()).last().unwrap_or(error);
    anyhow!("{cause}; check that it runs there, and that the --tls flags match its own")
}

/// Makes a call, and makes it again if it met a connection that the server was retiring, and so was
/// never begun. Most gRPC libraries do this unasked; tonic does not.
pub async fn past_go_away<Answer, Call: Future<Output = Result<Answer, Status>>>(
    mut call: impl FnMut() -> Call,
) -> Result<Answer, Status> {
    for _ in 0..GO_AWAY_RETRIES {
        match call().await {
            Err(status) if was_never_begun(&status) => {}
            outcome => return outcome,
        }
    }
    call().await
}

fn was_never_begun(status: &Status) -> bool {
    successors(status.source(), |&cause| cause.source()).any(|cause| {
        cause.downcast_ref().is_some_and(hyper::Error::is_canceled)
            || cause.downcast_ref().is_some_and(h2::Error::is_go_away)
    })
}
