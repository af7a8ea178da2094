//! gRPC's framing: each message follows a byte that says whether it is compressed, and its length.

use std::sync::Arc;

use axum::body::Body;
use tonic::Status;

use crate::client::proto::MAX_REQUEST_BYTES;
use crate::server::body::{self, deflate};
use crate::server::buffer::Buffer;
use crate::server::call::Call;
use crate::server::message::Message;

const PREFIX_BYTES: usize = 5;

#[derive(Clone, Copy)]
struct Prefix {
    is_compressed: bool,
    length: usize,
}

impl Prefix {
    /// `bytes` must hold a whole prefix.
    fn read(bytes: &[u8]) -> Self {
        let length = u32::from_be_bytes([bytes[1], bytes[2], bytes[3], bytes[4]]);
        Self { is_compressed: bytes[0] != 0, length: length as usize }
    }

    fn check(self, is_gzip: bool) -> Result<Self, Status> {
        if self.is_compressed && !is_gzip {
            return Err(Status::internal("a message is compressed, but the call names no grpc-encoding"));
        }
        if self.length > MAX_REQUEST_BYTES { Err(body::too_large()) } else { Ok(self) }
    }
}

/// The request of a unary call.
pub async fn read_only_message(call: &Call, body: Body, is_gzip: bool) -> Result<Message, Status> {
    let mut message = body::read_all(call, body, PREFIX_BYTES).await?;
    let prefix = Prefix::read(message.get(..PREFIX_BYTES).ok_or_else(cut_short)?).check(is_gzip)?;
    message.update(|bytes| drop(bytes.drain(..PREFIX_BYTES)));
    if message.len() != prefix.length {
        return Err(Status::invalid_argument("the call must hold exactly one whole message"));
    }
    if prefix.is_compressed { message.inflate(&call.account) } else { Ok(message) }
}

/// The requests of a stream.
pub struct MessageReader {
    call: Arc<Call>,
    body: Body,
    is_gzip: bool,
    buffer: Buffer,
    /// That of the message at the front of `buffer`, once it has been taken.
    prefix: Option<Prefix>,
}

impl MessageReader {
    pub fn new(call: Arc<Call>, body: Body, is_gzip: bool) -> Self {
        Self { buffer: Buffer::new(&call.account), call, body, is_gzip, prefix: None }
    }

    /// Puts the next message in `message`, if it has been read whole.
    fn take(&mut self, message: &mut Message) -> Result<bool, Status> {
        if self.prefix.is_none() && self.buffer.len() >= PREFIX_BYTES {
            message.update(|bytes| self.buffer.take(PREFIX_BYTES, bytes));
            self.prefix = Some(Prefix::read(message).check(self.is_gzip)?);
        }
        let Some(prefix) = self.prefix.take_if(|prefix| prefix.length <= self.buffer.len()) else {
            return Ok(false);
        };
        message.update(|bytes| self.buffer.take(prefix.length, bytes));
        if prefix.is_compressed {
            *message = message.inflate(&self.call.account)?;
        }
        Ok(true)
    }

    /// Waits for the next message, and returns false at the stream's end. It can be cancelled and called again.
    pub async fn read(&mut self, message: &mut Message) -> Result<bool, Status> {
        // Between messages, a stream may be silent for as long as it likes.
        let is_between_messages = self.prefix.is_none() && self.buffer.is_empty();
        if is_between_messages && !self.read_more().await? {
            return Ok(false);
        }
        if self.take(message)? {
            return Ok(true);
        }
        let call = self.call.clone();
        let read_rest = async {
            while self.read_more().await? {
                if self.take(message)? {
                    return Ok(true);
                }
            }
            Err(cut_short())
        };
        call.wait_for_client(read_rest).await?
    }

    async fn read_more(&mut self) -> Result<bool, Status> {
        body::read_more(&self.call, &mut self.body, &mut self.buffer).await
    }
}

fn cut_short() -> Status {
    Status::invalid_argument("the request ends within a message")
}

pub fn write_message(message: &[u8], compress: bool, output: &mut Vec<u8>) {
    if compress {
        write_frame(true, output, |output| deflate(message, output));
    } else {
        output.reserve(PREFIX_BYTES + message.len());
        write_frame(false, output, |output| output.extend_from_slice(message));
    }
}

/// Appends a prefix, and the message that `write` appends.
pub fn write_frame(is_compressed: bool, output: &mut Vec<u8>, write: impl FnOnce(&mut Vec<u8>)) {
    output.extend([is_compressed.into(), 0, 0, 0, 0]);
    let start = output.len();
    write(output);
    let length = (output.len() - start) as u32;
    output[start - 4..start].copy_from_slice(&length.to_be_bytes());
}
