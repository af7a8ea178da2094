//! The four RPCs: from requests to the scheduler, and back.

use std::sync::Arc;

use futures::stream::BoxStream;
use tonic::{Request, Response, Status, Streaming};

use super::proto::address_parser_server::AddressParser;
use super::proto::parse_result::Outcome;
use super::proto::{
    Address, GetModelRequest, GetModelResponse, Limits, ParseBatchRequest, ParseBatchResponse, ParseRequest,
    ParseResponse, ParseResult, ParseStreamRequest, ParseStreamResponse,
};
use super::stream;
use crate::scheduler::{Failure, Scheduler};

pub const MAX_BATCH_TEXTS: usize = 1000;
/// Twice what the largest legal batch can take.
pub const MAX_REQUEST_BYTES: usize = 8 << 20;

pub struct Service(pub Arc<Scheduler>);

#[tonic::async_trait]
impl AddressParser for Service {
    async fn parse(&self, request: Request<ParseRequest>) -> Result<Response<ParseResponse>, Status> {
        let ParseRequest { text, omit_tokens } = request.into_inner();
        let ticket = self.0.submit_call(&[text])?.pop().ok_or(Failure::Lost)?;
        Ok(Response::new(ParseResponse { address: Some(Address::new(ticket.answer().await?, omit_tokens)) }))
    }

    async fn parse_batch(
        &self,
        request: Request<ParseBatchRequest>,
    ) -> Result<Response<ParseBatchResponse>, Status> {
        let ParseBatchRequest { texts, omit_tokens } = request.into_inner();
        if texts.len() > MAX_BATCH_TEXTS {
            let count = texts.len();
            return Err(Status::invalid_argument(format!(
                "the batch has {count} texts, more than the limit of {MAX_BATCH_TEXTS}; split it, or use ParseStream"
            )));
        }
        let tickets = self.0.submit_call(&texts)?;
        drop(texts);
        let mut results = Vec::with_capacity(tickets.len());
        for ticket in tickets {
            let outcome = match ticket.answer().await {
                Ok(address) => Outcome::Address(Address::new(address, omit_tokens)),
                Err(failure) => Outcome::Error(failure.try_into()?),
            };
            results.push(ParseResult { outcome: Some(outcome) });
        }
        Ok(Response::new(ParseBatchResponse { results }))
    }

    type ParseStreamStream = BoxStream<'static, Result<ParseStreamResponse, Status>>;

    async fn parse_stream(
        &self,
        request: Request<Streaming<ParseStreamRequest>>,
    ) -> Result<Response<Self::ParseStreamStream>, Status> {
        Ok(Response::new(Box::pin(stream::answers(self.0.clone(), request.into_inner()))))
    }

    async fn get_model(&self, _: Request<GetModelRequest>) -> Result<Response<GetModelResponse>, Status> {
        let model = self.0.model().clone();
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
