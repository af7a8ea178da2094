//! Makes one request through any of the RPCs, and checks that each text got its own answer.

use std::ops::Range;
use std::time::Instant;

use futures::{StreamExt, stream};
use http::uri::PathAndQuery;
use prost::Message;
use tokio::sync::{Mutex, mpsc, oneshot};
use tokio_stream::wrappers::ReceiverStream;
use tonic::client::Grpc;
use tonic::{Code, Request, Status, Streaming};
use tonic_prost::ProstCodec;

use super::report::RequestFailure;
use super::responses::{BatchSummary, StreamedSummary};
use crate::client::proto::{Error, GeocodeRequest, ParseBatchRequest, ParseRequest, ParseStreamRequest};
use crate::client::{AuthorizedChannel, MAX_RESPONSE_BYTES, retry_after_goaway};

#[derive(Clone, Copy, PartialEq)]
pub enum Rpc {
    Parse,
    Batch,
    /// ParseStream, with one stream on each connection
    Stream,
    Geocode,
}

impl Rpc {
    fn path(self) -> PathAndQuery {
        PathAndQuery::from_static(match self {
            Self::Parse => "/facteur.v1.AddressParser/Parse",
            Self::Batch => "/facteur.v1.AddressParser/ParseBatch",
            Self::Stream => "/facteur.v1.AddressParser/ParseStream",
            Self::Geocode => "/facteur.v1.AddressParser/Geocode",
        })
    }
}

pub type RequestOutcome = Result<(), RequestFailure>;

/// One connection.
pub struct Caller {
    client: Grpc<AuthorizedChannel>,
    stream: Mutex<Option<mpsc::Sender<StreamedTexts>>>,
}

/// Texts that go down a stream together.
struct StreamedTexts {
    texts: Vec<String>,
    omit_tokens: bool,
    done: oneshot::Sender<RequestOutcome>,
}

impl Caller {
    pub fn new(channel: AuthorizedChannel) -> Self {
        Self {
            client: Grpc::new(channel).max_decoding_message_size(MAX_RESPONSE_BYTES),
            stream: Mutex::default(),
        }
    }

    pub async fn call(
        &self,
        rpc: Rpc,
        mut texts: Vec<String>,
        omit_tokens: bool,
        deadline: Instant,
    ) -> RequestOutcome {
        let count = texts.len();
        match rpc {
            Rpc::Parse => {
                let request =
                    ParseRequest { text: texts.pop().unwrap_or_default(), omit_tokens, ..Default::default() };
                self.unary(rpc, request, deadline).await
            }
            Rpc::Batch => {
                let request = ParseBatchRequest { texts, omit_tokens, ..Default::default() };
                check_batch(self.unary(rpc, request, deadline).await?, count)
            }
            Rpc::Geocode => {
                let request = GeocodeRequest { texts, omit_tokens, ..Default::default() };
                check_batch(self.unary(rpc, request, deadline).await?, count)
            }
            Rpc::Stream => {
                let (done, outcome) = oneshot::channel();
                self.open_stream().await?.send(StreamedTexts { texts, omit_tokens, done }).await.ok();
                outcome.await.unwrap_or(Err(RequestFailure::Status(Code::Unavailable)))
            }
        }
    }

    async fn unary<Summary: Message + Default + 'static>(
        &self,
        rpc: Rpc,
        message: impl Message + Clone + 'static,
        deadline: Instant,
    ) -> Result<Summary, RequestFailure> {
        let call = || async {
            let mut request = Request::new(message.clone());
            request.set_timeout(deadline.saturating_duration_since(Instant::now()));
            self.ready_client().await?.unary(request, rpc.path(), ProstCodec::default()).await
        };
        match retry_after_goaway(call).await {
            Ok(response) => Ok(response.into_inner()),
            // tonic calls its own expiry CANCELLED.
            Err(_) if Instant::now() >= deadline => Err(RequestFailure::Status(Code::DeadlineExceeded)),
            Err(status) => Err(status.into()),
        }
    }

    async fn ready_client(&self) -> Result<Grpc<AuthorizedChannel>, Status> {
        let mut client = self.client.clone();
        client.ready().await.map_err(|error| Status::unknown(error.to_string()))?;
        Ok(client)
    }

    /// The one that is open, unless it has ended.
    async fn open_stream(&self) -> Result<mpsc::Sender<StreamedTexts>, RequestFailure> {
        let mut open = self.stream.lock().await;
        if let Some(groups) = open.as_ref().filter(|groups| !groups.is_closed()) {
            return Ok(groups.clone());
        }
        let (groups, unsent) = mpsc::channel(1);
        let (expect, expected) = mpsc::unbounded_channel();
        let watch = expect.clone();
        let mut sent = 0;
        let requests =
            ReceiverStream::new(unsent).flat_map(move |StreamedTexts { texts, omit_tokens, done }| {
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
        let mut client = self.ready_client().await?;
        let answers = client
            .streaming(Request::new(requests), Rpc::Stream.path(), ProstCodec::default())
            .await?
            .into_inner();
        tokio::spawn(check_answers(answers, expected));
        Ok(open.insert(groups).clone())
    }
}

fn check_batch(BatchSummary { results }: BatchSummary, texts: usize) -> RequestOutcome {
    if results.len() != texts {
        return Err(RequestFailure::Mismatch);
    }
    results.into_iter().try_for_each(|result| check_text(result.error))
}

fn check_text(error: Option<Error>) -> RequestOutcome {
    error.map_or(Ok(()), |error| Err(RequestFailure::Status(error.code.into())))
}

async fn check_answers(
    mut answers: Streaming<StreamedSummary>,
    mut expected: mpsc::UnboundedReceiver<(Range<usize>, oneshot::Sender<RequestOutcome>)>,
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
    answers: &mut Streaming<StreamedSummary>,
    ids: Range<usize>,
) -> Result<RequestOutcome, RequestFailure> {
    let mut outcome = Ok(());
    for id in ids {
        let answer = answers.message().await?.filter(|answer| answer.id.parse() == Ok(id));
        outcome = outcome.and(check_text(answer.ok_or(RequestFailure::Mismatch)?.error));
    }
    Ok(outcome)
}
