//! gRPC's routes. tonic serves health and reflection. Our own RPCs frame their messages here, so that
//! every buffer is charged to the budget, and answers go out as the compute threads wrote them.

mod framing;
mod health;
mod read_ahead;
mod stream;

use std::convert::Infallible;
use std::sync::Arc;

use axum::body::Body;
use axum::extract::{Request, State};
use axum::middleware::{Next, from_fn};
use axum::response::Response;
use axum::routing::post;
use axum::{Extension, Router};
use bytes::Bytes;
use futures::future::ready;
use futures::{Stream, StreamExt};
use http::header::CONTENT_TYPE;
use http::{HeaderMap, HeaderValue};
use http_body::Frame;
use http_body_util::{BodyExt, StreamBody};
use tonic::Status;
use tonic::service::Routes;
use tonic_health::pb::health_server::HealthServer;

use self::health::HealthService;
use super::body;
use super::call::Call;
use super::method::Method;
use super::service::Service;
use crate::client::proto;

/// Of health and reflection, whose requests hold one name.
const MAX_TONIC_REQUEST_BYTES: usize = 4 << 10;
const ENCODING: &str = "grpc-encoding";

pub fn routes(service: Arc<Service>) -> anyhow::Result<Router> {
    let mut ours = Router::new().route(&Method::ParseStream.rpc_path(), post(parse_stream));
    for method in Method::UNARY_RPCS {
        ours = ours.route(&method.rpc_path(), post(unary));
    }
    Ok(tonic_routes(&service)?.merge(ours.with_state(service)).with_state(()))
}

fn tonic_routes(service: &Service) -> anyhow::Result<Router> {
    let reflection = || {
        tonic_reflection::server::Builder::configure()
            .register_encoded_file_descriptor_set(proto::DESCRIPTORS)
            .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
    };
    // The three have these methods, but no trait in common.
    macro_rules! configured {
        ($server:expr) => {
            $server
                .accept_compressed(tonic::codec::CompressionEncoding::Gzip)
                .max_decoding_message_size(MAX_TONIC_REQUEST_BYTES)
        };
    }
    let routes = Routes::new(configured!(HealthServer::new(HealthService(service.is_serving.clone()))))
        .add_service(configured!(reflection().build_v1()?))
        .add_service(configured!(reflection().build_v1alpha()?));
    Ok(routes.into_axum_router().layer(from_fn(charge_response)))
}

async fn charge_response(Extension(call): Extension<Arc<Call>>, request: Request, next: Next) -> Response {
    let charge =
        move |frame: Frame<Bytes>| frame.map_data(|data| call.account.charge_until_sent(data.into()));
    next.run(request).await.map(|body| Body::new(body.map_frame(charge)))
}

async fn unary(
    State(service): State<Arc<Service>>,
    Extension(call): Extension<Arc<Call>>,
    request: Request,
) -> Response {
    let respond = async {
        let is_gzip = body::is_gzip(request.headers(), ENCODING)?;
        let message = framing::read_only_message(&call, request.into_body(), is_gzip).await?;
        let message = service.unary(&call, message).await?;
        let mut framed = Vec::new();
        framing::write_message(&message, is_gzip, &mut framed);
        drop(message);
        Ok(response(futures::stream::iter([Ok(call.account.charge_until_sent(framed))]), is_gzip))
    };
    respond.await.unwrap_or_else(refusal)
}

async fn parse_stream(
    State(service): State<Arc<Service>>,
    Extension(call): Extension<Arc<Call>>,
    request: Request,
) -> Response {
    match body::is_gzip(request.headers(), ENCODING) {
        Ok(is_gzip) => response(stream::answers(service, call, request.into_body(), is_gzip), is_gzip),
        Err(status) => refusal(status),
    }
}

/// Sends framed `messages` until one is an error, and then the status.
fn response(messages: impl Stream<Item = Result<Bytes, Status>> + Send + 'static, is_gzip: bool) -> Response {
    let frame =
        |message: Result<Bytes, Status>| Ok::<_, Infallible>(message.map_or_else(trailers, Frame::data));
    // The transport reads nothing after the first trailers.
    let frames = messages.chain(futures::stream::once(ready(Err(Status::ok(""))))).map(frame);
    let mut response = Response::new(Body::new(StreamBody::new(frames)));
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static("application/grpc"));
    if is_gzip {
        response.headers_mut().insert(ENCODING, HeaderValue::from_static("gzip"));
    }
    response
}

fn trailers(status: Status) -> Frame<Bytes> {
    let mut trailers = HeaderMap::new();
    // It fails only on a message that is no valid header, and the code is written first.
    status.add_header(&mut trailers).ok();
    Frame::trailers(trailers)
}

fn refusal(status: Status) -> Response {
    let mut response: Response = status.into_http();
    response.headers_mut().insert("grpc-accept-encoding", HeaderValue::from_static("identity,gzip"));
    response
}
