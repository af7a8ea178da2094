//! Writes an address as JSON, straight from its batch, for the command and for Python.
//!
//! serde would take twice as long. A test holds the bytes to those that it writes for an `Address`.

use std::hint::select_unpredictable;
use std::ops::Range;

use serde::Serialize;

use super::parse::Parse;
use super::records::{FieldRecord, SpanRecord};
use crate::country::Country;
use crate::country::france::Citycode;

/// Nearly all fields are shorter, in bytes.
const SHORT_STRING: usize = 32;

impl Parse<'_> {
    /// The keys that [`write_json_members`](Self::write_json_members) writes.
    pub(crate) const JSON_KEYS: [&'static str; 8] =
        ["spans", "fields", "normalized", "query", "confidence", "citycode", "country", "abroad"];

    /// Appends `"spans":[…],…`, with no braces, so that the caller can add keys of its own.
    pub fn write_json_members(self, output: &mut Vec<u8>) {
        let Self { buffers, record } = self;
        let has_escapes = needs_escapes(self.text()) | needs_escapes(&buffers.values[record.values.clone()]);
        let json = &mut JsonWriter { output, has_escapes };
        json.raw(b"\"spans\":[");
        for span in self.span_records() {
            self.write_span(span, json);
        }
        json.end_list();
        json.raw(b"],\"fields\":{");
        self.write_fields(|field| &field.text, json);
        json.raw(b"},\"normalized\":{");
        self.write_fields(|field| &field.normalized, json);
        json.raw(b"},\"query\":").string(&buffers.values, record.query.clone());
        json.raw(b",\"confidence\":").value(&record.confidence);
        json.raw(b",\"citycode\":\"").raw(self.citycode().map_or(b"", Citycode::as_bytes));
        json.raw(b"\",\"country\":\"").raw(self.country().map_or("", Country::code).as_bytes());
        json.raw(b"\",\"abroad\":").value(&self.is_abroad());
    }

    #[inline(always)]
    fn write_span(self, SpanRecord { label, offsets, confidence }: &SpanRecord, json: &mut JsonWriter) {
        let text_start = self.record.text.start;
        let bytes = text_start + offsets.bytes().start..text_start + offsets.bytes().end;
        json.raw(b"{\"label\":").raw(self.buffers.labels[*label].json.as_bytes());
        json.raw(b",\"text\":").string(&self.buffers.texts, bytes);
        json.raw(b",\"start\":").offset(offsets.start);
        json.raw(b",\"end\":").offset(offsets.end);
        json.raw(b",\"byte_start\":").offset(offsets.byte_start);
        json.raw(b",\"byte_end\":").offset(offsets.byte_end);
        // Most spans are certain.
        if *confidence == 1.0 {
            json.raw(b",\"confidence\":1.0},");
        } else {
            json.raw(b",\"confidence\":").value(confidence).raw(b"},");
        }
    }

    #[inline(always)]
    fn write_fields(self, value: impl Fn(&FieldRecord) -> &Range<usize>, json: &mut JsonWriter) {
        for field in self.field_records() {
            json.raw(self.buffers.labels[field.label].json.as_bytes()).raw(b":");
            json.string(&self.buffers.values, value(field).clone()).raw(b",");
        }
        json.end_list();
    }
}

/// With no early exit, this is vectorised.
fn needs_escapes(text: &str) -> bool {
    text.bytes().fold(false, |found, byte| found | (byte < b' ') | (byte == b'"') | (byte == b'\\'))
}

struct JsonWriter<'a> {
    output: &'a mut Vec<u8>,
    /// Whether any of the address's strings needs an escape.
    has_escapes: bool,
}

impl JsonWriter<'_> {
    #[inline(always)]
    fn raw(&mut self, json: &[u8]) -> &mut Self {
        self.output.extend_from_slice(json);
        self
    }

    /// Appends the first `length` of `bytes`. A copy of fixed length takes no call and no branch.
    #[inline(always)]
    fn first_of<const N: usize>(&mut self, bytes: &[u8; N], length: usize) -> &mut Self {
        let end = self.output.len() + length;
        self.raw(bytes).output.truncate(end);
        self
    }

    #[inline(always)]
    fn string(&mut self, buffer: &str, range: Range<usize>) -> &mut Self {
        match buffer.as_bytes()[range.start..].first_chunk::<SHORT_STRING>() {
            Some(bytes) if !self.has_escapes && range.len() <= SHORT_STRING => {
                self.raw(b"\"").first_of(bytes, range.len()).raw(b"\"")
            }
            _ => self.value(&buffer[range]),
        }
    }

    #[inline(always)]
    fn offset(&mut self, offset: u16) -> &mut Self {
        if offset >= 100 {
            return self.value(&offset);
        }
        let [tens, units] = [offset / 10, offset % 10].map(|digit| b'0' + digit as u8);
        let has_tens = offset >= 10;
        self.first_of(&[select_unpredictable(has_tens, tens, units), units], 1 + usize::from(has_tens))
    }

    fn value(&mut self, value: &(impl Serialize + ?Sized)) -> &mut Self {
        // Writing a string, number or boolean to memory cannot fail.
        serde_json::to_writer(&mut *self.output, value).ok();
        self
    }

    /// Removes the comma after the last item, if there was one.
    #[inline(always)]
    fn end_list(&mut self) {
        self.output.pop_if(|last| *last == b',');
    }
}
