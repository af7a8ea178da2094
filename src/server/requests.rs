//! Reads protobuf requests into `Texts`.
//!
//! The generated types are not used here. They fail a whole message for one text that is not UTF-8,
//! and a message full of empty texts would take fifteen times its size before any limit applied.

use std::sync::LazyLock;

use prost::Message;
use prost::encoding::{DecodeContext, WireType, decode_key, decode_varint, skip_field};
use tonic::Status;

use super::scheduler::{Task, Text, Texts};
use crate::client::proto::{self, MAX_BATCH_TEXTS, MAX_CELLS, MAX_ID_BYTES, shorten_if_too_long};
use crate::country::Country;
use crate::parser::{Cell, Input};
use crate::tagging::MAX_CHARACTERS;

static ID_TOO_LONG: LazyLock<String> =
    LazyLock::new(|| format!("the id is longer than the limit of {MAX_ID_BYTES} bytes"));
static TOO_MANY_CELLS: LazyLock<String> =
    LazyLock::new(|| format!("the text has more cells than the limit of {MAX_CELLS}"));
static UNKNOWN_COUNTRY: LazyLock<String> = LazyLock::new(|| {
    let codes: Vec<_> = Country::all().map(Country::code).collect();
    format!("the country must be empty, or one of {}", codes.join(", "))
});

/// A text and what came with it, not yet checked.
#[derive(Default)]
struct Unchecked<'a> {
    id: &'a [u8],
    text: &'a [u8],
    omit_tokens: bool,
    country: &'a [u8],
    /// At most one more than the limit, which is enough to refuse them.
    cells: Vec<Cell>,
}

/// A `ParseRequest`.
pub fn read_single(message: &[u8]) -> Result<Texts, Status> {
    let mut text = Unchecked::default();
    for field in fields(message) {
        match field? {
            (1, Value::Bytes(bytes)) => text.text = bytes,
            (2, Value::Number(number)) => text.omit_tokens = number != 0,
            (3, Value::Bytes(bytes)) => text.country = bytes,
            (4, Value::Bytes(bytes)) => text.add_cell(bytes)?,
            _ => {}
        }
    }
    let mut texts = Texts::default();
    texts.push(text.check());
    Ok(texts)
}

/// A text that came in no message.
pub fn plain_text(text: &str) -> Texts {
    let mut texts = Texts::default();
    texts.push(Unchecked { text: text.as_bytes(), ..Unchecked::default() }.check());
    texts
}

/// Adds a `ParseStreamRequest` to `texts`.
pub fn read_streamed(message: &[u8], texts: &mut Texts) -> Result<(), Status> {
    let mut text = Unchecked::default();
    for field in fields(message) {
        match field? {
            (1, Value::Bytes(bytes)) => text.id = bytes,
            (2, Value::Bytes(bytes)) => text.text = bytes,
            (3, Value::Number(number)) => text.omit_tokens = number != 0,
            (4, Value::Bytes(bytes)) => text.country = bytes,
            (5, Value::Bytes(bytes)) => text.add_cell(bytes)?,
            _ => {}
        }
    }
    texts.push(text.check());
    Ok(())
}

/// A `ParseBatchRequest`, or a `GeocodeRequest`, which has the same fields.
pub fn read_batch(message: &[u8], task: Task) -> Result<Texts, Status> {
    let mut raw_texts = Vec::new();
    let mut hints = Vec::new();
    let mut omit_tokens = false;
    let mut country: &[u8] = &[];
    for field in fields(message) {
        match field? {
            (1, Value::Bytes(bytes)) => raw_texts.push(bytes),
            (2, Value::Number(number)) => omit_tokens = number != 0,
            (3, Value::Bytes(bytes)) => country = bytes,
            (4, Value::Bytes(bytes)) => hints.push(bytes),
            _ => {}
        }
        if raw_texts.len().max(hints.len()) > MAX_BATCH_TEXTS {
            return Err(too_many_texts());
        }
    }
    if !hints.is_empty() && hints.len() != raw_texts.len() {
        return Err(Status::invalid_argument("the batch must have no hints, or as many as it has texts"));
    }

    let mut texts = Texts::new(task);
    for (index, text) in raw_texts.into_iter().enumerate() {
        let mut text = Unchecked { text, omit_tokens, country, ..Unchecked::default() };
        for field in fields(hints.get(index).copied().unwrap_or_default()) {
            match field? {
                (1, Value::Bytes(bytes)) if !bytes.is_empty() => text.country = bytes,
                (2, Value::Bytes(bytes)) => text.add_cell(bytes)?,
                _ => {}
            }
        }
        texts.push(text.check());
    }
    Ok(texts)
}

pub fn too_many_texts() -> Status {
    Status::invalid_argument(format!(
        "the batch has more texts than the limit of {MAX_BATCH_TEXTS}; split it"
    ))
}

impl Unchecked<'_> {
    fn add_cell(&mut self, message: &[u8]) -> Result<(), Status> {
        if self.cells.len() <= MAX_CELLS {
            let cell = proto::Cell::decode(message).map_err(|_| malformed())?;
            self.cells
                .push(cell.try_into().map_err(|_| Status::invalid_argument("a cell's kind is unknown"))?);
        }
        Ok(())
    }

    fn check(&self) -> Text<'_> {
        let id = if self.id.len() > MAX_ID_BYTES {
            Err(ID_TOO_LONG.as_str())
        } else {
            str::from_utf8(self.id).map_err(|_| "the id is not valid UTF-8")
        };
        Text {
            id: id.unwrap_or_default(),
            input: id.and_then(|_| self.input()),
            omit_tokens: self.omit_tokens,
        }
    }

    fn input(&self) -> Result<Input<'_>, &'static str> {
        let text = str::from_utf8(self.text).map_err(|_| "the text is not valid UTF-8")?;
        let text = shorten_if_too_long(text);
        if text.len() > MAX_CHARACTERS && text.chars().count() > MAX_CHARACTERS {
            // The parser refuses it, in the words that it uses everywhere.
            return Ok(Input::from(text));
        }
        let country = if self.country.is_empty() { None } else { Some(read_country(self.country)?) };
        if self.cells.len() > MAX_CELLS {
            return Err(TOO_MANY_CELLS.as_str());
        }
        let are_in_text = self.cells.iter().all(|cell| text.get(cell.bytes.clone()).is_some());
        if !are_in_text || !self.cells.is_sorted_by(|cell, next| cell.bytes.end <= next.bytes.start) {
            return Err("the cells must be in order, within the text, and between its characters");
        }
        Ok(Input { text, country, cells: &self.cells })
    }
}

fn read_country(code: &[u8]) -> Result<Country, &'static str> {
    str::from_utf8(code).ok().and_then(Country::from_code).ok_or_else(|| UNKNOWN_COUNTRY.as_str())
}

enum Value<'a> {
    Number(u64),
    Bytes(&'a [u8]),
    Other,
}

/// Each field of a protobuf message, with its number.
fn fields(mut message: &[u8]) -> impl Iterator<Item = Result<(u32, Value<'_>), Status>> {
    std::iter::from_fn(move || (!message.is_empty()).then(|| next_field(&mut message).ok_or_else(malformed)))
}

fn next_field<'a>(message: &mut &'a [u8]) -> Option<(u32, Value<'a>)> {
    let (number, wire_type) = decode_key(message).ok()?;
    let value = match wire_type {
        WireType::Varint => Value::Number(decode_varint(message).ok()?),
        WireType::LengthDelimited => {
            let length = usize::try_from(decode_varint(message).ok()?).ok()?;
            Value::Bytes(message.split_off(..length)?)
        }
        _ => skip_field(wire_type, number, message, DecodeContext::default()).map(|()| Value::Other).ok()?,
    };
    Some((number, value))
}

fn malformed() -> Status {
    Status::invalid_argument("the request is not valid protobuf")
}
