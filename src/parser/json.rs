//! Writes a parse as JSON, straight from its batch. The bytes are those that serde writes for an `Address`.

use std::ops::Range;

use serde::Serialize;

use super::parse::Parse;
use super::records::{FieldRecord, SpanRecord};
use crate::country::Country;
use crate::country::france::Citycode;

impl Parse<'_> {
    /// The keys that [`write_json_members`](Self::write_json_members) writes.
    pub(crate) const JSON_KEYS: [&'static str; 8] =
        ["spans", "fields", "normalized", "query", "confidence", "citycode", "country", "abroad"];

    /// Appends `"spans":[…],…`, with no braces, so that the caller can add keys of its own.
    pub fn write_json_members(self, output: &mut Vec<u8>) {
        output.extend_from_slice(b"\"spans\":[");
        for (index, span) in self.span_records().iter().enumerate() {
            if index > 0 {
                output.push(b',');
            }
            self.write_span(span, output);
        }
        output.extend_from_slice(b"],\"fields\":{");
        self.write_fields(|field| &field.text, output);
        output.extend_from_slice(b"},\"normalized\":{");
        self.write_fields(|field| &field.normalized, output);
        member(b"},\"query\":", self.query(), output);
        member(b",\"confidence\":", &self.confidence(), output);
        member(b",\"citycode\":", self.citycode().map_or("", Citycode::as_str), output);
        member(b",\"country\":", self.country().map_or("", Country::code), output);
        member(b",\"abroad\":", &self.is_abroad(), output);
    }

    fn write_span(self, SpanRecord { label, extent, confidence }: &SpanRecord, output: &mut Vec<u8>) {
        output.extend_from_slice(b"{\"label\":");
        output.extend_from_slice(self.buffers.labels[*label].json.as_bytes());
        member(b",\"text\":", &self.text()[extent.bytes()], output);
        member(b",\"start\":", &extent.start, output);
        member(b",\"end\":", &extent.end, output);
        member(b",\"byte_start\":", &extent.byte_start, output);
        member(b",\"byte_end\":", &extent.byte_end, output);
        member(b",\"confidence\":", confidence, output);
        output.push(b'}');
    }

    fn write_fields(self, value: impl Fn(&FieldRecord) -> &Range<usize>, output: &mut Vec<u8>) {
        for (index, field) in self.field_records().iter().enumerate() {
            if index > 0 {
                output.push(b',');
            }
            output.extend_from_slice(self.buffers.labels[field.label].json.as_bytes());
            member(b":", &self.buffers.values[value(field).clone()], output);
        }
    }
}

#[inline(always)]
fn member(opening: &[u8], value: &(impl Serialize + ?Sized), output: &mut Vec<u8>) {
    output.extend_from_slice(opening);
    // Writing a string, number or boolean to memory cannot fail.
    serde_json::to_writer(output, value).ok();
}
