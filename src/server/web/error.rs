//! A failure over HTTP, as the Connect protocol has it.

use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use http::header::WWW_AUTHENTICATE;
use http::{HeaderValue, StatusCode};
use serde_json::{Value, json};
use tonic::{Code, Status};

use crate::client::proto::code_name;

/// A route's failure.
pub struct ConnectError(Status);

impl From<Status> for ConnectError {
    fn from(status: Status) -> Self {
        Self(status)
    }
}

impl IntoResponse for ConnectError {
    fn into_response(self) -> Response {
        error_response(&self.0)
    }
}

pub fn error_response(status: &Status) -> Response {
    let code = status.code();
    let name = if code == Code::Cancelled { "canceled".to_owned() } else { code_name(code).to_lowercase() };
    response_with_body(status, json!({"code": name, "message": status.message()}))
}

pub fn response_with_body(status: &Status, body: Value) -> Response {
    let code = status.code();
    let mut response = (http_status(code), Extension(code), Json(body)).into_response();
    if code == Code::Unauthenticated {
        response.headers_mut().insert(WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
    }
    response
}

pub fn http_status(code: Code) -> StatusCode {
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
