//! The generated gRPC types, and the way from the library's types to them.

use tonic::{Code, Status};

use crate::parser::ParseError;
use crate::scheduler::{Failure, Overloaded};

tonic::include_proto!("facteur.v1");

pub(super) const DESCRIPTORS: &[u8] = tonic::include_file_descriptor_set!("descriptors");

impl Address {
    /// Offsets fit in 32 bits, because texts are at most `MAX_CHARACTERS` long.
    pub fn new(address: crate::Address, omit_tokens: bool) -> Self {
        let crate::Address { tokens, spans, fields, normalized, query, confidence } = address;
        let tokens = if omit_tokens { Vec::new() } else { tokens };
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

impl From<Failure> for Status {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Parse(ParseError::Text(_)) => Self::invalid_argument(failure.to_string()),
            Failure::Parse(ParseError::Device(_)) => Self::unavailable(failure.to_string()),
            Failure::Parse(ParseError::Overflow) | Failure::Lost => Self::internal(failure.to_string()),
        }
    }
}

impl From<Overloaded> for Status {
    fn from(overloaded: Overloaded) -> Self {
        Self::resource_exhausted(overloaded.to_string())
    }
}

impl TryFrom<Failure> for Error {
    type Error = Status;

    /// A failed device is no fault of one item. It fails the whole call, which can be retried elsewhere.
    fn try_from(failure: Failure) -> Result<Self, Status> {
        match Status::from(failure) {
            status if status.code() == Code::Unavailable => Err(status),
            status => Ok(Self { code: status.code().into(), message: status.message().to_owned() }),
        }
    }
}
