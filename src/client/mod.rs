//! Connects our own commands to a server.

mod parser;
pub mod proto;

use std::error::Error;
use std::iter::successors;
use std::time::Duration;

use anyhow::{Context, anyhow};
use backon::{ConstantBuilder, Retryable};
use tonic::metadata::AsciiMetadataValue;
use tonic::service::Interceptor;
use tonic::service::interceptor::InterceptedService;
use tonic::transport::{Channel, ClientTlsConfig, Endpoint};
use tonic::{Code, Request, Status};

pub use self::parser::RemoteParser;
use self::proto::address_parser_client::AddressParserClient;
use self::proto::{GetModelRequest, GetModelResponse, code_name};

/// To connect, and to answer a ping.
const TIMEOUT: Duration = Duration::from_secs(20);

pub type GrpcClient = AddressParserClient<InterceptedService<Channel, Bearer>>;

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
    name: String,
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
    pub async fn connect(&self) -> anyhow::Result<(GrpcClient, GetModelResponse)> {
        let connect = async {
            let channel = self.endpoint.connect().await.map_err(|error| explain_transport(&error))?;
            // A full batch of long texts is past the default.
            let mut client = AddressParserClient::with_interceptor(channel, self.bearer.clone())
                .max_decoding_message_size(64 << 20);
            let model = tokio::time::timeout(TIMEOUT, client.get_model(GetModelRequest {}))
                .await
                .context("it does not answer")?;
            anyhow::Ok((client, model.map_err(explain)?.into_inner()))
        };
        connect.await.with_context(|| cannot_use(&self.name))
    }
}

fn cannot_use(server: &str) -> String {
    format!("cannot use the server at {server}")
}

/// A failed call, for a person.
pub fn explain(status: Status) -> anyhow::Error {
    match (status.source(), status.code()) {
        (Some(cause), _) => explain_transport(cause),
        (_, Code::Unauthenticated) => anyhow!("it needs its token; pass --token-file, or set FACTEUR_TOKEN"),
        (_, code) => anyhow!("{} ({})", status.message(), code_name(code)),
    }
}

fn explain_transport(error: &(dyn Error + 'static)) -> anyhow::Error {
    let cause = successors(Some(error), |&cause| cause.source()).last().unwrap_or(error);
    anyhow!("{cause}; check that it runs there, and that the --tls flags match its own")
}

/// Makes a call, and makes it again if it met a connection that the server was closing, and so was
/// never begun. Most gRPC libraries do this by themselves; tonic does not.
pub async fn retry_after_goaway<Response, Call: Future<Output = Result<Response, Status>>>(
    call: impl FnMut() -> Call,
) -> Result<Response, Status> {
    let at_once = ConstantBuilder::new().with_delay(Duration::ZERO).with_max_times(3);
    call.retry(at_once).sleep(tokio::time::sleep).when(was_never_begun).await
}

fn was_never_begun(status: &Status) -> bool {
    successors(status.source(), |&cause| cause.source()).any(|cause| {
        cause.downcast_ref().is_some_and(hyper::Error::is_canceled)
            || cause.downcast_ref().is_some_and(h2::Error::is_go_away)
    })
}
