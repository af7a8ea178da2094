//! The unary RPCs, whichever protocol carries them: from a request to the scheduler, and back.

use std::sync::Arc;

use prost::Message as _;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;
use tonic::Status;

use super::call::Call;
use super::message::Message;
use super::method::Method;
use super::scheduler::{Answers, Scheduler, Submission, Task, Texts, WriteAnswer};
use super::{requests, responses};
use crate::client::proto::{
    GetModelResponse, Limits, MAX_BATCH_TEXTS, MAX_CELLS, MAX_ID_BYTES, MAX_REQUEST_BYTES,
};

/// The state of every route.
pub struct Service {
    pub scheduler: Arc<Scheduler>,
    pub is_serving: watch::Receiver<bool>,
    /// Cancelled when the port closes.
    pub closing: CancellationToken,
}

impl Service {
    /// From a request to its response, both in protobuf.
    pub async fn unary(&self, call: &Call, request: Message) -> Result<Vec<u8>, Status> {
        let write = match call.method {
            Method::GetModel => return Ok(self.model().encode_to_vec()),
            Method::Parse => responses::write_single,
            _ => responses::write_batched,
        };
        let texts = self.read(call, request)?;
        self.answer(call, texts, write).await
    }

    /// Takes the request, so that it is freed before the wait for a batch.
    pub fn read(&self, call: &Call, request: Message) -> Result<Texts, Status> {
        match call.method {
            Method::Parse => requests::read_single(&request),
            Method::Geocode if self.scheduler.pipeline.load().geocoder.is_none() => {
                Err(Status::failed_precondition("this server cannot geocode; start it with --index"))
            }
            Method::Geocode => requests::read_batch(&request, Task::Geocode),
            _ => requests::read_batch(&request, Task::Parse),
        }
    }

    /// The answers, end to end. If the method takes a single text, that text's failure is the call's.
    pub async fn answer(&self, call: &Call, texts: Texts, write: WriteAnswer) -> Result<Vec<u8>, Status> {
        let submission = Submission { texts, write, account: call.account.clone() };
        let answers =
            self.scheduler.submit_call(&call.peer.client, submission, call.deadline)?.answers().await?;
        call.trace_answers(&answers);
        match answers {
            Answers { first_failure: Some(failure), .. } if call.method.takes_one_text() => {
                Err((&failure).into())
            }
            Answers { bytes, .. } => Ok(bytes),
        }
    }

    pub fn model(&self) -> GetModelResponse {
        let model = self.scheduler.pipeline.load().parser.info().clone();
        GetModelResponse {
            name: model.name,
            weights_hash: model.weights_sha256,
            labels: model.labels,
            device: model.device,
            limits: Some(Limits {
                max_characters: model.max_characters as u32,
                max_tokens: model.max_tokens as u32,
                max_batch_texts: MAX_BATCH_TEXTS as u32,
                max_request_bytes: MAX_REQUEST_BYTES as u32,
                max_id_bytes: MAX_ID_BYTES as u32,
                max_cells: MAX_CELLS as u32,
            }),
        }
    }
}
