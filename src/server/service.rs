//! The four RPCs: from requests to the scheduler, and back.

use std::sync::Arc;

use futures::stream::BoxStream;
use tokio_util::sync::CancellationToken;
use tonic::{Extensions, Request, Response, Status, Streaming};

use super::call::Deadline;
use super::outcome::{request, text_outcome};
use super::stream;
use crate::client::proto::address_parser_server::AddressParser;
use crate::client::proto::parse_result::Outcome;
use crate::client::proto::{
    GetModelRequest, GetModelResponse, Limits, MAX_BATCH_TEXTS, MAX_REQUEST_BYTES, ParseBatchRequest,
    ParseBatchResponse, ParseRequest, ParseResponse, ParseResult, ParseStreamRequest, ParseStreamResponse,
};
use crate::server::scheduler::{Answer, Scheduler, TextFailure};

pub struct Service {
    pub scheduler: Arc<Scheduler>,
    pub closing: CancellationToken,
}

impl Service {
    async fn answers(
        &self,
        texts: Vec<String>,
        omit_tokens: bool,
        extensions: Extensions,
    ) -> Result<impl Iterator<Item = Answer>, Status> {
        let requests = texts.into_iter().map(|text| request(text, omit_tokens)).collect();
        let deadline = extensions.get().map(|&Deadline(instant)| instant);
        Ok(self.scheduler.submit_call(requests, deadline)?.answers().await?)
    }
}

#[tonic::async_trait]
impl AddressParser for Service {
    async fn parse(&self, request: Request<ParseRequest>) -> Result<Response<ParseResponse>, Status> {
        let (_, extensions, ParseRequest { text, omit_tokens }) = request.into_parts();
        let address =
            self.answers(vec![text], omit_tokens, extensions).await?.next().ok_or(TextFailure::Lost)??;
        Ok(Response::new(ParseResponse { address: Some(address.into()) }))
    }

    async fn parse_batch(
        &self,
        request: Request<ParseBatchRequest>,
    ) -> Result<Response<ParseBatchResponse>, Status> {
        let (_, extensions, ParseBatchRequest { texts, omit_tokens }) = request.into_parts();
        if texts.len() > MAX_BATCH_TEXTS {
            return Err(Status::invalid_argument(format!(
                "the batch has more texts than the limit of {MAX_BATCH_TEXTS}; split it, or use ParseStream"
            )));
        }
        let answers = self.answers(texts, omit_tokens, extensions).await?;
        let results = answers.map(|answer| ParseResult {
            outcome: Some(text_outcome(answer, Outcome::Address, Outcome::Error)),
        });
        Ok(Response::new(ParseBatchResponse { results: results.collect() }))
    }

    type ParseStreamStream = BoxStream<'static, Result<ParseStreamResponse, Status>>;

    async fn parse_stream(
        &self,
        request: Request<Streaming<ParseStreamRequest>>,
    ) -> Result<Response<Self::ParseStreamStream>, Status> {
        let answers = stream::answers(self.scheduler.clone(), request.into_inner(), self.closing.clone());
        Ok(Response::new(Box::pin(answers)))
    }

    async fn get_model(&self, _: Request<GetModelRequest>) -> Result<Response<GetModelResponse>, Status> {
        let model = self.scheduler.model().clone();
        Ok(Response::new(GetModelResponse {
            name: model.name,
            weights_hash: model.weights_sha256,
            labels: model.labels,
            device: model.device,
            limits: Some(Limits {
                max_characters: model.max_characters as u32,
                max_tokens: model.max_tokens as u32,
                max_batch_texts: MAX_BATCH_TEXTS as u32,
                max_request_bytes: MAX_REQUEST_BYTES as u32,
            }),
        }))
    }
}
