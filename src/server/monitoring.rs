//! Metrics and health in plain HTTP, for scrapers and probes that speak neither gRPC nor TLS.

use std::convert::Infallible;
use std::time::Duration;

use http::header::CONTENT_TYPE;
use http::{HeaderValue, Response, StatusCode};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use prometheus::{Registry, TEXT_FORMAT, TextEncoder};
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

const MAX_CONNECTIONS: usize = 256;
/// A connection carries one request.
const TIMEOUT: Duration = Duration::from_secs(5);

/// Runs for as long as the process does, so that it is there all through a shutdown.
pub async fn serve(listener: TcpListener, registry: Registry, unready: CancellationToken) {
    let serve = move |socket| {
        let (registry, unready) = (registry.clone(), unready.clone());
        let answer = service_fn(move |request| {
            std::future::ready(Ok::<_, Infallible>(page(
                request.uri().path(),
                &registry,
                !unready.is_cancelled(),
            )))
        });
        let connection =
            http1::Builder::new().keep_alive(false).serve_connection(TokioIo::new(socket), answer);
        async { drop(tokio::time::timeout(TIMEOUT, connection).await) }
    };
    super::listener::accept(listener, MAX_CONNECTIONS, CancellationToken::new(), None, serve).await;
}

fn page(path: &str, registry: &Registry, is_serving: bool) -> Response<String> {
    let (status, text) = match path {
        "/metrics" => match TextEncoder.encode_to_string(&registry.gather()) {
            Ok(text) => (StatusCode::OK, text),
            Err(error) => (StatusCode::INTERNAL_SERVER_ERROR, error.to_string()),
        },
        "/health" if is_serving => (StatusCode::OK, "SERVING\n".into()),
        "/health" => (StatusCode::SERVICE_UNAVAILABLE, "NOT_SERVING\n".into()),
        _ => (StatusCode::NOT_FOUND, "try /metrics or /health\n".into()),
    };
    let mut response = Response::new(text);
    *response.status_mut() = status;
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(TEXT_FORMAT));
    response
}
