//! Reads a request in JSON.

use std::collections::BTreeMap;
use std::fmt;

use serde::de::value::{MapDeserializer, SeqDeserializer};
use serde::de::{DeserializeOwned, Error as _, IntoDeserializer, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, forward_to_deserialize_any};
use serde_json::Error;
use serde_json::value::RawValue;
use tonic::Status;

use crate::client::proto::MAX_BATCH_TEXTS;
use crate::server::requests::too_many_texts;

/// Enough for a full batch with twenty cells in each text.
const MAX_VALUES: usize = 100 * MAX_BATCH_TEXTS;

/// A field that is `null` is unset. Errors show `example`, since serde's own messages can quote the request.
pub fn read<Request: DeserializeOwned>(json: &[u8], example: &str) -> Result<Request, Status> {
    // Millions of empty values would take many times their size, before any other limit applied.
    if json.len() > MAX_VALUES && count_values(json) > MAX_VALUES {
        return Err(too_many_texts());
    }
    let invalid =
        |fault: &str| Status::invalid_argument(format!("the body {fault}; send one such as {example}"));
    let value = serde_json::from_slice(json).map_err(|error| {
        invalid(&format!("is not valid JSON in UTF-8, at line {}, column {}", error.line(), error.column()))
    })?;
    Request::deserialize(NullIsUnset(value))
        .map_err(|_| invalid("has an unknown, repeated or missing field, or a wrong type"))
}

/// Leaves out the known fields that are `null`, which pbjson would refuse. An unknown field stays, and is an error.
struct NullIsUnset<'a>(&'a RawValue);

impl<'a> Deserializer<'a> for NullIsUnset<'a> {
    type Error = Error;

    fn deserialize_struct<V: Visitor<'a>>(
        self,
        _: &str,
        known: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        let mut fields = self.0.deserialize_map(DistinctFields)?;
        fields.retain(|name, value| value.0.get() != "null" || !known.contains(&name.as_str()));
        visitor.visit_map(MapDeserializer::new(fields.into_iter()))
    }

    fn deserialize_seq<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_seq(SeqDeserializer::new(Vec::deserialize(self.0)?.into_iter().map(Self)))
    }

    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_some(self)
    }

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        self.0.deserialize_any(visitor)
    }

    forward_to_deserialize_any! {
        <V: Visitor<'a>>
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf unit unit_struct newtype_struct
        tuple tuple_struct map enum identifier ignored_any
    }
}

impl<'a> IntoDeserializer<'a, Error> for NullIsUnset<'a> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

/// Reads an object, and fails on a repeated name, where a plain map would keep the last.
struct DistinctFields;

impl<'a> Visitor<'a> for DistinctFields {
    type Value = BTreeMap<String, NullIsUnset<'a>>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<Map: MapAccess<'a>>(self, mut map: Map) -> Result<Self::Value, Map::Error> {
        let mut fields = BTreeMap::new();
        while let Some((name, value)) = map.next_entry()? {
            if fields.insert(name, NullIsUnset(value)).is_some() {
                return Err(Map::Error::custom("a field is repeated"));
            }
        }
        Ok(fields)
    }
}

/// Counts the commas and opening brackets outside strings, since each value follows one.
fn count_values(json: &[u8]) -> usize {
    let mut bytes = json.iter();
    let mut is_in_string = false;
    let mut count = 0;
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => _ = bytes.next(),
            b'"' => is_in_string = !is_in_string,
            b',' | b'[' | b'{' if !is_in_string => count += 1,
            _ => {}
        }
    }
    count
}
