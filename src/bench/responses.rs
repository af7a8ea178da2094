//! The fields of the responses that the generator checks, under their numbers in facteur.proto.
//!
//! prost skips the others. Decoding a whole address would take the generator longer than the server takes to parse it.

use prost::Message;

use crate::client::proto::Error;

/// ParseBatchResponse, or GeocodeResponse.
#[derive(Message)]
pub struct BatchSummary {
    #[prost(message, repeated, tag = "1")]
    pub results: Vec<ResultSummary>,
}

/// ParseResult, or GeocodeResult.
#[derive(Message)]
pub struct ResultSummary {
    #[prost(message, optional, tag = "2")]
    pub error: Option<Error>,
}

/// ParseStreamResponse.
#[derive(Message)]
pub struct StreamedSummary {
    #[prost(string, tag = "1")]
    pub id: String,
    #[prost(message, optional, tag = "3")]
    pub error: Option<Error>,
}
