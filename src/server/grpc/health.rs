//! `grpc.health.v1`. The protocol says to keep a `Watch` of an unknown name open, and tonic's own service fails it.

use futures::stream::{self, BoxStream, StreamExt};
use tokio::sync::watch;
use tokio_stream::wrappers::WatchStream;
use tonic::{Request, Response, Status};
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_server::Health;
use tonic_health::pb::{HealthCheckRequest, HealthCheckResponse};

use crate::client::proto::SERVICE_NAME;

/// Holds whether the server is serving.
pub struct HealthService(pub watch::Receiver<bool>);

#[tonic::async_trait]
impl Health for HealthService {
    async fn check(
        &self,
        request: Request<HealthCheckRequest>,
    ) -> Result<Response<HealthCheckResponse>, Status> {
        if !is_known(request.get_ref()) {
            return Err(Status::not_found("there is no such service"));
        }
        Ok(Response::new(report(*self.0.borrow())))
    }

    type WatchStream = BoxStream<'static, Result<HealthCheckResponse, Status>>;

    async fn watch(
        &self,
        request: Request<HealthCheckRequest>,
    ) -> Result<Response<Self::WatchStream>, Status> {
        let reports = if is_known(request.get_ref()) {
            WatchStream::new(self.0.clone()).map(report).left_stream()
        } else {
            let unknown = HealthCheckResponse { status: ServingStatus::ServiceUnknown.into() };
            stream::iter([unknown]).chain(stream::pending()).right_stream()
        };
        Ok(Response::new(reports.map(Ok).boxed()))
    }
}

/// The empty name is the whole server's.
fn is_known(request: &HealthCheckRequest) -> bool {
    ["", SERVICE_NAME].contains(&request.service.as_str())
}

fn report(is_serving: bool) -> HealthCheckResponse {
    let status = if is_serving { ServingStatus::Serving } else { ServingStatus::NotServing };
    HealthCheckResponse { status: status.into() }
}
