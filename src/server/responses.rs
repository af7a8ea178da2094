//! Writes answers as protobuf, straight from the parser's buffers.
//!
//! The numbers are those of the fields in `facteur.proto`. The answers of a batch, one after
//! another, are the batch's response.

use prost::Message;
use prost::encoding::{WireType, encode_varint};
use tonic::Status;

use super::scheduler::{Answer, CallFailure, Overloaded, TextFailure};
use crate::client::proto;
use crate::geocode::{Location, Position, Reason};
use crate::parser::{Field, Parse};

/// A `ParseResponse`. A failure is the call's status instead.
pub fn write_single(answer: &Answer, output: &mut Vec<u8>) {
    if let Ok(parse) = answer.parse {
        nested(1, output, |output| write_address(parse, answer.text.omit_tokens, output));
    }
}

/// One of the `results` of a `ParseBatchResponse`, or of a `GeocodeResponse`, which adds the location.
pub fn write_batched(answer: &Answer, output: &mut Vec<u8>) {
    nested(1, output, |output| {
        write_outcome(answer, 1, 2, output);
        if let Some(location) = answer.location {
            nested(3, output, |output| write_location(location, output));
        }
    });
}

/// A `ParseStreamResponse`.
pub fn write_streamed(answer: &Answer, output: &mut Vec<u8>) {
    string(1, answer.text.id, output);
    write_outcome(answer, 2, 3, output);
}

fn write_outcome(answer: &Answer, address_field: u32, error_field: u32, output: &mut Vec<u8>) {
    match answer.parse {
        Ok(parse) => {
            nested(address_field, output, |output| write_address(parse, answer.text.omit_tokens, output))
        }
        Err(failure) => write_error(error_field, &failure.into(), output),
    }
}

fn write_error(field: u32, status: &Status, output: &mut Vec<u8>) {
    let error = proto::Error { code: status.code().into(), message: status.message().to_owned() };
    nested(field, output, |output| error.encode_raw(output));
}

fn write_address(parse: Parse, omit_tokens: bool, output: &mut Vec<u8>) {
    if !omit_tokens {
        for token in parse.tokens() {
            nested(1, output, |output| {
                string(1, token.tag, output);
                integer(2, token.start, output);
                integer(3, token.end, output);
            });
        }
    }
    for span in parse.spans() {
        nested(2, output, |output| {
            string(1, span.label, output);
            string(2, span.text, output);
            integer(3, span.start, output);
            integer(4, span.end, output);
            integer(5, span.byte_start, output);
            integer(6, span.byte_end, output);
            float(7, span.confidence, output);
        });
    }
    for Field { label, text, .. } in parse.fields() {
        map_entry(3, label, text, output);
    }
    for Field { label, normalized, .. } in parse.fields() {
        map_entry(4, label, normalized, output);
    }
    string(5, parse.query(), output);
    float(6, parse.confidence(), output);
    string(7, parse.citycode(), output);
    string(8, parse.country().map_or("", |country| country.code()), output);
    integer(9, parse.is_abroad().into(), output);
}

fn write_location(location: &Location, output: &mut Vec<u8>) {
    integer(1, location.is_trusted().into(), output);
    string(2, location.reason.map_or("", Reason::name), output);
    if let Some(position) = &location.position {
        nested(3, output, |output| write_position(position, output));
    }
    for change in &location.changes {
        string(4, change.name(), output);
    }
    for candidate in &location.candidates {
        nested(5, output, |output| write_position(candidate, output));
    }
}

fn write_position(position: &Position, output: &mut Vec<u8>) {
    string(1, &position.id, output);
    string(2, &position.label, output);
    string(3, position.kind.name(), output);
    double(4, position.score, output);
    double(5, position.lat, output);
    double(6, position.lon, output);
    string(7, &position.citycode, output);
    string(8, &position.number, output);
    string(9, &position.street, output);
    string(10, &position.postcode, output);
    string(11, &position.town, output);
    string(12, &position.former_town, output);
}

/// A message within a message. Its length comes first, and is known only once it is written.
#[inline]
fn nested(field: u32, output: &mut Vec<u8>, write: impl FnOnce(&mut Vec<u8>)) {
    key(field, WireType::LengthDelimited, output);
    output.push(0);
    let start = output.len();
    write(output);
    let length = output.len() - start;
    if length < 0x80 {
        output[start - 1] = length as u8;
        return;
    }
    let mut prefix = [0; 10];
    encode_varint(length as u64, &mut &mut prefix[..]);
    output.splice(start - 1..start, prefix[..prost::length_delimiter_len(length)].iter().copied());
}

fn map_entry(field: u32, label: &str, value: &str, output: &mut Vec<u8>) {
    nested(field, output, |output| {
        string(1, label, output);
        string(2, value, output);
    });
}

#[inline]
fn string(field: u32, text: &str, output: &mut Vec<u8>) {
    if !text.is_empty() {
        key(field, WireType::LengthDelimited, output);
        varint(text.len(), output);
        output.extend_from_slice(text.as_bytes());
    }
}

#[inline]
fn integer(field: u32, value: usize, output: &mut Vec<u8>) {
    if value != 0 {
        key(field, WireType::Varint, output);
        varint(value, output);
    }
}

#[inline]
fn float(field: u32, value: f32, output: &mut Vec<u8>) {
    key(field, WireType::ThirtyTwoBit, output);
    output.extend(value.to_le_bytes());
}

fn double(field: u32, value: f64, output: &mut Vec<u8>) {
    key(field, WireType::SixtyFourBit, output);
    output.extend(value.to_le_bytes());
}

#[inline]
fn key(field: u32, wire_type: WireType, output: &mut Vec<u8>) {
    varint((field as usize) << 3 | wire_type as usize, output);
}

/// Nearly every one is a single byte, which is too little work for a call.
#[inline]
fn varint(value: usize, output: &mut Vec<u8>) {
    if value < 0x80 {
        output.push(value as u8);
    } else {
        encode_varint(value as u64, output);
    }
}

impl From<&TextFailure> for Status {
    fn from(failure: &TextFailure) -> Self {
        match failure {
            TextFailure::Refused(reason) => Self::invalid_argument(*reason),
            TextFailure::Parse(error) => Self::new(error.code().into(), error.to_string()),
            TextFailure::Index | TextFailure::Lost => Self::internal(failure.to_string()),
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
