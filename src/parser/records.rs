//! How results are stored: as offsets into a few flat buffers, which are reused for each batch.

use std::ops::Range;
use std::sync::Arc;

use super::outputs::Origin;
use crate::country::france::Citycode;
use crate::tagging::{Offsets, Word};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct ResultBuffers {
    pub labels: Arc<Vec<LabelNames>>,
    /// The texts, end to end.
    pub texts: String,
    /// Fields, normal forms and queries, end to end.
    pub values: String,
    pub words: Vec<Word>,
    pub spans: Vec<SpanRecord>,
    pub fields: Vec<FieldRecord>,
}

/// The ways in which a label is written out, made once.
#[derive(Debug, Clone, PartialEq)]
pub struct LabelNames {
    pub name: String,
    pub begin_tag: String,
    pub inside_tag: String,
    pub json: String,
}

/// One address. Each range is into the buffer that has its name.
#[derive(Debug, Clone, PartialEq)]
pub struct AddressRecord {
    pub text: Range<usize>,
    pub words: Range<usize>,
    pub spans: Range<usize>,
    /// In the order of their labels' names.
    pub fields: Range<usize>,
    /// It holds the fields' values and the query.
    pub values: Range<usize>,
    /// Into `values`.
    pub query: Range<usize>,
    pub confidence: f32,
    pub citycode: Option<Citycode>,
    pub stated_citycode: Option<Citycode>,
    pub origin: Origin,
}

#[derive(Debug, Clone, PartialEq)]
pub struct SpanRecord {
    pub label: usize,
    pub offsets: Offsets,
    pub confidence: f32,
}

/// Its ranges are into `values`.
#[derive(Debug, Clone, PartialEq)]
pub struct FieldRecord {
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

impl ResultBuffers {
    /// Keeps the labels, and the memory.
    pub fn clear(&mut self) {
        self.texts.clear();
        self.values.clear();
        self.words.clear();
        self.spans.clear();
        self.fields.clear();
    }

    /// Adds the label if it is new.
    pub fn label_index(&mut self, name: &str) -> usize {
        self.labels.iter().position(|label| label.name == name).unwrap_or_else(|| {
            Arc::make_mut(&mut self.labels).push(LabelNames::new(name));
            self.labels.len() - 1
        })
    }
}

/// Returns where `text` then lies.
#[inline]
pub fn append(buffer: &mut String, text: &str) -> Range<usize> {
    buffer.push_str(text);
    buffer.len() - text.len()..buffer.len()
}
