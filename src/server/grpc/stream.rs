//! One ParseStream call: a task reads ahead into the scheduler, while answers go out in order.
//!
//! Requests that have already arrived are taken together, as a chunk. So a bulk stream costs little
//! more than batches do, and a slow one waits for nothing.

use std::sync::Arc;

use axum::body::Body;
use bytes::Bytes;
use futures::{FutureExt, Stream};
use tokio::sync::mpsc;
use tonic::Status;

use super::framing::{self, MessageReader};
use super::read_ahead::ReadAhead;
use crate::server::call::Call;
use crate::server::message::Message;
use crate::server::scheduler::{Answer, CallFailure, PendingAnswers, Submission, Texts, WriteAnswer};
use crate::server::service::Service;
use crate::server::{requests, responses};

/// A chunk ends at this size, whatever its cost, so that a stream of huge messages gives way to others.
const CHUNK_BYTES: usize = 64 << 10;

struct Chunk {
    pending: PendingAnswers,
    /// What it took from the read-ahead.
    cost: usize,
}

/// Framed answers, a chunk at a time.
pub fn answers(
    service: Arc<Service>,
    call: Arc<Call>,
    body: Body,
    is_gzip: bool,
) -> impl Stream<Item = Result<Bytes, Status>> {
    // The read-ahead bounds both channels.
    let (chunk_sender, chunks) = mpsc::unbounded_channel();
    let (sent_cost_sender, sent_costs) = mpsc::unbounded_channel();
    let write = if is_gzip { write_compressed } else { write_framed };
    let messages = MessageReader::new(call.clone(), body, is_gzip);
    let reader = Reader { service, call: call.clone(), write, chunks: chunk_sender };
    tokio::spawn(reader.run(messages, sent_costs));
    futures::stream::unfold(Writer { call, chunks, sent_costs: sent_cost_sender }, async |mut writer| {
        let chunk = writer.chunks.recv().await?;
        Some((writer.write(chunk).await, writer))
    })
}

struct Writer {
    call: Arc<Call>,
    chunks: mpsc::UnboundedReceiver<Result<Chunk, Status>>,
    sent_costs: mpsc::UnboundedSender<usize>,
}

impl Writer {
    async fn write(&mut self, chunk: Result<Chunk, Status>) -> Result<Bytes, Status> {
        let Chunk { pending, cost } = chunk?;
        let answers = pending.answers().await?;
        self.call.trace_answers(&answers);
        self.sent_costs.send(cost).ok();
        Ok(self.call.account.charge_until_sent(answers.bytes))
    }
}

struct Reader {
    service: Arc<Service>,
    call: Arc<Call>,
    write: WriteAnswer,
    chunks: mpsc::UnboundedSender<Result<Chunk, Status>>,
}

impl Reader {
    async fn run(self, messages: MessageReader, sent_costs: mpsc::UnboundedReceiver<usize>) {
        let ending = tokio::select! {
            biased;
            () = self.chunks.closed() => Ok(()),
            fatal = self.service.scheduler.fatal() => Err(CallFailure::from(fatal).into()),
            ending = self.read_chunks(messages, sent_costs) => ending,
        };
        // An error takes its turn too, so that all before it are answered.
        if let Err(status) = ending {
            self.chunks.send(Err(status)).ok();
        }
    }

    async fn read_chunks(
        &self,
        mut messages: MessageReader,
        mut sent_costs: mpsc::UnboundedReceiver<usize>,
    ) -> Result<(), Status> {
        let mut read_ahead = ReadAhead::new(self.service.scheduler.saturating_cost());
        let mut submitted = 0;
        loop {
            while read_ahead.is_full() {
                let Some(cost) = sent_costs.recv().await else { return Ok(()) };
                read_ahead.on_sent(cost, self.call.account.budget().is_half_used());
            }
            let mut texts = Texts::default();
            let read = read_chunk(&self.call, &mut messages, &mut texts, read_ahead.chunk_cost());
            let read = self.service.closing.run_until_cancelled(read).await;
            let has_more = read.ok_or_else(|| resume_after(submitted))?;
            submitted += texts.len();
            let cost = texts.cost().min(read_ahead.chunk_cost());
            read_ahead.on_read(cost);
            if cost > 0 {
                let submission = Submission { texts, write: self.write, account: self.call.account.clone() };
                let pending =
                    self.service.scheduler.submit_streamed(&self.call.peer.client, submission).await;
                self.chunks.send(Ok(Chunk { pending, cost })).ok();
            }
            if !has_more? {
                return Ok(());
            }
        }
    }
}

/// Waits for one request, and adds those that have come with it. Returns false at the stream's end.
async fn read_chunk(
    call: &Call,
    messages: &mut MessageReader,
    texts: &mut Texts,
    max_cost: usize,
) -> Result<bool, Status> {
    let mut message = Message::new(&call.account);
    let mut has_more = messages.read(&mut message).await?;
    let mut bytes = 0;
    while has_more {
        requests::read_streamed(&message, texts)?;
        bytes += message.len();
        if texts.cost() >= max_cost || bytes >= CHUNK_BYTES {
            break;
        }
        match messages.read(&mut message).now_or_never() {
            Some(outcome) => has_more = outcome?,
            None => break,
        }
    }
    Ok(has_more)
}

fn write_framed(answer: &Answer, output: &mut Vec<u8>) {
    framing::write_frame(false, output, |output| responses::write_streamed(answer, output));
}

fn write_compressed(answer: &Answer, output: &mut Vec<u8>) {
    let mut message = Vec::new();
    responses::write_streamed(answer, &mut message);
    framing::write_message(&message, true, output);
}

fn resume_after(answered: usize) -> Status {
    let mut status = Status::unavailable(format!(
        "the server is stopping, and has answered the first {answered} requests; send the rest on a new stream"
    ));
    status.metadata_mut().insert("facteur-answered", answered.into());
    status
}
