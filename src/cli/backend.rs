//! Parses a file's rows through a server.

use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use tokio::runtime::Runtime;
use tonic::{Code, Status};

use super::credentials::cannot_use;
use crate::client::proto::ParseBatchRequest;
use crate::client::proto::parse_result::Outcome;
use crate::client::{Client, Remote, explain, past_go_away};
use crate::parser::{Backend, BackendError, Input, Parses};
use crate::{Address, ParseError};

/// For which a busy or restarting server is tried again.
const PATIENCE: Duration = Duration::from_secs(30);
const CALL_TIMEOUT: Duration = Duration::from_mins(2);

pub struct Connection {
    name: String,
    runtime: Runtime,
    client: Client,
    labels: Vec<String>,
    max_characters: usize,
}

impl Connection {
    pub fn connect(name: &str, server: &Remote) -> anyhow::Result<Self> {
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
        let (client, model) = runtime.block_on(server.connect()).with_context(|| cannot_use(name))?;
        let max_characters = model.limits.context("the server states no limits")?.max_characters as usize;
        Ok(Self { name: name.into(), runtime, client, labels: model.labels, max_characters })
    }

    fn parse<'a>(
        &self,
        texts: impl Iterator<Item = &'a str>,
    ) -> anyhow::Result<Vec<Result<Address, ParseError>>> {
        // One character too many gets the same error, and cannot burst the message.
        let texts = texts.map(|text| text.chars().take(self.max_characters + 1).collect()).collect();
        let request = ParseBatchRequest { texts, omit_tokens: true };
        let call = || async {
            let mut request = tonic::Request::new(request.clone());
            request.set_timeout(CALL_TIMEOUT);
            self.client.clone().parse_batch(request).await
        };
        let (start, mut pause) = (Instant::now(), Duration::from_millis(10));
        let results = loop {
            match self.runtime.block_on(past_go_away(call)) {
                Err(status) if may_pass(&status) && start.elapsed() < PATIENCE => std::thread::sleep(pause),
                outcome => break outcome.map_err(explain)?.into_inner().results,
            }
            pause = (2 * pause).min(Duration::from_secs(1));
        };
        ensure!(
            results.len() == request.texts.len(),
            "it answered {} of {} rows",
            results.len(),
            request.texts.len()
        );
        let outcomes =
            results.into_iter().map(|result| match result.outcome.context("an answer is empty")? {
                Outcome::Address(address) => Ok(Ok(address.into())),
                Outcome::Error(error) => {
                    Ok(Err(ParseError::Remote { code: error.code, message: error.message }))
                }
            });
        outcomes.collect()
    }
}

impl Backend for Connection {
    fn labels(&self) -> &[String] {
        &self.labels
    }

    fn batch_texts(&self) -> usize {
        256
    }

    fn parse_many(&self, inputs: &[Input], parses: &mut Parses) -> Result<(), BackendError> {
        let results =
            self.parse(inputs.iter().map(|input| input.text)).with_context(|| cannot_use(&self.name));
        parses.clear();
        for (input, result) in inputs.iter().zip(results.map_err(|error| BackendError(format!("{error:#}")))?)
        {
            match result {
                Ok(address) => parses.push(input.text, &address),
                Err(error) => parses.push_error(error),
            }
        }
        Ok(())
    }
}

/// A broken connection is `Unknown`.
fn may_pass(status: &Status) -> bool {
    matches!(status.code(), Code::ResourceExhausted | Code::Unavailable | Code::Unknown)
}
