//! A request's whole body. Its memory is reserved before it is read, and before it is inflated.

use std::io::Read;

use axum::body::Body;
use flate2::bufread::MultiGzDecoder;
use http::HeaderMap;
use http_body_util::BodyExt;
use tonic::{Code, Status};

use super::budget::{Charge, with_guard};
use super::call::Call;
use super::headers;

/// gzip never compresses by more than this.
const MAX_GZIP_RATIO: usize = 1032;
/// A gRPC body is a little longer than its message, which tonic holds to the exact limit.
const GRPC_MARGIN_BYTES: usize = 16;

pub struct WholeBody {
    pub bytes: Vec<u8>,
    charge: Charge,
}

impl WholeBody {
    pub async fn read(call: &Call, headers: &HeaderMap, mut body: Body) -> Result<Self, Status> {
        let mut whole = Self { bytes: Vec::new(), charge: call.peer.account.empty_charge() };
        let read = async {
            whole.make_room(headers::content_length(headers).unwrap_or(0), call)?;
            while let Some(frame) = body.frame().await {
                if let Some(data) = frame.map_err(read_failure)?.data_ref() {
                    whole.make_room(data.len(), call)?;
                    whole.bytes.extend_from_slice(data);
                }
            }
            Ok::<_, Status>(())
        };
        call.wait_for_client(read).await??;
        Ok(whole)
    }

    /// Reserves the largest size that the body could inflate to. Call it just before inflating, so that a call
    /// which waits for a thread holds only what it sent.
    pub fn reserve_inflated(&mut self, call: &Call) -> Result<(), Status> {
        let most = call.method.max_request_bytes().min(self.bytes.len().saturating_mul(MAX_GZIP_RATIO));
        self.charge.grow_to(self.bytes.capacity() + most)
    }

    fn make_room(&mut self, more: usize, call: &Call) -> Result<(), Status> {
        let limit = call.method.max_request_bytes() + if call.is_grpc { GRPC_MARGIN_BYTES } else { 0 };
        let needed = self.bytes.len().saturating_add(more);
        if needed > limit {
            return Err(too_large(call));
        }
        if needed > self.bytes.capacity() {
            let capacity = needed.max(2 * self.bytes.capacity()).min(limit);
            self.charge.grow_to(capacity)?;
            self.bytes.reserve_exact(capacity - self.bytes.len());
        }
        Ok(())
    }

    /// Decompresses gzip. An empty body stays empty, as the Connect protocol has it.
    pub fn inflate(self, call: &Call) -> Result<Self, Status> {
        if self.bytes.is_empty() {
            return Ok(self);
        }
        let limit = call.method.max_request_bytes();
        let mut inflated = Vec::new();
        (MultiGzDecoder::new(&self.bytes[..]).take(limit as u64 + 1).read_to_end(&mut inflated))
            .map_err(|_| Status::invalid_argument("the request is not valid gzip"))?;
        if inflated.len() > limit { Err(too_large(call)) } else { Ok(Self { bytes: inflated, ..self }) }
    }
}

/// The bytes stay charged until the route drops them.
impl From<WholeBody> for Body {
    fn from(whole: WholeBody) -> Self {
        with_guard(whole.bytes, whole.charge).into()
    }
}

/// The transport may itself have refused the body for want of memory.
pub fn read_failure(error: axum::Error) -> Status {
    Status::try_from_error(error.into()).unwrap_or_else(|_| Status::cancelled("the request was cut short"))
}

fn too_large(call: &Call) -> Status {
    let limit = call.method.max_request_bytes();
    Status::out_of_range(format!("the request is larger than the limit of {limit} bytes"))
}

/// tonic reports a message that inflates past the limit as RESOURCE_EXHAUSTED, which clients would retry.
pub fn too_large_if_inflated(status: Status, call: &Call) -> Status {
    let is_inflated = status.code() == Code::ResourceExhausted && status.message().contains("decompressing");
    if is_inflated { too_large(call) } else { status }
}
