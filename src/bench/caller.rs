//! Makes one request through any of the RPCs, and checks that each text got its own answer.

use std::ops::Range;
use std::time::Instant;

use futures::{StreamExt, stream};
use tokio::sync::{Mutex, mpsc, oneshot};
use tokio_stream::wrappers::ReceiverStream;
use tonic::{Code, Request, Streaming};

use super::report::Failure;
use crate::client::proto::{
    Error, GeocodeRequest, ParseBatchRequest, ParseRequest, ParseStreamRequest, ParseStreamResponse,
    geocode_result, parse_result, parse_stream_response,
};
use crate::client::{GrpcClient, retry_after_goaway};

#[derive(Clone, Copy, PartialEq)]
pub enum Rpc {
    Parse,
    Batch,
    /// ParseStream, with one stream on each connection
    Stream,
    Geocode,
}

pub type Outcome = Result<(), Failure>;

/// One connection.
pub struct Caller {
    client: GrpcClient,
    stream: Mutex<Option<mpsc::Sender<Group>>>,
}

/// Texts that go down a stream together.
struct Group {
    texts: Vec<String>,
    omit_tokens: bool,
    done: oneshot::Sender<Outcome>,
}

impl Caller {
    pub fn new(client: GrpcClient) -> Self {
        Self { client, stream: Mutex::default() }
    }

    pub async fn call(
        &self,
        rpc: Rpc,
        mut texts: Vec<String>,
        omit_tokens: bool,
        deadline: Instant,
    ) -> Outcome {
        // tonic calls its own expiry CANCELLED.
        let failed = |status| {
            if Instant::now() < deadline {
                Failure::from(status)
            } else {
                Failure::Status(Code::DeadlineExceeded)
            }
        };
        let count = texts.len();
        match rpc {
            Rpc::Parse => {
                let request =
                    ParseRequest { text: texts.pop().unwrap_or_default(), omit_tokens, ..Default::default() };
                let call =
                    || async { self.client.clone().parse(with_deadline(deadline, request.clone())).await };
                retry_after_goaway(call).await.map(drop).map_err(failed)
            }
            Rpc::Batch => {
                let request = ParseBatchRequest { texts, omit_tokens, ..Default::default() };
                let call = || async {
                    self.client.clone().parse_batch(with_deadline(deadline, request.clone())).await
                };
                let response = retry_after_goaway(call).await;
                let results = response.map_err(failed)?.into_inner().results;
                let errors = results.into_iter().map(|result| match result.outcome {
                    Some(parse_result::Outcome::Error(error)) => Some(error),
                    _ => None,
                });
                check_batch(errors, count)
            }
            Rpc::Geocode => {
                let request = GeocodeRequest { texts, omit_tokens, ..Default::default() };
                let call =
                    || async { self.client.clone().geocode(with_deadline(deadline, request.clone())).await };
                let results = retry_after_goaway(call).await.map_err(failed)?.into_inner().results;
                let errors = results.into_iter().map(|result| match result.outcome {
                    Some(geocode_result::Outcome::Error(error)) => Some(error),
                    _ => None,
                });
                check_batch(errors, count)
            }
            Rpc::Stream => {
                let (done, outcome) = oneshot::channel();
                self.open_stream().await?.send(Group { texts, omit_tokens, done }).await.ok();
                outcome.await.unwrap_or(Err(Failure::Status(Code::Unavailable)))
            }
        }
    }

    /// The one that is open, unless it has ended.
    async fn open_stream(&self) -> Result<mpsc::Sender<Group>, Failure> {
        let mut open = self.stream.lock().await;
        if let Some(groups) = open.as_ref().filter(|groups| !groups.is_closed()) {
            return Ok(groups.clone());
        }
        let (groups, unsent) = mpsc::channel(1);
        let (expect, expected) = mpsc::unbounded_channel();
        let watch = expect.clone();
        let mut sent = 0;
        let requests = ReceiverStream::new(unsent).flat_map(move |Group { texts, omit_tokens, done }| {
            let ids = sent..sent + texts.len();
            sent = ids.end;
            expect.send((ids.clone(), done)).ok();
            stream::iter(ids.zip(texts).map(move |(id, text)| ParseStreamRequest {
                id: id.to_string(),
                text,
                omit_tokens,
                ..Default::default()
            }))
        });
        let requests = requests.take_until(async move { watch.closed().await });
        let answers = self.client.clone().parse_stream(requests).await?.into_inner();
        tokio::spawn(check_answers(answers, expected));
        Ok(open.insert(groups).clone())
    }
}

/// `errors` has one item for each result.
fn check_batch(errors: impl ExactSizeIterator<Item = Option<Error>>, texts: usize) -> Outcome {
    if errors.len() != texts {
        return Err(Failure::Mismatch);
    }
    errors.flatten().next().map_or(Ok(()), |error| Err(Failure::Status(error.code.into())))
}

async fn check_answers(
    mut answers: Streaming<ParseStreamResponse>,
    mut expected: mpsc::UnboundedReceiver<(Range<usize>, oneshot::Sender<Outcome>)>,
) {
    while let Some((ids, done)) = expected.recv().await {
        let read = read_group(&mut answers, ids).await;
        let has_ended = read.is_err();
        done.send(read.flatten()).ok();
        if has_ended {
            return;
        }
    }
}

/// The outer error is the stream's, and the inner one a text's.
async fn read_group(
    answers: &mut Streaming<ParseStreamResponse>,
    ids: Range<usize>,
) -> Result<Outcome, Failure> {
    let mut outcome = Ok(());
    for id in ids {
        let answer = answers.message().await?.filter(|answer| answer.id.parse() == Ok(id));
        if let Some(parse_stream_response::Outcome::Error(error)) = answer.ok_or(Failure::Mismatch)?.outcome {
            outcome = Err(Failure::Status(error.code.into()));
        }
    }
    Ok(outcome)
}

fn with_deadline<Message>(deadline: Instant, message: Message) -> Request<Message> {
    let mut request = Request::new(message);
    request.set_timeout(deadline.saturating_duration_since(Instant::now()));
    request
}
