//! The gRPC messages, and the way between the library's types and them.

use bytes::{Buf, BufMut};
use prost::DecodeError;
use prost::encoding::{self, DecodeContext, WireType};
use tonic::Code;

use crate::parser::ParseError;

tonic::include_proto!("facteur.v1");

pub(crate) const DESCRIPTORS: &[u8] = tonic::include_file_descriptor_set!("descriptors");

pub const MAX_BATCH_TEXTS: usize = 1000;
/// Twice what the largest legal batch can take.
pub const MAX_REQUEST_BYTES: usize = 8 << 20;

/// Not generated, so that decoding keeps only one text past the limit: a message full of empty
/// ones would take fifteen times its size.
#[derive(Debug, Clone, Default)]
pub struct ParseBatchRequest {
    pub texts: Vec<String>,
    pub omit_tokens: bool,
}

impl prost::Message for ParseBatchRequest {
    fn merge_field(
        &mut self,
        tag: u32,
        wire: WireType,
        input: &mut impl Buf,
        context: DecodeContext,
    ) -> Result<(), DecodeError> {
        match tag {
            1 if self.texts.len() <= MAX_BATCH_TEXTS => {
                encoding::string::merge_repeated(wire, &mut self.texts, input, context)
            }
            2 => encoding::bool::merge(wire, &mut self.omit_tokens, input, context),
            _ => encoding::skip_field(wire, tag, input, context),
        }
    }

    fn encode_raw(&self, output: &mut impl BufMut) {
        encoding::string::encode_repeated(1, &self.texts, output);
        encoding::bool::encode(2, &self.omit_tokens, output);
    }

    fn encoded_len(&self) -> usize {
        encoding::string::encoded_len_repeated(1, &self.texts)
            + encoding::bool::encoded_len(2, &self.omit_tokens)
    }

    fn clear(&mut self) {
        *self = Self::default();
    }
}

/// Offsets fit in 32 bits, because texts are at most `MAX_CHARACTERS` long.
impl From<crate::Address> for Address {
    fn from(
        crate::Address { tokens, spans, fields, normalized, query, confidence, .. }: crate::Address,
    ) -> Self {
        let token =
            |token: crate::Token| Token { tag: token.tag, start: token.start as u32, end: token.end as u32 };
        let span = |span: crate::Span| Span {
            label: span.label,
            text: span.text,
            start: span.start as u32,
            end: span.end as u32,
            byte_start: span.byte_start as u32,
            byte_end: span.byte_end as u32,
            confidence: span.confidence,
        };
        let (tokens, spans) =
            (tokens.into_iter().map(token).collect(), spans.into_iter().map(span).collect());
        Self { tokens, spans, fields, normalized, query, confidence }
    }
}

/// Without its tokens.
impl From<Address> for crate::Address {
    fn from(Address { spans, fields, normalized, query, confidence, .. }: Address) -> Self {
        let span = |span: Span| crate::Span {
            label: span.label,
            text: span.text,
            start: span.start as usize,
            end: span.end as usize,
            byte_start: span.byte_start as usize,
            byte_end: span.byte_end as usize,
            confidence: span.confidence,
        };
        Self {
            tokens: Vec::new(),
            spans: spans.into_iter().map(span).collect(),
            fields,
            normalized,
            query,
            confidence,
            ..Self::default()
        }
    }
}

pub fn error_code(error: &ParseError) -> Code {
    if matches!(error, ParseError::Text(_)) { Code::InvalidArgument } else { Code::Internal }
}

/// As gRPC's documentation writes it.
pub fn code_name(code: Code) -> &'static str {
    match code {
        Code::Ok => "OK",
        Code::Cancelled => "CANCELLED",
        Code::Unknown => "UNKNOWN",
        Code::InvalidArgument => "INVALID_ARGUMENT",
        Code::DeadlineExceeded => "DEADLINE_EXCEEDED",
        Code::NotFound => "NOT_FOUND",
        Code::AlreadyExists => "ALREADY_EXISTS",
        Code::PermissionDenied => "PERMISSION_DENIED",
        Code::ResourceExhausted => "RESOURCE_EXHAUSTED",
        Code::FailedPrecondition => "FAILED_PRECONDITION",
        Code::Aborted => "ABORTED",
        Code::OutOfRange => "OUT_OF_RANGE",
        Code::Unimplemented => "UNIMPLEMENTED",
        Code::Internal => "INTERNAL",
        Code::Unavailable => "UNAVAILABLE",
        Code::DataLoss => "DATA_LOSS",
        Code::Unauthenticated => "UNAUTHENTICATED",
    }
}
