//! One ParseStream call: a task reads ahead into the scheduler, while answers go out in order.

use std::sync::Arc;

use futures::{Stream, StreamExt};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc};
use tokio_stream::wrappers::ReceiverStream;
use tonic::{Status, Streaming};

use super::proto::parse_stream_response::Outcome;
use super::proto::{Address, ParseStreamRequest, ParseStreamResponse};
use crate::parser::ParseError;
use crate::scheduler::{Failure, Scheduler, Ticket};

/// Requests read and not yet answered. It bounds what a client that stops reading can hold.
const WINDOW: usize = 512;
/// A long id counts as one more request for each so many bytes.
const ID_BYTES_PER_PLACE: usize = 1024;

struct Pending {
    id: String,
    omit_tokens: bool,
    ticket: Ticket,
    _window_places: OwnedSemaphorePermit,
}

pub fn answers(
    scheduler: Arc<Scheduler>,
    requests: Streaming<ParseStreamRequest>,
) -> impl Stream<Item = Result<ParseStreamResponse, Status>> {
    let (sender, pending) = mpsc::channel(WINDOW);
    tokio::spawn(async move {
        tokio::select! {
            () = read_ahead(&scheduler, requests, &sender) => {}
            () = sender.closed() => {}
            failure = scheduler.device_failure() => {
                sender.send(Err(Failure::from(ParseError::Device(failure)).into())).await.ok();
            }
        }
    });
    ReceiverStream::new(pending).then(|pending| async {
        let Pending { id, omit_tokens, ticket, _window_places } = pending?;
        let outcome = match ticket.answer().await {
            Ok(address) => Outcome::Address(Address::new(address, omit_tokens)),
            Err(failure) => Outcome::Error(failure.try_into()?),
        };
        Ok(ParseStreamResponse { id, outcome: Some(outcome) })
    })
}

/// A transport error takes its turn too, so that all before it are answered.
async fn read_ahead(
    scheduler: &Scheduler,
    mut requests: Streaming<ParseStreamRequest>,
    sender: &mpsc::Sender<Result<Pending, Status>>,
) {
    let window = Arc::new(Semaphore::new(WINDOW));
    while let Some(request) = requests.next().await {
        let pending = match request {
            Ok(ParseStreamRequest { id, text, omit_tokens }) => {
                let places = WINDOW.min(1 + id.len() / ID_BYTES_PER_PLACE) as u32;
                let Ok(_window_places) = window.clone().acquire_many_owned(places).await else { return };
                Ok(Pending {
                    id,
                    omit_tokens,
                    ticket: scheduler.submit_streamed(&text).await,
                    _window_places,
                })
            }
            Err(status) => Err(status),
        };
        if sender.send(pending).await.is_err() {
            return;
        }
    }
}
