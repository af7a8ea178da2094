//! One ParseStream call: a task reads ahead into the scheduler, while answers go out in order.
//!
//! Requests that have already arrived are taken together, as a chunk. So a bulk stream costs little
//! more than batches do, and a slow one waits for nothing.

use std::iter::from_fn;
use std::sync::Arc;

use futures::{FutureExt, Stream, TryStreamExt, stream};
use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender};
use tokio::task::yield_now;
use tokio_stream::wrappers::UnboundedReceiverStream;
use tonic::{Status, Streaming};

use super::read_ahead::ReadAhead;
use crate::client::proto::ParseStreamResponse;
use crate::server::body::too_large_if_inflated;
use crate::server::budget::{Charge, with_guard};
use crate::server::call::Call;
use crate::server::codec::EncodedResponse;
use crate::server::generated::ParseStreamRequest;
use crate::server::responses::{self, WireFormat};
use crate::server::scheduler::{PendingAnswers, Task};
use crate::server::service::Service;
use crate::server::texts::Texts;

struct StreamChunk {
    pending: PendingAnswers,
    /// What it counts for in the `ReadAhead`.
    cost: usize,
    charge: Charge,
}

pub fn answers(
    service: Arc<Service>,
    call: Arc<Call>,
    requests: Streaming<ParseStreamRequest>,
) -> impl Stream<Item = Result<EncodedResponse<ParseStreamResponse>, Status>> {
    // The read-ahead bounds both channels.
    let (chunk_sender, chunks) = mpsc::unbounded_channel();
    let (sent_cost_sender, sent_costs) = mpsc::unbounded_channel();
    let read_ahead = ReadAhead::new(service.scheduler.saturating_cost());
    let reader = StreamReader { service, call: call.clone(), requests, read_ahead, sent_costs };
    tokio::spawn(reader.run(chunk_sender));

    let messages = move |chunk| messages(call.clone(), chunk, sent_cost_sender.clone());
    UnboundedReceiverStream::new(chunks).and_then(messages).try_flatten()
}

/// Waits for a chunk's answers. Once tonic has taken the last one, the reader is told.
async fn messages(
    call: Arc<Call>,
    StreamChunk { pending, cost, charge }: StreamChunk,
    sent_costs: UnboundedSender<usize>,
) -> Result<impl Stream<Item = Result<EncodedResponse<ParseStreamResponse>, Status>>, Status> {
    let answers = pending.answers().await?;
    call.trace_answers(&answers);
    let mut bytes = with_guard(answers.bytes, charge);
    let mut lengths = answers.lengths.into_iter();
    Ok(stream::iter(from_fn(move || {
        let message = lengths.next().map(|length| Ok(EncodedResponse::new(bytes.split_to(length))));
        if message.is_none() {
            sent_costs.send(cost).ok();
        }
        message
    })))
}

struct StreamReader {
    service: Arc<Service>,
    call: Arc<Call>,
    requests: Streaming<ParseStreamRequest>,
    read_ahead: ReadAhead,
    sent_costs: UnboundedReceiver<usize>,
}

impl StreamReader {
    async fn run(mut self, chunks: UnboundedSender<Result<StreamChunk, Status>>) {
        let scheduler = self.service.scheduler.clone();
        let ending = tokio::select! {
            biased;
            () = chunks.closed() => Ok(()),
            fatal = scheduler.fatal() => Err(fatal.into()),
            ending = self.submit_chunks(&chunks) => ending,
        };
        // The error is queued behind the chunks, so that they are answered first.
        if let Err(status) = ending {
            chunks.send(Err(too_large_if_inflated(status, &self.call))).ok();
        }
    }

    async fn submit_chunks(
        &mut self,
        chunks: &UnboundedSender<Result<StreamChunk, Status>>,
    ) -> Result<(), Status> {
        let service = self.service.clone();
        let mut submitted = 0;
        loop {
            while self.read_ahead.is_full() {
                self.wait_for_sent_chunk().await?;
            }
            let mut texts = Texts::to_parse(responses::write_streamed, WireFormat::Protobuf);
            let read = service.closing.run_until_cancelled(self.read_chunk(&mut texts)).await;
            let has_more = read.ok_or_else(|| resume_after(submitted))?;
            if texts.items() > 0 {
                let charge = self.reserve(texts.memory()).await?;
                let cost = texts.total_cost().min(self.read_ahead.chunk_cost());
                self.read_ahead.on_read(cost);
                submitted += texts.items();
                let pending =
                    service.scheduler.submit_streamed(&self.call.peer.client, Box::new(texts)).await;
                chunks.send(Ok(StreamChunk { pending, cost, charge })).ok();
            }
            if !has_more? {
                return Ok(());
            }
            yield_now().await;
        }
    }

    /// Waits for one request, and adds those that have come with it. Returns false at the stream's end.
    async fn read_chunk(&mut self, texts: &mut Texts) -> Result<bool, Status> {
        let mut next = self.requests.message().await?;
        while let Some(request) = next {
            texts.push(request.into());
            if texts.total_cost() >= self.read_ahead.chunk_cost() {
                return Ok(true);
            }
            let Some(arrived) = self.requests.message().now_or_never() else { return Ok(true) };
            next = arrived?;
        }
        Ok(false)
    }

    /// When memory is short, the stream slows down. It fails only if it has no answers of its own to wait for.
    async fn reserve(&mut self, bytes: usize) -> Result<Charge, Status> {
        loop {
            match self.call.peer.account.reserve(bytes) {
                Err(_) if self.read_ahead.has_unsent() => self.wait_for_sent_chunk().await?,
                outcome => return outcome,
            }
        }
    }

    async fn wait_for_sent_chunk(&mut self) -> Result<(), Status> {
        let cost = self.sent_costs.recv().await.ok_or_else(|| Status::cancelled("the client has gone"))?;
        self.read_ahead.on_sent(cost, self.call.peer.account.budget.is_half_used());
        Ok(())
    }
}

fn resume_after(answered: usize) -> Status {
    let mut status = Status::unavailable(format!(
        "the server is stopping, and has answered the first {answered} requests; send the rest on a new stream"
    ));
    status.metadata_mut().insert("facteur-answered", answered.into());
    status
}
