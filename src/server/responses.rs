//! Turns each answer into its message, and encodes that. It all runs on the compute threads.

use prost::Message;
use serde::Serialize;
use tonic::Status;

use super::lookup::WriteFound;
use super::requests::Text;
use crate::client::proto::{self, geocode_result, parse_result, parse_stream_response};
use crate::geocode::Location;
use crate::parser::Parse;

/// What became of one text.
pub struct Answer<'a> {
    /// Its place in the request.
    pub index: usize,
    pub text: &'a Text,
    pub parse: Result<Parse<'a>, Status>,
    /// If it was to be geocoded, and was parsed.
    pub location: Option<Location>,
}

/// Appends an answer in the form that its caller wants.
pub type WriteAnswer = fn(Answer, Format, &mut Vec<u8>);

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Protobuf,
    Json,
}

impl Format {
    pub fn write(self, message: &(impl Message + Serialize), output: &mut Vec<u8>) {
        match self {
            Self::Protobuf => message.encode_raw(output),
            Self::Json => serde_json::to_writer(output, message).expect("a message is valid JSON"),
        }
    }

    /// Appends one of a response's `results`. Protobuf joins the lists of messages that follow each other, so
    /// there it is written as a whole response.
    fn write_result<Item: Message + Serialize, Response: Message>(
        self,
        index: usize,
        result: Item,
        response: impl FnOnce(Vec<Item>) -> Response,
        output: &mut Vec<u8>,
    ) {
        match self {
            Self::Protobuf => response(vec![result]).encode_raw(output),
            Self::Json => {
                output.extend((index > 0).then_some(b','));
                self.write(&result, output);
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

/// A failure is the call's status instead.
pub fn write_single(answer: Answer, format: Format, output: &mut Vec<u8>) {
    if let Ok(address) = answer.address() {
        format.write(&proto::ParseResponse { address: Some(address) }, output);
    }
}

pub fn write_batched(answer: Answer, format: Format, output: &mut Vec<u8>) {
    use parse_result::Outcome::{Address, Error};
    let result = proto::ParseResult { outcome: Some(answer.address().map_or_else(Error, Address)) };
    format.write_result(answer.index, result, |results| proto::ParseBatchResponse { results }, output);
}

pub fn write_geocoded(answer: Answer, format: Format, output: &mut Vec<u8>) {
    use geocode_result::Outcome::{Address, Error};
    let outcome = Some(answer.address().map_or_else(Error, Address));
    let result = proto::GeocodeResult { outcome, location: answer.location.map(Into::into) };
    format.write_result(answer.index, result, |results| proto::GeocodeResponse { results }, output);
}

pub fn write_streamed(answer: Answer, format: Format, output: &mut Vec<u8>) {
    use parse_stream_response::Outcome::{Address, Error};
    let outcome = Some(answer.address().map_or_else(Error, Address));
    format.write(&proto::ParseStreamResponse { id: answer.text.id.clone(), outcome }, output);
}

/// `response` is given the features, whether they are complete, and the base's date.
pub fn features_writer<Response: Message + Serialize + 'static>(
    format: Format,
    response: fn(Vec<proto::Feature>, bool, String) -> Response,
) -> Box<WriteFound> {
    Box::new(move |found, geocoder, output| {
        let features = found.features.iter().map(TryInto::try_into).collect::<Result<_, _>>()?;
        let base_date = geocoder.base_date().map(|date| date.to_string()).unwrap_or_default();
        format.write(&response(features, found.is_complete, base_date), output);
        Ok(())
    })
}

impl Answer<'_> {
    fn address(&self) -> Result<proto::Address, proto::Error> {
        let error =
            |status: &Status| proto::Error { code: status.code().into(), message: status.message().into() };
        let parse = *self.parse.as_ref().map_err(error)?;
        Ok(proto::Address {
            tokens: if self.text.omit_tokens { Vec::new() } else { parse.tokens().map(Into::into).collect() },
            spans: parse.spans().map(Into::into).collect(),
            fields: parse.fields().map(|field| (field.label.into(), field.text.into())).collect(),
            normalized: parse.fields().map(|field| (field.label.into(), field.normalized.into())).collect(),
            query: parse.query().into(),
            confidence: parse.confidence(),
            citycode: parse.citycode().into(),
            country: parse.country().map_or("", |country| country.code()).into(),
            abroad: parse.is_abroad(),
        })
    }
}
