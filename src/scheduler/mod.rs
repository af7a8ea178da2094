//! Batches the texts of all clients through one bounded queue. It knows nothing of gRPC.
//!
//! This file admits texts, `queue` cuts the batches and `workers` computes them.

mod queue;
mod workers;

use std::sync::Arc;

use tokio::sync::{OwnedSemaphorePermit, Semaphore, oneshot};

use self::queue::Lane;
use self::workers::{Job, Workers};
use crate::address::Address;
use crate::encoder::DeviceError;
use crate::parser::{ModelInfo, ParseError, Parser};

pub struct Settings {
    pub threads: usize,
    /// Forward passes that the device can run at once. The other threads decode, or let the queue grow.
    pub passes: usize,
    /// Tokens in one forward pass.
    pub batch_tokens: usize,
}

#[derive(Debug, thiserror::Error)]
#[error("the server is overloaded; retry after a pause, or use a stream, which waits its turn")]
pub struct Overloaded;

/// Why an admitted text got no address.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error(transparent)]
    Parse(#[from] ParseError),
    #[error("the batch that held this text failed")]
    Lost,
}

/// The claim to one text's answer. Dropping it takes the text out of the queue uncomputed.
pub struct Ticket(Result<oneshot::Receiver<Result<Address, ParseError>>, Failure>);

impl Ticket {
    pub async fn answer(self) -> Result<Address, Failure> {
        Ok(self.0?.await.map_err(|_| Failure::Lost)??)
    }
}

pub struct Scheduler {
    parser: Arc<Parser>,
    workers: Workers,
    call_places: Arc<Semaphore>,
    stream_places: Arc<Semaphore>,
}

impl Scheduler {
    /// `queue_size` texts may be waiting or being computed. Streams may fill half, and calls the rest.
    pub fn start(parser: Parser, settings: &Settings, queue_size: usize) -> std::io::Result<Self> {
        let parser = Arc::new(parser);
        let for_streams = queue_size / 2;
        Ok(Self {
            workers: Workers::start(&parser, settings)?,
            parser,
            call_places: Arc::new(Semaphore::new(queue_size - for_streams)),
            stream_places: Arc::new(Semaphore::new(for_streams)),
        })
    }

    pub fn model(&self) -> &ModelInfo {
        self.parser.info()
    }

    /// Waits until the device fails, after which every text gets that failure.
    pub async fn device_failure(&self) -> DeviceError {
        self.workers.device_failure().await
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
            Err(error) => (Ticket(Err(ParseError::from(error).into())), None),
        }
    }
}
