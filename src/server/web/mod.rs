//! The routes that are not gRPC: the Connect protocol, and libpostal's two HTTP interfaces.

mod connect;
mod libpostal;

use std::sync::Arc;

use axum::body::Body;
use axum::extract::Request;
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Extension, Json, Router};
use http::header::{CACHE_CONTROL, CONTENT_ENCODING, CONTENT_TYPE, WWW_AUTHENTICATE};
use http::{HeaderValue, StatusCode};
use serde_json::json;
use tonic::{Code, Status};

use super::body;
use super::call::Call;
use super::message::Message;
use super::method::Method;
use super::service::Service;
use crate::client::proto::code_name;

const JSON: &str = "application/json";

pub fn routes(service: Arc<Service>) -> Router {
    let mut routes = Router::new()
        .route(&Method::ParseStream.rpc_path(), post(connect::stream))
        .route("/parse", get(libpostal::parse))
        .route("/parser", post(libpostal::parser))
        .route("/ping", get("PONG"))
        .route("/health", get(libpostal::health));
    for method in Method::UNARY_RPCS {
        routes = routes.route(&method.rpc_path(), post(connect::unary));
    }
    let not_found =
        (StatusCode::NOT_FOUND, "try POST /facteur.v1.AddressParser/Parse, or GET /parse?address=\n");
    routes.fallback(not_found).with_state(service)
}

/// A route's failure.
struct Error(Status);

impl From<Status> for Error {
    fn from(status: Status) -> Self {
        Self(status)
    }
}

impl IntoResponse for Error {
    fn into_response(self) -> Response {
        error_response(&self.0)
    }
}

/// As the Connect protocol has it.
pub fn error_response(status: &Status) -> Response {
    let code = status.code();
    let name = if code == Code::Cancelled { "canceled".to_owned() } else { code_name(code).to_lowercase() };
    let error = Json(json!({"code": name, "message": status.message()}));
    let mut response = (http_status(code), Extension(code), error).into_response();
    if code == Code::Unauthenticated {
        response.headers_mut().insert(WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
    }
    response
}

fn http_status(code: Code) -> StatusCode {
    match code {
        Code::InvalidArgument | Code::FailedPrecondition | Code::Cancelled => StatusCode::BAD_REQUEST,
        // We use it only for a request that is too large.
        Code::OutOfRange => StatusCode::PAYLOAD_TOO_LARGE,
        Code::Unauthenticated => StatusCode::UNAUTHORIZED,
        Code::ResourceExhausted => StatusCode::TOO_MANY_REQUESTS,
        Code::Unimplemented => StatusCode::NOT_IMPLEMENTED,
        Code::Unavailable => StatusCode::SERVICE_UNAVAILABLE,
        Code::DeadlineExceeded => StatusCode::GATEWAY_TIMEOUT,
        _ => StatusCode::INTERNAL_SERVER_ERROR,
    }
}

/// The whole body, inflated, and whether it was compressed.
async fn read_body(call: &Call, request: Request) -> Result<(Message, bool), Status> {
    let is_gzip = body::is_gzip(request.headers(), CONTENT_ENCODING.as_str())?;
    let message = body::read_all(call, request.into_body(), 0).await?;
    Ok((if is_gzip { message.inflate(&call.account)? } else { message }, is_gzip))
}

fn response(call: &Call, content_type: &'static str, mut bytes: Vec<u8>, compress: bool) -> Response {
    if compress {
        body::deflate(&std::mem::take(&mut bytes), &mut bytes);
    }
    let mut response = Response::new(Body::from(call.account.charge_until_sent(bytes)));
    let headers = response.headers_mut();
    headers.insert(CONTENT_TYPE, HeaderValue::from_static(content_type));
    // An answer is personal data.
    headers.insert(CACHE_CONTROL, HeaderValue::from_static("no-store"));
    if compress {
        headers.insert(CONTENT_ENCODING, HeaderValue::from_static("gzip"));
    }
    response
}

/// serde's own message can quote the request.
fn invalid_json(error: &serde_json::Error, example: &str) -> Status {
    let line = error.line();
    let column = error.column();
    let fault =
        if error.is_data() { "has an unknown field or a wrong type" } else { "is not valid JSON in UTF-8" };
    Status::invalid_argument(format!(
        "the body {fault}, at line {line}, column {column}; send one such as {example}"
    ))
}
