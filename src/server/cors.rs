//! Which web pages may read the answers.

use std::convert::Infallible;
use std::future::ready;
use std::time::Duration;

use axum::response::Response;
use futures::FutureExt;
use http::{HeaderMap, HeaderValue, Method, Request};
use tower::{Layer, ServiceExt, service_fn};
use tower_http::cors::{AllowHeaders, AllowOrigin, CorsLayer};

const PREFLIGHT_LIFETIME: Duration = Duration::from_hours(2);

pub struct Cors(CorsLayer);

impl Cors {
    /// `None` with no origins. `*` stands for any.
    pub fn new(origins: &[HeaderValue]) -> Option<Self> {
        let allowed = match origins {
            [] => return None,
            _ if origins.iter().any(|origin| origin == "*") => AllowOrigin::any(),
            _ => AllowOrigin::list(origins.iter().cloned()),
        };
        let layer = CorsLayer::new()
            .allow_origin(allowed)
            .allow_methods([Method::GET, Method::POST])
            .allow_headers(AllowHeaders::mirror_request())
            .allow_private_network(true)
            .max_age(PREFLIGHT_LIFETIME);
        Some(Self(layer))
    }

    /// The CORS headers for a request's response. A refusal needs them too, and never reaches a router that the
    /// layer could wrap. So the layer is run on its own, around an empty response.
    pub fn headers(&self, method: &Method, headers: &HeaderMap) -> HeaderMap {
        let mut request = Request::new(());
        *request.method_mut() = method.clone();
        *request.headers_mut() = headers.clone();
        let empty = service_fn(|_| ready(Ok::<Response<()>, Infallible>(Response::default())));
        let response = self.0.layer(empty).oneshot(request).now_or_never();
        response.map(|Ok(response)| response.into_parts().0.headers).unwrap_or_default()
    }
}
