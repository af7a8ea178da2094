//! The unary RPCs, whichever protocol carries them: from a request to the scheduler, and back.

use std::sync::Arc;

use tokio::sync::watch;
use tokio_util::sync::CancellationToken;
use tonic::Status;

use super::call::Call;
use super::generated::{GeocodeRequest, ParseBatchRequest, ParseRequest};
use super::index_error::index_failure;
use super::lookup::IndexLookup;
use super::lookup_query::LookupQuery;
use super::requests::batch_texts;
use super::responses::{self, WireFormat, WriteFound};
use super::scheduler::{Scheduler, Task, WrittenAnswers};
use super::texts::Texts;
use crate::client::proto::{
    GetModelResponse, Limits, MAX_BATCH_TEXTS, MAX_CELLS, MAX_ID_BYTES, MAX_REQUEST_BYTES,
    MAX_SINGLE_REQUEST_BYTES, ReverseRequest, ReverseResponse, SuggestRequest, SuggestResponse,
};
use crate::geocode::Geocoder;

/// The state of every route. Each RPC returns its response encoded in `format`.
pub struct Service {
    pub scheduler: Arc<Scheduler>,
    pub is_serving: watch::Receiver<bool>,
    /// Cancelled when the port closes.
    pub closing: CancellationToken,
}

impl Service {
    pub async fn parse(
        &self,
        call: &Call,
        request: ParseRequest,
        format: WireFormat,
    ) -> Result<Vec<u8>, Status> {
        let texts = Texts::to_parse(responses::write_single, format).with([request.into()]);
        Ok(self.run(call, texts).await?.unless_failed()?.bytes)
    }

    pub async fn parse_batch(
        &self,
        call: &Call,
        request: ParseBatchRequest,
        format: WireFormat,
    ) -> Result<Vec<u8>, Status> {
        let texts = Texts::to_parse(responses::write_batched, format).with(batch_texts(request)?);
        Ok(format.join_results(self.run(call, texts).await?.bytes))
    }

    pub async fn geocode(
        &self,
        call: &Call,
        request: GeocodeRequest,
        format: WireFormat,
    ) -> Result<Vec<u8>, Status> {
        let texts = Texts::to_geocode(responses::write_geocoded, format, self.geocoder()?);
        let texts = texts.with(batch_texts(request.into())?);
        Ok(format.join_results(self.run(call, texts).await?.bytes))
    }

    pub async fn suggest(
        &self,
        call: &Call,
        request: SuggestRequest,
        format: WireFormat,
    ) -> Result<Vec<u8>, Status> {
        let response = |features, complete, base_date| SuggestResponse { features, complete, base_date };
        self.look_up(call, request.try_into()?, responses::features_writer(format, response)).await
    }

    pub async fn reverse(
        &self,
        call: &Call,
        request: ReverseRequest,
        format: WireFormat,
    ) -> Result<Vec<u8>, Status> {
        let response = |features, complete, base_date| ReverseResponse { features, complete, base_date };
        self.look_up(call, request.try_into()?, responses::features_writer(format, response)).await
    }

    pub async fn look_up(
        &self,
        call: &Call,
        query: LookupQuery,
        write: Box<WriteFound>,
    ) -> Result<Vec<u8>, Status> {
        let geocoder = self.geocoder()?;
        geocoder.check_lookups().map_err(index_failure)?;
        let lookup = Arc::new(IndexLookup { query, geocoder, write });
        let answer = self.run(call, lookup.clone().first_attempt()).await?.unless_failed()?.bytes;
        if !answer.is_empty() {
            return Ok(answer);
        }
        Ok(self.run_in_turn(call, lookup.retry()).await?.unless_failed()?.bytes)
    }

    pub fn get_model(&self, format: WireFormat) -> Vec<u8> {
        let model = self.scheduler.pipeline.load().parser.info().clone();
        let response = GetModelResponse {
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
                max_single_request_bytes: MAX_SINGLE_REQUEST_BYTES as u32,
            }),
        };
        let mut bytes = Vec::new();
        format.write(&response, &mut bytes);
        bytes
    }

    pub fn geocoder(&self) -> Result<Arc<Geocoder>, Status> {
        let geocoder = self.scheduler.pipeline.load().geocoder.clone();
        geocoder
            .ok_or_else(|| Status::failed_precondition("this server cannot geocode; start it with --index"))
    }

    /// Runs any kind of task for a call, unless the budget or the queue refuses it.
    pub async fn run(&self, call: &Call, task: impl Task) -> Result<WrittenAnswers, Status> {
        let _charge = call.peer.account.reserve(task.memory())?;
        let answers =
            self.scheduler.submit_call(&call.peer.client, Box::new(task), call.deadline)?.answers().await?;
        call.trace_answers(&answers);
        Ok(answers)
    }

    /// Runs more work for a call that was already accepted. If the queue is full it waits, as a stream does.
    pub async fn run_in_turn(&self, call: &Call, task: impl Task) -> Result<WrittenAnswers, Status> {
        let _charge = call.peer.account.reserve(task.memory())?;
        self.scheduler.submit_streamed(&call.peer.client, Box::new(task)).await.answers().await
    }
}
