//! One address of a batch of results, read in place.

use super::address::{Address, Span, Token};
use super::records::{AddressRecord, FieldRecord, ResultBuffers, SpanRecord};
use crate::country::Country;
use crate::country::france::Citycode;

/// A parsed address, borrowed from [`Parses`](super::Parses). Its methods give what [`Address`] has in its fields.
#[derive(Debug, Clone, Copy)]
pub struct Parse<'a> {
    pub(super) buffers: &'a ResultBuffers,
    pub(super) record: &'a AddressRecord,
}

/// A borrowed [`Token`].
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct TokenRef<'a> {
    pub tag: &'a str,
    pub start: usize,
    pub end: usize,
}

/// A borrowed [`Span`].
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct SpanRef<'a> {
    pub label: &'a str,
    pub text: &'a str,
    pub start: usize,
    pub end: usize,
    pub byte_start: usize,
    pub byte_end: usize,
    pub confidence: f32,
}

/// A label's value.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Field<'a> {
    pub label: &'a str,
    /// As it was written.
    pub text: &'a str,
    pub normalized: &'a str,
}

impl<'a> Parse<'a> {
    /// The text that was parsed. An INSEE code in a last cell of its own is no part of it.
    pub fn text(self) -> &'a str {
        &self.buffers.texts[self.record.text.clone()]
    }

    pub fn tokens(self) -> impl ExactSizeIterator<Item = TokenRef<'a>> + Clone {
        let mut spans = self.span_records().iter().peekable();
        self.buffers.words[self.record.words.clone()].iter().map(move |word| {
            let start = word.offsets.start;
            spans.next_if(|span| span.offsets.end <= start);
            let tag = match spans.peek() {
                Some(span) if span.offsets.start == start => &self.buffers.labels[span.label].begin_tag,
                Some(span) if span.offsets.start < start => &self.buffers.labels[span.label].inside_tag,
                _ => "O",
            };
            TokenRef { tag, start: start.into(), end: word.offsets.end.into() }
        })
    }

    pub fn spans(self) -> impl ExactSizeIterator<Item = SpanRef<'a>> + Clone {
        let text = self.text();
        self.span_records().iter().map(move |&SpanRecord { label, offsets, confidence }| SpanRef {
            label: &self.buffers.labels[label].name,
            text: &text[offsets.bytes()],
            start: offsets.start.into(),
            end: offsets.end.into(),
            byte_start: offsets.byte_start.into(),
            byte_end: offsets.byte_end.into(),
            confidence,
        })
    }

    /// In the order of their labels' names.
    pub fn fields(self) -> impl ExactSizeIterator<Item = Field<'a>> + Clone {
        self.field_records().iter().map(move |field| self.resolve(field))
    }

    pub fn field(self, label: &str) -> Option<Field<'a>> {
        let mut fields = self.field_records().iter();
        fields.find(|field| self.buffers.labels[field.label].name == label).map(|field| self.resolve(field))
    }

    pub fn query(self) -> &'a str {
        &self.buffers.values[self.record.query.clone()]
    }

    pub fn confidence(self) -> f32 {
        self.record.confidence
    }

    /// Exactly the INSEE code that a cell stated. It may be a former commune's, an arrondissement's, or nobody's.
    pub(crate) fn stated_citycode(self) -> Option<Citycode> {
        self.record.stated_citycode
    }

    /// The commune's INSEE code, if the town and postcode settle it or a cell states it.
    pub fn citycode(self) -> Option<&'a Citycode> {
        self.record.citycode.as_ref()
    }

    pub fn country(self) -> Option<Country> {
        self.record.origin.country()
    }

    /// Whether it is outside France, even if its country is unknown.
    pub fn is_abroad(self) -> bool {
        self.record.origin.is_abroad()
    }

    /// Copies it out of its batch.
    pub fn to_address(self) -> Address {
        let token = |TokenRef { tag, start, end }| Token { tag: tag.to_owned(), start, end };
        let span = |SpanRef { label, text, start, end, byte_start, byte_end, confidence }| Span {
            label: label.to_owned(),
            text: text.to_owned(),
            start,
            end,
            byte_start,
            byte_end,
            confidence,
        };
        Address {
            tokens: self.tokens().map(token).collect(),
            spans: self.spans().map(span).collect(),
            fields: self.fields().map(|field| (field.label.to_owned(), field.text.to_owned())).collect(),
            normalized: self
                .fields()
                .map(|field| (field.label.to_owned(), field.normalized.to_owned()))
                .collect(),
            query: self.query().to_owned(),
            confidence: self.confidence(),
            citycode: self.record.citycode,
            country: self.country(),
            abroad: self.is_abroad(),
        }
    }

    pub(super) fn span_records(self) -> &'a [SpanRecord] {
        &self.buffers.spans[self.record.spans.clone()]
    }

    pub(super) fn field_records(self) -> &'a [FieldRecord] {
        &self.buffers.fields[self.record.fields.clone()]
    }

    fn resolve(self, field: &FieldRecord) -> Field<'a> {
        let ResultBuffers { labels, values, .. } = self.buffers;
        Field {
            label: &labels[field.label].name,
            text: &values[field.text.clone()],
            normalized: &values[field.normalized.clone()],
        }
    }
}
