//! `facteur.v1.AddressParser`, as tonic generates it.

use std::sync::Arc;

use futures::StreamExt;
use futures::stream::BoxStream;
use tonic::{Request, Response, Result, Status, Streaming};

use super::stream;
use crate::client::proto::{
    GeocodeResponse, GetModelRequest, GetModelResponse, ParseBatchResponse, ParseResponse,
    ParseStreamResponse, ReverseRequest, ReverseResponse, SuggestRequest, SuggestResponse,
};
use crate::server::call::Call;
use crate::server::codec::EncodedResponse;
use crate::server::generated::address_parser_server::AddressParser;
use crate::server::generated::{GeocodeRequest, ParseBatchRequest, ParseRequest, ParseStreamRequest};
use crate::server::responses::WireFormat::Protobuf;
use crate::server::service::Service;

pub struct Rpcs(pub Arc<Service>);

#[tonic::async_trait]
impl AddressParser for Rpcs {
    async fn parse(
        &self,
        request: Request<ParseRequest>,
    ) -> Result<Response<EncodedResponse<ParseResponse>>> {
        let (call, request) = split(request)?;
        self.0.parse(&call, request, Protobuf).await.map(encoded)
    }

    async fn parse_batch(
        &self,
        request: Request<ParseBatchRequest>,
    ) -> Result<Response<EncodedResponse<ParseBatchResponse>>> {
        let (call, request) = split(request)?;
        self.0.parse_batch(&call, request, Protobuf).await.map(encoded)
    }

    type ParseStreamStream = BoxStream<'static, Result<EncodedResponse<ParseStreamResponse>>>;

    async fn parse_stream(
        &self,
        request: Request<Streaming<ParseStreamRequest>>,
    ) -> Result<Response<Self::ParseStreamStream>> {
        let (call, requests) = split(request)?;
        Ok(Response::new(stream::answers(self.0.clone(), call, requests).boxed()))
    }

    async fn geocode(
        &self,
        request: Request<GeocodeRequest>,
    ) -> Result<Response<EncodedResponse<GeocodeResponse>>> {
        let (call, request) = split(request)?;
        self.0.geocode(&call, request, Protobuf).await.map(encoded)
    }

    async fn suggest(
        &self,
        request: Request<SuggestRequest>,
    ) -> Result<Response<EncodedResponse<SuggestResponse>>> {
        let (call, request) = split(request)?;
        self.0.suggest(&call, request, Protobuf).await.map(encoded)
    }

    async fn reverse(
        &self,
        request: Request<ReverseRequest>,
    ) -> Result<Response<EncodedResponse<ReverseResponse>>> {
        let (call, request) = split(request)?;
        self.0.reverse(&call, request, Protobuf).await.map(encoded)
    }

    async fn get_model(
        &self,
        _: Request<GetModelRequest>,
    ) -> Result<Response<EncodedResponse<GetModelResponse>>> {
        Ok(encoded(self.0.get_model(Protobuf)))
    }
}

fn split<Message>(request: Request<Message>) -> Result<(Arc<Call>, Message)> {
    let (_, mut extensions, message) = request.into_parts();
    Ok((extensions.remove().ok_or_else(|| Status::internal("the call was not admitted"))?, message))
}

fn encoded<Message>(bytes: Vec<u8>) -> Response<EncodedResponse<Message>> {
    Response::new(EncodedResponse::new(bytes))
}
