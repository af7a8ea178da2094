//! Reads a request in JSON.

use serde::de::DeserializeOwned;
use serde_json::Value;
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
    let mut value = serde_json::from_slice(json).map_err(|error| {
        invalid(&format!("is not valid JSON in UTF-8, at line {}, column {}", error.line(), error.column()))
    })?;
    remove_null_fields(&mut value);
    serde_json::from_value(value).map_err(|_| invalid("has an unknown or missing field, or a wrong type"))
}

fn remove_null_fields(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            fields.retain(|_, value| !value.is_null());
            fields.values_mut().for_each(remove_null_fields);
        }
        Value::Array(values) => values.iter_mut().for_each(remove_null_fields),
        _ => {}
    }
}

/// Each follows a comma or an opening bracket, outside strings.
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
