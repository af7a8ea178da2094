//! How the generated service reads and writes prost's messages.

use std::marker::PhantomData;

use bytes::{Buf, BufMut, Bytes};
use prost::Message;
use prost::encoding::{DecodeContext, decode_key};
use tonic::Status;
use tonic::codec::{DecodeBuf, Decoder, EncodeBuf, Encoder};

use crate::client::proto::MAX_BATCH_TEXTS;

/// The most top-level fields in a request. A full batch has two for each text.
const MAX_FIELDS: usize = 10 * MAX_BATCH_TEXTS;

/// A `Response` that prost has already encoded, on a compute thread.
pub struct EncodedResponse<Response>(Bytes, PhantomData<Response>);

impl<Response> EncodedResponse<Response> {
    pub fn new(bytes: impl Into<Bytes>) -> Self {
        Self(bytes.into(), PhantomData)
    }
}

/// `Message::decode`, with a limit: 8 MiB of empty fields would take 200 MiB once decoded.
pub fn decode<Request: Message + Default>(mut bytes: impl Buf) -> Result<Request, Status> {
    let mut request = Request::default();
    for _ in 0..MAX_FIELDS {
        if !bytes.has_remaining() {
            return Ok(request);
        }
        decode_key(&mut bytes)
            .and_then(|(tag, wire_type)| {
                request.merge_field(tag, wire_type, &mut bytes, DecodeContext::default())
            })
            .map_err(|_| Status::invalid_argument("the request is not valid protobuf"))?;
    }
    Err(Status::invalid_argument(format!(
        "the request has too many fields; a batch may have {MAX_BATCH_TEXTS} texts"
    )))
}

pub struct Codec<Response, Request>(PhantomData<(Response, Request)>);

impl<Response, Request> Default for Codec<Response, Request> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl<Response, Request> tonic::codec::Codec for Codec<Response, Request>
where
    Response: Send + 'static,
    Request: Message + Default + 'static,
{
    type Encode = EncodedResponse<Response>;
    type Decode = Request;
    type Encoder = Self;
    type Decoder = Self;

    fn encoder(&mut self) -> Self {
        Self::default()
    }

    fn decoder(&mut self) -> Self {
        Self::default()
    }
}

impl<Response, Request> Encoder for Codec<Response, Request> {
    type Item = EncodedResponse<Response>;
    type Error = Status;

    fn encode(
        &mut self,
        EncodedResponse(bytes, _): Self::Item,
        output: &mut EncodeBuf,
    ) -> Result<(), Status> {
        output.put_slice(&bytes);
        Ok(())
    }
}

impl<Response, Request: Message + Default> Decoder for Codec<Response, Request> {
    type Item = Request;
    type Error = Status;

    fn decode(&mut self, input: &mut DecodeBuf) -> Result<Option<Request>, Status> {
        decode(input).map(Some)
    }
}
