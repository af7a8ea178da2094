//! Reads a request's body within the limits, and compresses a response.

use std::io::Write;

use axum::body::Body;
use flate2::Compression;
use flate2::write::GzEncoder;
use http::HeaderMap;
use http_body::Body as _;
use http_body_util::BodyExt;
use tonic::Status;

use super::buffer::Buffer;
use super::call::{Call, out_of_memory};
use super::message::Message;
use crate::client::proto::MAX_REQUEST_BYTES;

/// Adds the body's next bytes to `buffer`. Returns false at its end.
pub async fn read_more(call: &Call, body: &mut Body, buffer: &mut Buffer) -> Result<bool, Status> {
    let Some(frame) = body.frame().await else { return Ok(false) };
    let frame = frame.map_err(|_| Status::cancelled("the request was cut short"))?;
    buffer.push(frame.data_ref().map_or(&[], |data| data));
    if call.account.is_evicted() { Err(out_of_memory()) } else { Ok(true) }
}

/// A whole body: one message, after a prefix of `prefix_bytes`.
pub async fn read_all(call: &Call, mut body: Body, prefix_bytes: usize) -> Result<Message, Status> {
    let limit = MAX_REQUEST_BYTES + prefix_bytes;
    let mut buffer = Buffer::new(&call.account);
    let read = async {
        while buffer.len() as u64 + body.size_hint().lower() <= limit as u64 {
            if !read_more(call, &mut body, &mut buffer).await? {
                return Ok(());
            }
        }
        Err(too_large())
    };
    call.wait_for_client(read).await??;
    let mut message = Message::new(&call.account);
    message.update(|bytes| buffer.take(limit, bytes));
    Ok(message)
}

pub fn too_large() -> Status {
    Status::out_of_range(format!("the request is larger than the limit of {MAX_REQUEST_BYTES} bytes"))
}

/// Whether the header `name` says gzip. Fails for any other compression.
pub fn is_gzip(headers: &HeaderMap, name: &str) -> Result<bool, Status> {
    match headers.get(name).map(|value| value.as_bytes()) {
        None | Some(b"identity") => Ok(false),
        Some(b"gzip") => Ok(true),
        Some(_) => Err(Status::unimplemented("the only compression that this server reads is gzip")),
    }
}

/// Appends `bytes` to `output`, compressed.
pub fn deflate(bytes: &[u8], output: &mut Vec<u8>) {
    let mut encoder = GzEncoder::new(output, Compression::fast());
    encoder.write_all(bytes).and_then(|()| encoder.try_finish()).expect("writing to memory cannot fail");
}
