//! The routes that are not gRPC: the Connect protocol, libpostal's two HTTP interfaces, and addok's.
//!
//! A route gets its body whole and inflated, and gives a whole response.

pub mod addok;
mod connect;
mod error;
mod json;
mod libpostal;

use std::io::Read;
use std::sync::Arc;

use axum::Router;
use axum::body::{Body, to_bytes};
use axum::extract::DefaultBodyLimit;
use axum::response::Response;
use axum::routing::{get, post};
use flate2::Compression;
use flate2::bufread::GzEncoder;
use http::header::{CACHE_CONTROL, CONTENT_ENCODING, CONTENT_LENGTH};
use http::request::Parts;
use http::{HeaderValue, Request, StatusCode};
use tonic::Status;
use tower::ServiceExt;

pub use self::error::error_response;
use super::body::WholeBody;
use super::call::Call;
use super::headers;
use super::method::Method;
use super::service::Service;

pub fn routes(service: Arc<Service>) -> Router {
    let mut routes = addok::routes()
        .route("/parse", get(libpostal::parse))
        .route("/parser", post(libpostal::parser))
        .route("/expand", get(libpostal::expand_url).post(libpostal::expand_body))
        .route("/ping", get("PONG"))
        .route("/health", get(libpostal::health));
    for method in Method::RPCS {
        routes = routes.route(&method.rpc_path(), post(connect::call));
    }
    let not_found = (
        StatusCode::NOT_FOUND,
        "try POST /facteur.v1.AddressParser/Parse, GET /parse?address= or GET /search?q=\n",
    );
    // `WholeBody` has applied each method's own limit.
    routes.fallback(not_found).layer(DefaultBodyLimit::disable()).with_state(service)
}

pub async fn respond(routes: Router, call: &Call, head: Parts, body: WholeBody) -> Result<Response, Status> {
    // As in gRPC, only a client that compresses its request gets a compressed answer.
    let (body, compress) = match headers::compression(&head.headers) {
        None => (body, false),
        Some("gzip") => (body.inflate(call)?, headers::accepts_gzip(&head.headers)),
        Some(_) => return Err(Status::unimplemented("the only compression that this server reads is gzip")),
    };
    let Ok(response) = routes.oneshot(Request::from_parts(head, Body::from(body))).await;
    let (mut head, body) = response.into_parts();
    let failed = || Status::internal("the response failed");
    let mut bytes = to_bytes(body, usize::MAX).await.map_err(|_| failed())?;
    if compress {
        let mut compressed = Vec::new();
        GzEncoder::new(&bytes[..], Compression::fast()).read_to_end(&mut compressed).map_err(|_| failed())?;
        bytes = compressed.into();
        head.headers.insert(CONTENT_ENCODING, HeaderValue::from_static("gzip"));
        head.headers.insert(CONTENT_LENGTH, bytes.len().into());
    }
    // An answer is personal data.
    head.headers.insert(CACHE_CONTROL, HeaderValue::from_static("no-store"));
    Ok(Response::from_parts(head, call.charge_until_sent(bytes).into()))
}
