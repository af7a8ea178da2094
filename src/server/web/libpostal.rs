//! The interfaces of pelias/libpostal-service (`/parse`) and libpostal-rest (`/parser`, `/health`).

use std::sync::Arc;

use axum::Extension;
use axum::extract::{Query, Request, State};
use axum::response::Response;
use http::Uri;
use serde::{Deserialize, Serialize};
use tonic::Status;

use super::{Error, JSON, invalid_json, read_body, response};
use crate::parser::postal;
use crate::server::call::Call;
use crate::server::requests;
use crate::server::scheduler::Answer;
use crate::server::service::Service;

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
) -> Result<Response, Error> {
    let query = Query::<ParseQuery>::try_from_uri(&uri).ok().filter(|query| !query.address.trim().is_empty());
    let query = query
        .ok_or_else(|| Status::invalid_argument("the URL must have one `address`, which is not blank"))?;
    answer(&service, &call, query.0.address).await
}

pub async fn parser(
    State(service): State<Arc<Service>>,
    Extension(call): Extension<Arc<Call>>,
    request: Request,
) -> Result<Response, Error> {
    let (json, _) = read_body(&call, request).await?;
    let body: ParserBody =
        serde_json::from_slice(&json).map_err(|error| invalid_json(&error, r#"{"query": "29200 Brest"}"#))?;
    drop(json);
    answer(&service, &call, body.query).await
}

pub async fn health(State(service): State<Arc<Service>>) -> Result<&'static str, Error> {
    match *service.is_serving.borrow() {
        true => Ok("OK"),
        false => Err(Status::unavailable("the server is stopping").into()),
    }
}

async fn answer(service: &Service, call: &Call, text: String) -> Result<Response, Error> {
    let texts = requests::plain_text(&text);
    drop(text);
    Ok(response(call, JSON, service.answer(call, texts, write_components).await?, false))
}

fn write_components(answer: &Answer, output: &mut Vec<u8>) {
    let Ok(parse) = answer.parse else { return };
    let components: Vec<_> =
        postal::components(parse).into_iter().map(|(value, label)| Component { label, value }).collect();
    serde_json::to_writer(output, &components).expect("strings are valid JSON");
}
