//! Between gRPC's requests and statuses, and the scheduler's.

use tonic::Status;

use crate::client::proto;
use crate::server::scheduler::{Answer, CallFailure, Overloaded, Request, TextFailure};
use crate::tagging::Tokens;

pub fn request(text: String, omit_tokens: bool) -> Request {
    Request { text, tokens: if omit_tokens { Tokens::Omit } else { Tokens::Keep } }
}

/// Batches and streams each have their own type for an address or an error.
pub fn text_outcome<Outcome>(
    answer: Answer,
    address: impl Fn(proto::Address) -> Outcome,
    error: impl Fn(proto::Error) -> Outcome,
) -> Outcome {
    match answer.map_err(Status::from) {
        Ok(found) => address(found.into()),
        Err(status) => {
            error(proto::Error { code: status.code().into(), message: status.message().to_owned() })
        }
    }
}

impl From<TextFailure> for Status {
    fn from(failure: TextFailure) -> Self {
        match &failure {
            TextFailure::Parse(error) => Self::new(proto::error_code(error), failure.to_string()),
            TextFailure::Lost => Self::internal(failure.to_string()),
        }
    }
}

impl From<CallFailure> for Status {
    fn from(failure: CallFailure) -> Self {
        match failure {
            CallFailure::TooLate => Self::deadline_exceeded(failure.to_string()),
            CallFailure::Fatal(_) => Self::unavailable(failure.to_string()),
        }
    }
}

impl From<Overloaded> for Status {
    fn from(overloaded: Overloaded) -> Self {
        Self::resource_exhausted(overloaded.to_string())
    }
}
