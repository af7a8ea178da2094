//! gRPC's routes, which tonic serves: our service, health and reflection.

mod health;
mod read_ahead;
mod rpcs;
mod stream;

use std::sync::Arc;

use axum::Router;
use axum::body::Body;
use axum::response::Response;
use futures::StreamExt;
use http::Request;
use http::request::Parts;
use http_body::Body as _;
use http_body_util::BodyExt;
use tonic::codec::CompressionEncoding::Gzip;
use tonic::service::Routes;
use tonic::{Code, Status};
use tonic_health::pb::health_server::HealthServer;
use tower::ServiceExt;

use self::health::HealthService;
use self::rpcs::Rpcs;
use super::body::{read_failure, too_large_if_inflated};
use super::call::Call;
use super::generated::address_parser_server::AddressParserServer;
use super::method::Method;
use super::service::Service;
use crate::client::proto;

pub fn routes(service: Arc<Service>) -> anyhow::Result<Router> {
    // The generated servers all have these methods, but no trait in common.
    macro_rules! limited {
        ($server:expr, $method:expr) => {
            $server.accept_compressed(Gzip).max_decoding_message_size($method.max_request_bytes())
        };
    }
    let reflection = || {
        tonic_reflection::server::Builder::configure()
            .register_encoded_file_descriptor_set(proto::DESCRIPTORS)
            .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
    };
    let health = HealthServer::new(HealthService(service.is_serving.clone()));
    let mut routes = Routes::new(limited!(health, Method::Health))
        .add_service(limited!(reflection().build_v1()?, Method::Other))
        .add_service(limited!(reflection().build_v1alpha()?, Method::Other))
        .into_axum_router();
    let server = AddressParserServer::new(Rpcs(service)).send_compressed(Gzip);
    for method in Method::RPCS {
        routes = routes.route_service(&method.rpc_path(), limited!(server.clone(), method));
    }
    Ok(routes.with_state(()))
}

pub async fn respond(
    routes: Router,
    call: Arc<Call>,
    mut head: Parts,
    body: Body,
) -> Result<Response, Status> {
    // Most libraries offer gzip by default, and it is slow. So answers are compressed only if the request was.
    if !call.is_compressed {
        head.headers.remove("grpc-accept-encoding");
    }
    let Ok(response) = routes.oneshot(Request::from_parts(head, body)).await;
    if let Some(status) =
        Status::from_header_map(response.headers()).filter(|status| status.code() == Code::ResourceExhausted)
    {
        return Err(too_large_if_inflated(status, &call));
    }
    // A refusal is all in the headers, which must then end the stream.
    if response.body().is_end_stream() {
        return Ok(response);
    }
    let charge = move |bytes| call.charge_until_sent(bytes);
    Ok(response.map(|body| Body::new(body.map_frame(move |frame| frame.map_data(&charge)))))
}

/// As `respond`, for a body that tonic reads message by message. tonic's buffer is charged for all the bytes that
/// have come so far, up to the size of one message.
pub async fn respond_to_stream(
    routes: Router,
    call: Arc<Call>,
    head: Parts,
    body: Body,
) -> Result<Response, Status> {
    let max_buffer_bytes = call.method.max_request_bytes();
    let inflated_bytes = if call.is_compressed { max_buffer_bytes } else { 0 };
    let mut charge = call.peer.account.reserve(inflated_bytes)?;
    let mut buffer_bytes = 0;
    let body = body.into_data_stream().map(move |data| {
        let data = data.map_err(read_failure)?;
        buffer_bytes = max_buffer_bytes.min(buffer_bytes + data.len());
        charge.grow_to(inflated_bytes + buffer_bytes)?;
        Ok::<_, Status>(data)
    });
    respond(routes, call, head, Body::from_stream(body)).await
}
