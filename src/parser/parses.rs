//! The results of a batch, in a few flat buffers that are reused for each batch.

use std::ops::Range;
use std::sync::Arc;

use super::outputs::Origin;
use super::{Address, Input, Parse, ParseError};
use crate::country::Country;
use crate::country::france::Citycode;
use crate::tagging::{Extent, Word};

/// The results of [`Parser::parse_into`](super::Parser::parse_into), one for each text, in order.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Parses {
    pub(super) labels: Arc<Vec<LabelNames>>,
    pub(super) records: Vec<Result<Record, ParseError>>,
    /// The texts, end to end.
    pub(super) texts: String,
    /// Fields, normal forms and queries, end to end.
    pub(super) values: String,
    pub(super) words: Vec<Word>,
    pub(super) spans: Vec<SpanRecord>,
    pub(super) fields: Vec<FieldRecord>,
    pub(super) model_tokens: usize,
}

/// The ways in which a label is written out, made once.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct LabelNames {
    pub name: String,
    pub begin_tag: String,
    pub inside_tag: String,
    pub json: String,
}

/// One address. Each range is into the buffer of `Parses` that has its name.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Record {
    pub text: Range<usize>,
    pub words: Range<usize>,
    pub spans: Range<usize>,
    /// In the order of their labels' names.
    pub fields: Range<usize>,
    /// Into `values`.
    pub query: Range<usize>,
    pub confidence: f32,
    pub citycode: Option<Citycode>,
    pub stated_citycode: Option<Citycode>,
    pub origin: Origin,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) struct SpanRecord {
    pub label: usize,
    pub extent: Extent,
    pub confidence: f32,
}

/// Its ranges are into `values`.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct FieldRecord {
    pub label: usize,
    pub text: Range<usize>,
    pub normalized: Range<usize>,
}

impl LabelNames {
    pub fn new(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            begin_tag: format!("B-{name}"),
            inside_tag: format!("I-{name}"),
            json: serde_json::Value::from(name).to_string(),
        }
    }
}

impl Parses {
    pub fn len(&self) -> usize {
        self.records.len()
    }

    pub fn is_empty(&self) -> bool {
        self.records.is_empty()
    }

    /// The result for the text with this index, which must be under `len`.
    pub fn get(&self, index: usize) -> Result<Parse<'_>, &ParseError> {
        self.records[index].as_ref().map(|record| Parse { parses: self, record })
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = Result<Parse<'_>, &ParseError>> + Clone {
        (0..self.len()).map(|index| self.get(index))
    }

    /// The model's own tokens in all the texts.
    pub fn model_tokens(&self) -> usize {
        self.model_tokens
    }

    /// Empties it, and keeps its memory.
    pub fn clear(&mut self) {
        self.records.clear();
        self.texts.clear();
        self.values.clear();
        self.words.clear();
        self.spans.clear();
        self.fields.clear();
        self.model_tokens = 0;
    }

    /// Adds an address that was parsed elsewhere, without its tokens or any span that is not in `input`.
    pub fn push<'a>(&mut self, input: impl Into<Input<'a>>, address: &Address) {
        let (stated_citycode, Input { text, .. }) = input.into().split_citycode();
        let first_span = self.spans.len();
        for span in address.spans.iter().filter(|span| text.get(span.byte_start..span.byte_end).is_some()) {
            let offsets = [span.start, span.end, span.byte_start, span.byte_end].map(u16::try_from);
            if let [Ok(start), Ok(end), Ok(byte_start), Ok(byte_end)] = offsets {
                let label = self.label_index(&span.label);
                let extent = Extent { start, end, byte_start, byte_end };
                self.spans.push(SpanRecord { label, extent, confidence: span.confidence });
            }
        }
        let first_field = self.fields.len();
        for (name, text) in &address.fields {
            let field = FieldRecord {
                label: self.label_index(name),
                text: append(&mut self.values, text),
                normalized: append(&mut self.values, address.normalized.get(name).map_or("", String::as_str)),
            };
            self.fields.push(field);
        }
        let unnamed = if address.abroad { Origin::Elsewhere } else { Origin::Unknown };
        self.records.push(Ok(Record {
            text: append(&mut self.texts, text),
            words: 0..0,
            spans: first_span..self.spans.len(),
            fields: first_field..self.fields.len(),
            query: append(&mut self.values, &address.query),
            confidence: address.confidence,
            citycode: Citycode::new(&address.citycode),
            stated_citycode,
            origin: Country::from_code(&address.country).map_or(unnamed, Origin::Known),
        }));
    }

    /// Adds the error of a text that got no address.
    pub fn push_error(&mut self, error: ParseError) {
        self.records.push(Err(error));
    }

    pub(super) fn label_index(&mut self, name: &str) -> usize {
        self.labels.iter().position(|label| label.name == name).unwrap_or_else(|| {
            Arc::make_mut(&mut self.labels).push(LabelNames::new(name));
            self.labels.len() - 1
        })
    }
}

/// Returns where `text` then lies.
pub(super) fn append(buffer: &mut String, text: &str) -> Range<usize> {
    buffer.push_str(text);
    buffer.len() - text.len()..buffer.len()
}
