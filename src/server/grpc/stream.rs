//! One ParseStream call: a task reads ahead into the scheduler, while answers go out in order.
//!
//! Requests that have already arrived are taken together, as a chunk. So a bulk stream costs little
//! more than batches do, and a slow one waits for nothing.

use std::sync::Arc;

use axum::body::Body;
use bytes::Bytes;
use futures::{FutureExt, Stream};
use tokio::sync::{Semaphore, mpsc};
use tonic::Status;

use super::framing::{self, MessageReader};
use crate::server::call::Call;
use crate::server::scheduler::{Answer, CallFailure, PendingAnswers, Submission, Texts, WriteAnswer};
use crate::server::service::Service;
use crate::server::{requests, responses};

/// About 64 addresses.
const CHUNK_COST: usize = 1024;
/// A chunk also ends at this size, so that a stream of huge messages gives way to others.
const CHUNK_BYTES: usize = 64 << 10;
/// How far a new stream reads ahead of its answers.
const MIN_READ_AHEAD: usize = 2 * CHUNK_COST;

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
    // The read-ahead bounds this channel.
    let (sender, chunks) = mpsc::unbounded_channel();
    let credit = Arc::new(Semaphore::new(MIN_READ_AHEAD));
    let read_ahead =
        ReadAhead { credit: credit.clone(), limit: MIN_READ_AHEAD, max: service.scheduler.saturating_cost() };
    let messages = MessageReader::new(call.clone(), body, is_gzip);
    let write = if is_gzip { write_compressed } else { write_framed };
    tokio::spawn(Reader { service, call: call.clone(), write, credit, chunks: sender }.run(messages));
    futures::stream::unfold(Writer { call, chunks, read_ahead }, async |mut writer| {
        let chunk = writer.chunks.recv().await?;
        Some((writer.write(chunk).await, writer))
    })
}

/// How much may be read and not yet sent. It grows as the client takes answers, so that a client
/// that never reads wastes little work.
struct ReadAhead {
    credit: Arc<Semaphore>,
    limit: usize,
    max: usize,
}

impl ReadAhead {
    /// Returns the credit of a chunk that is being sent, and moves the limit.
    fn give_back(&mut self, cost: usize, should_shrink: bool) {
        let limit = if should_shrink { self.limit.saturating_sub(cost) } else { self.limit + cost / 4 };
        let limit = limit.clamp(MIN_READ_AHEAD, self.max);
        self.credit.add_permits(cost + limit - self.limit);
        self.limit = limit;
    }
}

struct Writer {
    call: Arc<Call>,
    chunks: mpsc::UnboundedReceiver<Result<Chunk, Status>>,
    read_ahead: ReadAhead,
}

impl Writer {
    async fn write(&mut self, chunk: Result<Chunk, Status>) -> Result<Bytes, Status> {
        let Chunk { pending, cost } = chunk?;
        let answers = pending.answers().await?;
        self.call.trace_answers(&answers);
        self.read_ahead.give_back(cost, self.call.account.budget().is_half_used());
        Ok(self.call.account.charge_until_sent(answers.bytes))
    }
}

struct Reader {
    service: Arc<Service>,
    call: Arc<Call>,
    write: WriteAnswer,
    credit: Arc<Semaphore>,
    chunks: mpsc::UnboundedSender<Result<Chunk, Status>>,
}

impl Reader {
    async fn run(self, messages: MessageReader) {
        let ending = tokio::select! {
            biased;
            () = self.chunks.closed() => Ok(()),
            fatal = self.service.scheduler.fatal() => Err(CallFailure::from(fatal).into()),
            ending = self.read_chunks(messages) => ending,
        };
        // An error takes its turn too, so that all before it are answered.
        if let Err(status) = ending {
            self.chunks.send(Err(status)).ok();
        }
    }

    async fn read_chunks(&self, mut messages: MessageReader) -> Result<(), Status> {
        let mut submitted = 0;
        loop {
            let mut credit = self.credit.acquire_many(CHUNK_COST as u32).await.expect("it is never closed");
            let mut texts = Texts::default();
            let read = self.service.closing.run_until_cancelled(read_chunk(&mut messages, &mut texts)).await;
            let has_more = read.ok_or_else(|| resume_after(submitted))?;
            submitted += texts.len();
            let cost = texts.cost().min(CHUNK_COST);
            if let Some(used) = credit.split(cost) {
                used.forget();
            }
            if cost > 0 {
                let request = Submission { texts, write: self.write, account: self.call.account.clone() };
                let pending = self.service.scheduler.submit_streamed(&self.call.peer.client, request).await;
                self.chunks.send(Ok(Chunk { pending, cost })).ok();
            }
            if !has_more? {
                return Ok(());
            }
        }
    }
}

/// Waits for one request, and adds those that have come with it. Returns false at the stream's end.
async fn read_chunk(messages: &mut MessageReader, texts: &mut Texts) -> Result<bool, Status> {
    // It is dropped before any long wait, since the budget does not count it.
    let mut message = Vec::new();
    let mut has_more = messages.read(&mut message).await?;
    let mut bytes = 0;
    while has_more {
        requests::read_streamed(&message, texts)?;
        bytes += message.len();
        if texts.cost() >= CHUNK_COST || bytes >= CHUNK_BYTES {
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
