//! A failure, as addok's clients expect it.

use axum::response::{IntoResponse, Response};
use serde_json::json;
use tonic::Status;

use crate::server::web::error::{http_status, response_with_body};

/// With the members of addok's errors, and those of the national service's.
pub fn error_response(status: &Status) -> Response {
    let (code, message) = (http_status(status.code()), status.message());
    let body = json!({
        "title": code.canonical_reason(), "description": message,
        "code": code.as_u16(), "message": message, "detail": [message],
    });
    response_with_body(status, body)
}

/// A route's failure.
pub struct AddokError(Status);

impl From<Status> for AddokError {
    fn from(status: Status) -> Self {
        Self(status)
    }
}

impl IntoResponse for AddokError {
    fn into_response(self) -> Response {
        error_response(&self.0)
    }
}
