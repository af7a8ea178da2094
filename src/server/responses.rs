//! Turns each answer into its message, and encodes that. It all runs on the compute threads.

use prost::Message;
use serde::Serialize;
use tonic::Status;

use super::requests::RequestText;
use crate::client::proto::{self, geocode_result, parse_result, parse_stream_response};
use crate::geocode::{Found, Geocoder, IndexError, Location};
use crate::parser::Parse;

/// The number of the field `results`, in ParseBatchResponse and GeocodeResponse.
const RESULTS_FIELD: u32 = 1;

/// What became of one text.
pub struct TextAnswer<'a> {
    /// Its place in the request.
    pub index: usize,
    pub text: &'a RequestText,
    pub parse: Result<Parse<'a>, &'a Status>,
    /// If it was to be geocoded, and was parsed.
    pub location: Option<&'a Location>,
}

/// Appends an answer in the form that its caller wants.
pub type WriteAnswer = fn(TextAnswer, WireFormat, &mut Vec<u8>);

/// The same for a look-up.
pub type WriteFound = dyn Fn(&Found, &Geocoder, &mut Vec<u8>) -> Result<(), IndexError> + Send + Sync;

#[derive(Clone, Copy, PartialEq)]
pub enum WireFormat {
    Protobuf,
    Json,
}

impl WireFormat {
    pub fn write(self, message: &(impl Message + Serialize), output: &mut Vec<u8>) {
        match self {
            Self::Protobuf => message.encode_raw(output),
            Self::Json => serde_json::to_writer(output, message).expect("a message is valid JSON"),
        }
    }

    /// Appends one of a response's `results`.
    fn write_result(self, index: usize, result: &(impl Message + Serialize), output: &mut Vec<u8>) {
        match self {
            Self::Protobuf => prost::encoding::message::encode(RESULTS_FIELD, result, output),
            Self::Json => {
                if index > 0 {
                    output.push(b',');
                }
                self.write(result, output);
            }
        }
    }

    /// The response, from all that `write_result` wrote.
    pub fn join_results(self, results: Vec<u8>) -> Vec<u8> {
        match self {
            Self::Protobuf => results,
            Self::Json => [br#"{"results":["#, &results[..], b"]}"].concat(),
        }
    }
}

/// A text that failed writes nothing, since its error is the call's status.
pub fn write_single(answer: TextAnswer, format: WireFormat, output: &mut Vec<u8>) {
    if let Ok(address) = answer.address() {
        format.write(&proto::ParseResponse { address: Some(address) }, output);
    }
}

pub fn write_batched(answer: TextAnswer, format: WireFormat, output: &mut Vec<u8>) {
    use parse_result::Outcome::{Address, Error};
    let result = proto::ParseResult { outcome: Some(answer.address().map_or_else(Error, Address)) };
    format.write_result(answer.index, &result, output);
}

pub fn write_geocoded(answer: TextAnswer, format: WireFormat, output: &mut Vec<u8>) {
    use geocode_result::Outcome::{Address, Error};
    let outcome = Some(answer.address().map_or_else(Error, Address));
    let result = proto::GeocodeResult { outcome, location: answer.location.cloned().map(Into::into) };
    format.write_result(answer.index, &result, output);
}

pub fn write_streamed(answer: TextAnswer, format: WireFormat, output: &mut Vec<u8>) {
    use parse_stream_response::Outcome::{Address, Error};
    let outcome = Some(answer.address().map_or_else(Error, Address));
    let response = proto::ParseStreamResponse { id: answer.text.id.clone(), outcome };
    format.write(&response, output);
}

/// `response` is given the features, whether they are complete, and the base's date.
pub fn features_writer<Response: Message + Serialize + 'static>(
    format: WireFormat,
    response: fn(Vec<proto::Feature>, bool, String) -> Response,
) -> Box<WriteFound> {
    Box::new(move |found, geocoder, output| {
        let features = found.features.iter().map(TryInto::try_into).collect::<Result<_, _>>()?;
        let base_date = geocoder.base_date().map(|date| date.to_string()).unwrap_or_default();
        format.write(&response(features, found.is_complete, base_date), output);
        Ok(())
    })
}

impl TextAnswer<'_> {
    fn address(&self) -> Result<proto::Address, proto::Error> {
        let error =
            |status: &Status| proto::Error { code: status.code().into(), message: status.message().into() };
        let parse = self.parse.map_err(error)?;
        Ok(proto::Address {
            tokens: if self.text.omit_tokens { Vec::new() } else { parse.tokens().map(Into::into).collect() },
            spans: parse.spans().map(Into::into).collect(),
            fields: parse.fields().map(|field| (field.label.into(), field.text.into())).collect(),
            normalized: parse.fields().map(|field| (field.label.into(), field.normalized.into())).collect(),
            query: parse.query().into(),
            confidence: parse.confidence(),
            citycode: parse.citycode().map_or("", |code| code.as_str()).into(),
            country: parse.country().map_or("", |country| country.code()).into(),
            abroad: parse.is_abroad(),
        })
    }
}
