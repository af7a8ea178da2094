//! One ParseStream call: a task reads ahead into the scheduler, while answers go out in order.
//!
//! Requests that have already arrived are taken together, so a bulk stream costs little more than
//! batches do, and a slow one waits for nothing.

use std::sync::Arc;

use futures::{FutureExt, Stream, StreamExt, TryStreamExt, stream};
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tokio_util::sync::CancellationToken;
use tonic::{Status, Streaming};

use super::outcome::{request, text_outcome};
use crate::client::proto::parse_stream_response::Outcome;
use crate::client::proto::{ParseStreamRequest, ParseStreamResponse};
use crate::server::scheduler::{self, CallFailure, Scheduler, Ticket};

/// Chunks read and not yet answered. They bound what a client that stops reading can hold.
const CHUNKS_AHEAD: usize = 8;
/// About 64 addresses, counting their ids too.
const CHUNK_SIZE: usize = 1024;

struct Chunk {
    ids: Vec<String>,
    ticket: Ticket,
}

pub fn answers(
    scheduler: Arc<Scheduler>,
    requests: Streaming<ParseStreamRequest>,
    closing: CancellationToken,
) -> impl Stream<Item = Result<ParseStreamResponse, Status>> {
    let (sender, chunks) = mpsc::channel(CHUNKS_AHEAD);
    tokio::spawn(async move {
        let ending = tokio::select! {
            ending = read_ahead(&scheduler, requests, &sender, &closing) => ending,
            () = sender.closed() => Ok(()),
            fatal = scheduler.fatal() => Err(CallFailure::from(fatal).into()),
        };
        // An error takes its turn too, so that all before it are answered.
        if let Err(status) = ending {
            sender.send(Err(status)).await.ok();
        }
    });
    let answer = async |Chunk { ids, ticket }| {
        let responses = ticket.answers().await?.zip(ids).map(|(answer, id)| {
            Ok(ParseStreamResponse {
                id,
                outcome: Some(text_outcome(answer, Outcome::Address, Outcome::Error)),
            })
        });
        Ok(stream::iter(responses))
    };
    ReceiverStream::new(chunks).and_then(answer).try_flatten()
}

async fn read_ahead(
    scheduler: &Scheduler,
    mut incoming: Streaming<ParseStreamRequest>,
    chunks: &mpsc::Sender<Result<Chunk, Status>>,
    closing: &CancellationToken,
) -> Result<(), Status> {
    let mut taken = 0;
    while let Ok(place) = chunks.reserve().await {
        let mut next =
            closing.run_until_cancelled(incoming.next()).await.ok_or_else(|| resume_after(taken))?;
        let (mut ids, mut requests, mut size) = (Vec::new(), Vec::new(), 0);
        let ending = loop {
            let ParseStreamRequest { id, text, omit_tokens } = match next {
                Some(Ok(request)) => request,
                Some(Err(status)) => break Some(Err(status)),
                None => break Some(Ok(())),
            };
            size += scheduler::size(&text) + id.len() / 16;
            ids.push(id);
            requests.push(request(text, omit_tokens));
            match (size < CHUNK_SIZE).then(|| incoming.next().now_or_never()).flatten() {
                Some(arrived) => next = arrived,
                None => break None,
            }
        };
        taken += ids.len();
        place.send(Ok(Chunk { ids, ticket: scheduler.submit_streamed(requests).await }));
        if let Some(ending) = ending {
            return ending;
        }
    }
    Ok(())
}

fn resume_after(answered: usize) -> Status {
    let mut status = Status::unavailable(format!(
        "the server is stopping, and has answered the first {answered} requests; send the rest on a new stream"
    ));
    status.metadata_mut().insert("facteur-answered", answered.into());
    status
}
