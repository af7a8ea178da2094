//! Turns each answer into its message, and encodes that. It all runs on the compute threads.

use std::cell::Cell;
use std::collections::BTreeMap;

use prost::Message;
use serde::Serialize;
use tonic::Status;

use super::requests::RequestText;
use crate::client::proto::{self, geocode_result, parse_result, parse_stream_response};
use crate::geocode::{Found, Geocoder, IndexError, Location};
use crate::parser::Parse;

/// The number of the field `results`, in ParseBatchResponse and GeocodeResponse.
const RESULTS_FIELD: u32 = 1;

thread_local! {
    /// The last message's address. Filling it again spares about thirty allocations for each answer.
    static SPARE_ADDRESS: Cell<proto::Address> = Cell::default();
}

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
    let Ok(address) = answer.address() else { return };
    let response = proto::ParseResponse { address: Some(address) };
    format.write(&response, output);
    SPARE_ADDRESS.set(response.address.unwrap_or_default());
}

pub fn write_batched(answer: TextAnswer, format: WireFormat, output: &mut Vec<u8>) {
    use parse_result::Outcome::{Address, Error};
    let result = proto::ParseResult { outcome: Some(answer.address().map_or_else(Error, Address)) };
    format.write_result(answer.index, &result, output);
    if let Some(Address(address)) = result.outcome {
        SPARE_ADDRESS.set(address);
    }
}

pub fn write_geocoded(answer: TextAnswer, format: WireFormat, output: &mut Vec<u8>) {
    use geocode_result::Outcome::{Address, Error};
    let outcome = Some(answer.address().map_or_else(Error, Address));
    let result = proto::GeocodeResult { outcome, location: answer.location.cloned().map(Into::into) };
    format.write_result(answer.index, &result, output);
    if let Some(Address(address)) = result.outcome {
        SPARE_ADDRESS.set(address);
    }
}

pub fn write_streamed(answer: TextAnswer, format: WireFormat, output: &mut Vec<u8>) {
    use parse_stream_response::Outcome::{Address, Error};
    let outcome = Some(answer.address().map_or_else(Error, Address));
    let response = proto::ParseStreamResponse { id: answer.text.id.clone(), outcome };
    format.write(&response, output);
    if let Some(Address(address)) = response.outcome {
        SPARE_ADDRESS.set(address);
    }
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
        // Every field is written below, so nothing of another caller's address is left.
        let spare = SPARE_ADDRESS.take();
        let token_count = if self.text.omit_tokens { 0 } else { parse.tokens().len() };
        let tokens = refill_list(spare.tokens, parse.tokens().take(token_count), |old, token| proto::Token {
            tag: refill(old.tag, token.tag),
            start: token.start as u32,
            end: token.end as u32,
        });
        let spans = refill_list(spare.spans, parse.spans(), |old, span| proto::Span {
            label: refill(old.label, span.label),
            text: refill(old.text, span.text),
            start: span.start as u32,
            end: span.end as u32,
            byte_start: span.byte_start as u32,
            byte_end: span.byte_end as u32,
            confidence: span.confidence,
        });
        Ok(proto::Address {
            tokens,
            spans,
            fields: refill_map(spare.fields, parse.fields().map(|field| (field.label, field.text))),
            normalized: refill_map(
                spare.normalized,
                parse.fields().map(|field| (field.label, field.normalized)),
            ),
            query: refill(spare.query, parse.query()),
            confidence: parse.confidence(),
            citycode: refill(spare.citycode, parse.citycode().map_or("", |code| code.as_str())),
            country: refill(spare.country, parse.country().map_or("", |country| country.code())),
            abroad: parse.is_abroad(),
        })
    }
}

/// `text`, in the memory of `buffer`.
fn refill(mut buffer: String, text: &str) -> String {
    text.clone_into(&mut buffer);
    buffer
}

/// `convert` is given each new item, and the old one whose place it takes.
fn refill_list<Old: Default, New>(
    mut list: Vec<Old>,
    items: impl ExactSizeIterator<Item = New>,
    convert: impl Fn(Old, New) -> Old,
) -> Vec<Old> {
    list.resize_with(items.len(), Old::default);
    for (place, item) in list.iter_mut().zip(items) {
        *place = convert(std::mem::take(place), item);
    }
    list
}

/// Addresses that follow each other have most of their labels in common.
fn refill_map<'a>(
    mut map: BTreeMap<String, String>,
    entries: impl Iterator<Item = (&'a str, &'a str)> + Clone,
) -> BTreeMap<String, String> {
    map.retain(|key, _| entries.clone().any(|(wanted, _)| key == wanted));
    for (key, value) in entries {
        match map.get_mut(key) {
            Some(old) => value.clone_into(old),
            None => drop(map.insert(key.to_owned(), value.to_owned())),
        }
    }
    map
}
