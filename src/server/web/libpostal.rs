//! The interfaces of pelias/libpostal-service (`/parse`, `/expand`) and libpostal-rest (`/parser`, `/expand`, `/health`).

use std::sync::Arc;

use axum::Extension;
use axum::extract::{Query, State};
use axum::response::{IntoResponse, Response};
use bytes::Bytes;
use http::Uri;
use http::header::CONTENT_TYPE;
use serde::{Deserialize, Serialize};
use tonic::Status;

use super::error::ConnectError;
use super::json;
use crate::country::gazetteer::Gazetteer;
use crate::geocode::matching::expand;
use crate::parser::postal;
use crate::server::call::Call;
use crate::server::requests::RequestText;
use crate::server::responses::{TextAnswer, WireFormat};
use crate::server::service::Service;
use crate::server::texts::Texts;

#[derive(Deserialize)]
struct ParseQuery {
    address: String,
}

#[derive(Deserialize)]
struct ParserBody {
    query: String,
}

#[derive(Serialize)]
struct Component {
    label: &'static str,
    value: String,
}

pub async fn parse(
    State(service): State<Arc<Service>>,
    Extension(call): Extension<Arc<Call>>,
    uri: Uri,
) -> Result<Response, ConnectError> {
    answer(&service, &call, text_in_url(&uri)?, write_components).await
}

pub async fn parser(
    State(service): State<Arc<Service>>,
    Extension(call): Extension<Arc<Call>>,
    body: Bytes,
) -> Result<Response, ConnectError> {
    answer(&service, &call, text_in_body(&body)?, write_components).await
}

pub async fn expand_url(
    State(service): State<Arc<Service>>,
    Extension(call): Extension<Arc<Call>>,
    uri: Uri,
) -> Result<Response, ConnectError> {
    answer(&service, &call, text_in_url(&uri)?, write_forms).await
}

pub async fn expand_body(
    State(service): State<Arc<Service>>,
    Extension(call): Extension<Arc<Call>>,
    body: Bytes,
) -> Result<Response, ConnectError> {
    answer(&service, &call, text_in_body(&body)?, write_forms).await
}

pub async fn health(State(service): State<Arc<Service>>) -> Result<&'static str, ConnectError> {
    match *service.is_serving.borrow() {
        true => Ok("OK"),
        false => Err(Status::unavailable("the server is stopping").into()),
    }
}

fn text_in_url(uri: &Uri) -> Result<String, Status> {
    let query = Query::<ParseQuery>::try_from_uri(uri).ok().filter(|query| !query.address.trim().is_empty());
    let address = query.map(|query| query.0.address);
    address.ok_or_else(|| Status::invalid_argument("the URL must have one `address`, which is not blank"))
}

fn text_in_body(body: &Bytes) -> Result<String, ConnectError> {
    let ParserBody { query } = json::read(body, r#"{"query": "29200 Brest"}"#)?;
    Ok(query)
}

async fn answer(
    service: &Service,
    call: &Call,
    text: String,
    write: fn(TextAnswer, WireFormat, &mut Vec<u8>),
) -> Result<Response, ConnectError> {
    let texts = Texts::to_parse(write, WireFormat::Json).with([RequestText::plain(text)]);
    let json = service.run(call, texts).await?.unless_failed()?.bytes;
    Ok(([(CONTENT_TYPE, "application/json")], json).into_response())
}

fn write_components(answer: TextAnswer, _: WireFormat, output: &mut Vec<u8>) {
    let Ok(parse) = answer.parse else { return };
    let components: Vec<_> =
        postal::components(parse).into_iter().map(|(value, label)| Component { label, value }).collect();
    serde_json::to_writer(output, &components).expect("strings are valid JSON");
}

fn write_forms(answer: TextAnswer, _: WireFormat, output: &mut Vec<u8>) {
    let Ok(parse) = answer.parse else { return };
    serde_json::to_writer(output, &expand(parse, Gazetteer::built_in())).expect("strings are valid JSON");
}
