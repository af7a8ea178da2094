//! Batches the texts of all clients through one bounded queue. It knows nothing of gRPC.
//!
//! This file admits texts, `queue` cuts the batches and `workers` computes them.

mod queue;
mod workers;

use std::num::NonZeroUsize;
use std::sync::Arc;

use tokio::sync::{OwnedSemaphorePermit, Semaphore, oneshot};

use self::queue::Lane;
use self::workers::{Job, Workers};
use crate::address::Address;
use crate::parser::{ModelInfo, Parser};
use crate::tagging::TextError;

pub struct Settings {
    pub threads: NonZeroUsize,
    /// Tokens in one forward pass.
    pub batch_tokens: usize,
    /// Texts waiting or being computed. Streams may fill half, and calls the rest.
    pub queue_size: usize,
}

#[derive(Debug, thiserror::Error)]
#[error("the server is overloaded; retry after a pause, or use a stream, which waits its turn")]
pub struct Overloaded;

/// Why an admitted text got no address.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error(transparent)]
    Text(#[from] TextError),
    #[error("the batch that held this text failed")]
    Lost,
}

/// The claim to one text's answer. Dropping it takes the text out of the queue uncomputed.
pub struct Ticket(Result<oneshot::Receiver<Address>, Failure>);

impl Ticket {
    pub async fn answer(self) -> Result<Address, Failure> {
        self.0?.await.map_err(|_| Failure::Lost)
    }
}

pub struct Scheduler {
    parser: Arc<Parser>,
    workers: Workers,
    call_places: Arc<Semaphore>,
    stream_places: Arc<Semaphore>,
}

impl Scheduler {
    pub fn start(parser: Parser, settings: &Settings) -> std::io::Result<Self> {
        let parser = Arc::new(parser);
        let for_streams = settings.queue_size / 2;
        Ok(Self {
            workers: Workers::start(&parser, settings.threads.get(), settings.batch_tokens)?,
            parser,
            call_places: Arc::new(Semaphore::new(settings.queue_size - for_streams)),
            stream_places: Arc::new(Semaphore::new(for_streams)),
        })
    }

    pub fn model(&self) -> &ModelInfo {
        self.parser.info()
    }

    /// Texts that no worker has taken yet.
    pub fn queued(&self) -> usize {
        self.workers.queued()
    }

    /// Admits all the texts of a call, or refuses them all before doing any work.
    pub fn submit_call(&self, texts: &[String]) -> Result<Vec<Ticket>, Overloaded> {
        let count = u32::try_from(texts.len()).map_err(|_| Overloaded)?;
        let mut places = self.call_places.clone().try_acquire_many_owned(count).map_err(|_| Overloaded)?;
        let places = std::iter::from_fn(|| places.split(1));
        let (tickets, jobs): (Vec<_>, Vec<_>) =
            texts.iter().zip(places).map(|(text, place)| self.prepare(text, place)).unzip();
        self.workers.push(Lane::Calls, jobs.into_iter().flatten());
        Ok(tickets)
    }

    /// Admits one text of a stream, waiting while streams have filled their share.
    pub async fn submit_streamed(&self, text: &str) -> Ticket {
        let Ok(place) = self.stream_places.clone().acquire_owned().await else {
            return Ticket(Err(Failure::Lost));
        };
        let (ticket, job) = self.prepare(text, place);
        self.workers.push(Lane::Streams, job);
        ticket
    }

    fn prepare(&self, text: &str, place: OwnedSemaphorePermit) -> (Ticket, Option<Job>) {
        match self.parser.tokenize(text) {
            Ok(input) => {
                let (reply, answer) = oneshot::channel();
                (Ticket(Ok(answer)), Some(Job { input, reply, place }))
            }
            Err(error) => (Ticket(Err(error.into())), None),
        }
    }
}
