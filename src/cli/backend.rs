//! What parses a file's rows: a model in this process, or a server.

use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use tokio::runtime::Runtime;
use tonic::{Code, Status};

use super::credentials::cannot_use;
use crate::client::proto::parse_result::Outcome;
use crate::client::proto::{ParseBatchRequest, error_code};
use crate::client::{Client, Remote, explain, past_go_away};
use crate::files::{Parsed, Row, RowError};
use crate::tagging::Tokens;
use crate::{Address, ParseError, Parser};

/// For which a busy or restarting server is tried again.
const PATIENCE: Duration = Duration::from_secs(30);
const CALL_TIMEOUT: Duration = Duration::from_mins(2);

pub enum Backend {
    Local(Box<Parser>),
    Remote(Box<Connection>),
}

pub struct Connection {
    name: String,
    runtime: Runtime,
    client: Client,
    labels: Vec<String>,
    max_characters: usize,
}

impl Backend {
    pub fn connect(name: &str, server: &Remote) -> anyhow::Result<Self> {
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
        let (client, model) = runtime.block_on(server.connect()).with_context(|| cannot_use(name))?;
        let max_characters = model.limits.context("the server states no limits")?.max_characters as usize;
        Ok(Self::Remote(Box::new(Connection {
            name: name.into(),
            runtime,
            client,
            labels: model.labels,
            max_characters,
        })))
    }

    pub fn labels(&self) -> Vec<String> {
        match self {
            Self::Local(parser) => parser.info().labels.clone(),
            Self::Remote(remote) => remote.labels.clone(),
        }
    }

    /// Gives `finish` each row with its parse. A failed device or server fails the run, and not a row.
    pub fn parse<Done>(
        &self,
        rows: Vec<Row>,
        finish: impl FnOnce(&mut dyn Iterator<Item = (Row, Parsed)>) -> anyhow::Result<Done>,
    ) -> anyhow::Result<Done> {
        let texts = rows.iter().map(|row| if row.fault.is_some() { "" } else { row.text.as_str() });
        let pair = |(row, result): (Row, Result<Address, RowError>)| {
            let parsed = row.fault.clone().map_or(result, |fault| Err(RowError::invalid(fault))).into();
            (row, parsed)
        };
        match self {
            Self::Local(parser) => {
                let mut scored = parser.score(texts).map_err(ParseError::Device)?;
                let results = scored.addresses(Tokens::Omit).map(|result| {
                    result.map_err(|error| RowError {
                        code: error_code(&error).into(),
                        message: error.to_string(),
                    })
                });
                finish(&mut rows.into_iter().zip(results).map(pair))
            }
            Self::Remote(remote) => {
                let results = remote.parse(texts).with_context(|| cannot_use(&remote.name))?;
                finish(&mut rows.into_iter().zip(results).map(pair))
            }
        }
    }
}

impl Connection {
    fn parse<'a>(
        &self,
        texts: impl Iterator<Item = &'a str>,
    ) -> anyhow::Result<Vec<Result<Address, RowError>>> {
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
                Outcome::Error(error) => Ok(Err(RowError { code: error.code, message: error.message })),
            });
        outcomes.collect()
    }
}

/// A broken connection is `Unknown`.
fn may_pass(status: &Status) -> bool {
    matches!(status.code(), Code::ResourceExhausted | Code::Unavailable | Code::Unknown)
}
