//! The unary RPCs as the Connect protocol has them: a POST of the request, in JSON or in protobuf.

use std::sync::Arc;

use axum::Extension;
use axum::extract::State;
use axum::response::{IntoResponse, Response};
use bytes::Bytes;
use http::header::CONTENT_TYPE;
use http::{HeaderMap, StatusCode};
use prost::Message;
use serde::de::DeserializeOwned;
use tonic::Status;

use super::error::{ConnectError, error_response};
use super::json;
use crate::client::proto::{
    GeocodeRequest, GetModelRequest, ParseBatchRequest, ParseRequest, ReverseRequest, SuggestRequest,
};
use crate::server::call::Call;
use crate::server::method::Method;
use crate::server::responses::WireFormat;
use crate::server::service::Service;
use crate::server::{codec, headers};

const JSON: &str = "application/json";
const PROTOBUF: &str = "application/proto";

pub async fn call(
    State(service): State<Arc<Service>>,
    Extension(call): Extension<Arc<Call>>,
    headers: HeaderMap,
    body: Bytes,
) -> Result<Response, ConnectError> {
    if call.method == Method::ParseStream {
        return Err(Status::unimplemented("ParseStream needs gRPC; over HTTP, use ParseBatch").into());
    }
    let is_asked = |(name, _): &(&str, _)| name.eq_ignore_ascii_case(headers::content_type(&headers));
    let Some((content_type, format)) =
        [(JSON, WireFormat::Json), (PROTOBUF, WireFormat::Protobuf)].into_iter().find(is_asked)
    else {
        let status = Status::invalid_argument(format!("the content-type must be {JSON} or {PROTOBUF}"));
        let accepted = [("accept-post", format!("{JSON}, {PROTOBUF}"))];
        return Ok((StatusCode::UNSUPPORTED_MEDIA_TYPE, accepted, error_response(&status)).into_response());
    };
    Ok(([(CONTENT_TYPE, content_type)], answer(&service, &call, body, format).await?).into_response())
}

async fn answer(service: &Service, call: &Call, body: Bytes, format: WireFormat) -> Result<Vec<u8>, Status> {
    const BATCH_EXAMPLE: &str = r#"{"texts": ["29200 Brest"]}"#;
    match call.method {
        Method::Parse => {
            let request = read::<ParseRequest, _>(body, format, r#"{"text": "29200 Brest"}"#)?;
            service.parse(call, request, format).await
        }
        Method::ParseBatch => {
            service
                .parse_batch(call, read::<ParseBatchRequest, _>(body, format, BATCH_EXAMPLE)?, format)
                .await
        }
        Method::Geocode => {
            service.geocode(call, read::<GeocodeRequest, _>(body, format, BATCH_EXAMPLE)?, format).await
        }
        Method::Suggest => {
            let request = read::<SuggestRequest, _>(body, format, r#"{"text": "12 rue lecou"}"#)?;
            service.suggest(call, request, format).await
        }
        Method::Reverse => {
            let request =
                read::<ReverseRequest, _>(body, format, r#"{"point": {"lat": 48.84, "lon": 2.31}}"#)?;
            service.reverse(call, request, format).await
        }
        _ => {
            read::<GetModelRequest, _>(body, format, "{}").map(|GetModelRequest {}| service.get_model(format))
        }
    }
}

/// JSON is read as the client's form of the message, which has strings, and reaches the server's through protobuf.
fn read<ClientForm: DeserializeOwned + Message, ServerForm: Message + Default>(
    body: Bytes,
    format: WireFormat,
    example: &str,
) -> Result<ServerForm, Status> {
    match format {
        WireFormat::Protobuf => codec::decode(&body[..]),
        WireFormat::Json => codec::decode(&json::read::<ClientForm>(&body, example)?.encode_to_vec()[..]),
    }
}
