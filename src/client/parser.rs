//! A server, used as a parser.

use std::time::Duration;

use anyhow::{Context, ensure};
use backon::{ExponentialBuilder, Retryable};
use tokio::runtime::Runtime;
use tonic::{Code, Request, Status};

use super::errors::{cannot_use, explain, was_never_begun};
use super::proto::address_parser_client::AddressParserClient;
use super::proto::parse_result::Outcome;
use super::proto::{Hints, Limits, ParseBatchRequest, ParseResult, shorten_if_too_long};
use super::remote::{AuthorizedChannel, MAX_RESPONSE_BYTES, Remote};
use crate::parser::{Backend, BackendError, Input, ParseError, Parses};

const BATCH_TEXTS: usize = 500;
const CALL_TIMEOUT: Duration = Duration::from_mins(2);
/// For a server that is busy or restarting.
const RETRY_POLICY: ExponentialBuilder = ExponentialBuilder::new()
    .with_min_delay(Duration::from_millis(10))
    .with_max_delay(Duration::from_secs(1))
    .with_total_delay(Some(Duration::from_secs(30)))
    .without_max_times()
    .with_jitter();

/// Any number of threads can share one. Its answers have no tokens.
pub struct RemoteParser {
    name: String,
    runtime: Runtime,
    client: AddressParserClient<AuthorizedChannel>,
    labels: Vec<String>,
    limits: Limits,
}

impl RemoteParser {
    pub fn connect(server: &Remote) -> anyhow::Result<Self> {
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
        let (channel, model) = runtime.block_on(server.connect())?;
        let client = AddressParserClient::new(channel).max_decoding_message_size(MAX_RESPONSE_BYTES);
        let limits = model.limits.unwrap_or_default();
        Ok(Self { name: server.name.clone(), runtime, client, labels: model.labels, limits })
    }

    fn parse_batch(&self, inputs: &[Input], parses: &mut Parses) -> anyhow::Result<()> {
        let results = self.runtime.block_on(self.call(&self.request(inputs)?)).map_err(explain)?;
        ensure!(results.len() == inputs.len(), "it answered {} of {} rows", results.len(), inputs.len());
        for (input, result) in inputs.iter().zip(results) {
            match result.outcome.context("an answer is empty")? {
                Outcome::Address(address) => parses.push(*input, &address.into()),
                Outcome::Error(error) => {
                    let is_bad_input = Code::from(error.code) == Code::InvalidArgument;
                    parses.push_error(ParseError::Remote { message: error.message, is_bad_input });
                }
            }
        }
        Ok(())
    }

    fn request(&self, inputs: &[Input]) -> anyhow::Result<ParseBatchRequest> {
        let has_hints = inputs.iter().any(|input| input.country.is_some() || !input.cells.is_empty());
        // Protobuf would let an older server ignore them, and answer differently.
        ensure!(
            !has_hints || self.limits.max_cells > 0,
            "it is too old to be told of columns or countries; upgrade it"
        );
        Ok(ParseBatchRequest {
            texts: inputs.iter().map(|input| shorten_if_too_long(input.text).to_owned()).collect(),
            omit_tokens: true,
            country: String::new(),
            hints: if has_hints { inputs.iter().map(Hints::from).collect() } else { Vec::new() },
        })
    }

    async fn call(&self, request: &ParseBatchRequest) -> Result<Vec<ParseResult>, Status> {
        let attempt = || async {
            let mut request = Request::new(request.clone());
            request.set_timeout(CALL_TIMEOUT);
            self.client.clone().parse_batch(request).await
        };
        let response = attempt.retry(RETRY_POLICY).sleep(tokio::time::sleep).when(is_transient).await?;
        Ok(response.into_inner().results)
    }
}

impl Backend for RemoteParser {
    fn labels(&self) -> &[String] {
        &self.labels
    }

    fn batch_texts(&self) -> usize {
        BATCH_TEXTS
    }

    fn parse_many(&self, inputs: &[Input], parses: &mut Parses) -> Result<(), BackendError> {
        parses.clear();
        let outcome = inputs.chunks(BATCH_TEXTS).try_for_each(|inputs| self.parse_batch(inputs, parses));
        outcome.map_err(|error| BackendError::Server(error.context(cannot_use(&self.name))))
    }
}

/// A broken connection is `Unknown`.
fn is_transient(status: &Status) -> bool {
    matches!(status.code(), Code::ResourceExhausted | Code::Unavailable | Code::Unknown)
        || was_never_begun(status)
}
