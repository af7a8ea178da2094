//! The results of a batch.

use super::address::Address;
use super::error::ParseError;
use super::input::Input;
use super::outputs::Origin;
use super::parse::{Field, Parse};
use super::records::{AddressRecord, FieldRecord, ResultBuffers, SpanRecord, append};
use crate::tagging::Offsets;

/// The results of [`Parser::parse_into`](super::Parser::parse_into), one for each text, in order.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Parses {
    pub(super) records: Vec<Result<AddressRecord, ParseError>>,
    pub(super) buffers: ResultBuffers,
    pub(super) model_tokens: usize,
}

impl Parses {
    pub(super) fn of_one(record: AddressRecord, buffers: ResultBuffers) -> Self {
        Self { records: vec![Ok(record)], buffers, model_tokens: 0 }
    }

    pub fn len(&self) -> usize {
        self.records.len()
    }

    pub fn is_empty(&self) -> bool {
        self.records.is_empty()
    }

    /// The result for the text with this index, which must be under `len`.
    pub fn get(&self, index: usize) -> Result<Parse<'_>, &ParseError> {
        self.records[index].as_ref().map(|record| Parse { buffers: &self.buffers, record })
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = Result<Parse<'_>, &ParseError>> + Clone {
        (0..self.len()).map(|index| self.get(index))
    }

    /// The model's own tokens in all the texts.
    pub(crate) fn model_tokens(&self) -> usize {
        self.model_tokens
    }

    /// Empties it, and keeps its memory.
    pub(crate) fn clear(&mut self) {
        self.records.clear();
        self.buffers.clear();
        self.model_tokens = 0;
    }

    /// Adds an address that was parsed elsewhere, without its tokens or any span that is not in `input`.
    #[doc(hidden)]
    pub fn push<'a>(&mut self, input: impl Into<Input<'a>>, address: &Address) {
        let (stated_citycode, Input { text, .. }) = input.into().split_citycode();
        let buffers = &mut self.buffers;
        let first_span = buffers.spans.len();
        for span in address.spans.iter().filter(|span| text.get(span.byte_start..span.byte_end).is_some()) {
            let bounds = [span.start, span.end, span.byte_start, span.byte_end].map(u16::try_from);
            if let [Ok(start), Ok(end), Ok(byte_start), Ok(byte_end)] = bounds {
                let label = buffers.label_index(&span.label);
                let offsets = Offsets { start, end, byte_start, byte_end };
                buffers.spans.push(SpanRecord { label, offsets, confidence: span.confidence });
            }
        }
        let first_value = buffers.values.len();
        let first_field = buffers.fields.len();
        for (name, text) in &address.fields {
            let field = FieldRecord {
                label: buffers.label_index(name),
                text: append(&mut buffers.values, text),
                normalized: append(
                    &mut buffers.values,
                    address.normalized.get(name).map_or("", String::as_str),
                ),
            };
            buffers.fields.push(field);
        }
        let unnamed = if address.abroad { Origin::Elsewhere } else { Origin::Unknown };
        self.records.push(Ok(AddressRecord {
            text: append(&mut buffers.texts, text),
            words: 0..0,
            spans: first_span..buffers.spans.len(),
            fields: first_field..buffers.fields.len(),
            query: append(&mut buffers.values, &address.query),
            values: first_value..buffers.values.len(),
            confidence: address.confidence,
            citycode: address.citycode,
            stated_citycode,
            origin: address.country.map_or(unnamed, Origin::Known),
        }));
    }

    /// Adds the error of a text that got no address.
    pub(crate) fn push_error(&mut self, error: ParseError) {
        self.records.push(Err(error));
    }
}

impl Parse<'_> {
    /// Copies it into a batch of its own, without its tokens.
    #[doc(hidden)]
    pub fn to_batch(self) -> Parses {
        let field_bytes = self.fields().map(|field| field.text.len() + field.normalized.len());
        let mut values = String::with_capacity(field_bytes.sum::<usize>() + self.query().len());
        let copy = |(record, field): (&FieldRecord, Field)| FieldRecord {
            label: record.label,
            text: append(&mut values, field.text),
            normalized: append(&mut values, field.normalized),
        };
        let fields: Vec<_> = self.field_records().iter().zip(self.fields()).map(copy).collect();
        let record = AddressRecord {
            text: 0..self.text().len(),
            words: 0..0,
            spans: 0..self.span_records().len(),
            fields: 0..fields.len(),
            query: append(&mut values, self.query()),
            values: 0..values.len(),
            ..*self.record
        };
        let buffers = ResultBuffers {
            labels: self.buffers.labels.clone(),
            texts: self.text().to_owned(),
            values,
            words: Vec::new(),
            spans: self.span_records().to_vec(),
            fields,
        };
        Parses::of_one(record, buffers)
    }
}
