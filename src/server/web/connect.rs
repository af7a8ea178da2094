//! The unary RPCs as the Connect protocol has them: a POST of the request, in JSON or in protobuf.
//!
//! JSON goes through protobuf both ways, so that one piece of code reads requests and one writes answers.

use std::sync::Arc;

use axum::Extension;
use axum::extract::{Request, State};
use axum::response::{IntoResponse, Response};
use http::StatusCode;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tonic::Status;

use super::{Error, JSON, error_response, invalid_json, read_body, response};
use crate::client::proto::{
    GeocodeRequest, GeocodeResponse, GetModelRequest, MAX_BATCH_TEXTS, ParseBatchRequest, ParseBatchResponse,
    ParseRequest, ParseResponse,
};
use crate::server::call::Call;
use crate::server::message::Message;
use crate::server::method::Method;
use crate::server::scheduler::{Answer, WriteAnswer};
use crate::server::service::Service;
use crate::server::{headers, requests, responses};

const PROTOBUF: &str = "application/proto";
/// Enough for a full batch with thirty cells in each text.
const MAX_JSON_VALUES: usize = 100 * MAX_BATCH_TEXTS;

pub async fn unary(
    State(service): State<Arc<Service>>,
    Extension(call): Extension<Arc<Call>>,
    request: Request,
) -> Result<Response, Error> {
    let content_type = headers::content_type(request.headers());
    let Some(content_type) =
        [JSON, PROTOBUF].into_iter().find(|ours| ours.eq_ignore_ascii_case(content_type))
    else {
        let status = Status::invalid_argument(format!("the content-type must be {JSON} or {PROTOBUF}"));
        let accepted = [("accept-post", format!("{JSON}, {PROTOBUF}"))];
        return Ok((StatusCode::UNSUPPORTED_MEDIA_TYPE, accepted, error_response(&status)).into_response());
    };
    let (body, is_gzip) = read_body(&call, request).await?;
    let answer = match content_type {
        JSON => unary_json(&service, &call, body).await?,
        _ => service.unary(&call, body).await?,
    };
    Ok(response(&call, content_type, answer, is_gzip))
}

pub async fn stream() -> Error {
    Status::unimplemented("ParseStream needs gRPC; over HTTP, use ParseBatch").into()
}

async fn unary_json(service: &Service, call: &Call, json: Message) -> Result<Vec<u8>, Status> {
    const BATCH_EXAMPLE: &str = r#"{"texts": ["29200 Brest"]}"#;
    let (request, write): (_, WriteAnswer) = match call.method {
        Method::GetModel => {
            to_protobuf::<GetModelRequest>(json, "{}")?;
            return serde_json::to_vec(&service.model()).map_err(|error| Status::internal(error.to_string()));
        }
        Method::Parse => (to_protobuf::<ParseRequest>(json, r#"{"text": "29200 Brest"}"#)?, write_single),
        Method::Geocode => (to_protobuf::<GeocodeRequest>(json, BATCH_EXAMPLE)?, write_geocoded),
        _ => (to_protobuf::<ParseBatchRequest>(json, BATCH_EXAMPLE)?, write_batched),
    };
    let texts = service.read(call, request)?;
    let answers = service.answer(call, texts, write).await?;
    Ok(if call.method.takes_one_text() {
        answers
    } else {
        [br#"{"results":["#, &answers[..], b"]}"].concat()
    })
}

fn to_protobuf<Request: DeserializeOwned + prost::Message>(
    mut message: Message,
    example: &str,
) -> Result<Message, Status> {
    // Millions of empty values would take many times their size, before any other limit applied.
    if message.len() > MAX_JSON_VALUES && count_separators(&message) > MAX_JSON_VALUES {
        return Err(requests::too_many_texts());
    }
    let request: Request = serde_json::from_slice(&message).map_err(|error| invalid_json(&error, example))?;
    message.update(|bytes| {
        bytes.clear();
        request.encode_raw(bytes);
    });
    Ok(message)
}

/// The commas that are outside strings.
fn count_separators(json: &[u8]) -> usize {
    let mut bytes = json.iter();
    let mut is_in_string = false;
    let mut count = 0;
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => _ = bytes.next(),
            b'"' => is_in_string = !is_in_string,
            b',' if !is_in_string => count += 1,
            _ => {}
        }
    }
    count
}

fn write_single(answer: &Answer, output: &mut Vec<u8>) {
    write_json(&decode::<ParseResponse>(answer, responses::write_single), output);
}

fn write_batched(answer: &Answer, output: &mut Vec<u8>) {
    write_element(answer, &decode::<ParseBatchResponse>(answer, responses::write_batched).results[0], output);
}

fn write_geocoded(answer: &Answer, output: &mut Vec<u8>) {
    write_element(answer, &decode::<GeocodeResponse>(answer, responses::write_batched).results[0], output);
}

fn decode<Response: prost::Message + Default>(answer: &Answer, write: WriteAnswer) -> Response {
    let mut protobuf = Vec::with_capacity(1024);
    write(answer, &mut protobuf);
    Response::decode(&protobuf[..]).expect("we have just encoded it")
}

fn write_element(answer: &Answer, element: &impl Serialize, output: &mut Vec<u8>) {
    if answer.index > 0 {
        output.push(b',');
    }
    write_json(element, output);
}

fn write_json(value: &impl Serialize, output: &mut Vec<u8>) {
    serde_json::to_writer(output, value).expect("a message is valid JSON");
}
