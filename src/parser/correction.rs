//! Changes a parse where a base of addresses knows better than the model.

use std::ops::Range;
use std::sync::Arc;

use super::fields::citycode;
use super::records::{AddressRecord, FieldRecord, ResultBuffers, SpanRecord, append};
use super::{Parse, Parses};
use crate::country::gazetteer::Gazetteer;
use crate::country::label::{NOM_COMMUNE, SECONDARY};
use crate::country::{Country, MainFields};
use crate::tagging::Offsets;

/// Says where a label's value is in the text, or that it has none.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Correction {
    pub label: &'static str,
    pub bytes: Option<Range<usize>>,
}

impl Correction {
    /// Whether the field has another value in `parse`.
    pub fn changes(&self, parse: Parse) -> bool {
        fn trimmed(text: &str) -> &str {
            text.trim_matches(|c: char| !c.is_alphanumeric())
        }
        let value = self.bytes.clone().and_then(|bytes| parse.text().get(bytes));
        value.map(trimmed) != parse.field(self.label).map(|field| trimmed(field.text))
    }
}

impl Parse<'_> {
    /// A batch of one French address: this one, with `corrections` made to its spans, and so to its tags, fields and
    /// query.
    pub(crate) fn corrected(self, corrections: &[Correction], gazetteer: &Gazetteer) -> Parses {
        let text = self.text();
        let mut buffers =
            ResultBuffers { labels: Arc::clone(&self.buffers.labels), ..ResultBuffers::default() };
        buffers.texts.push_str(text);
        buffers.words.extend_from_slice(&self.buffers.words[self.record.words.clone()]);
        buffers.spans = self.span_records().to_vec();
        for Correction { label, bytes } in corrections {
            let label = buffers.label_index(label);
            correct_spans(&mut buffers.spans, text, label, bytes.as_ref());
        }
        buffers.spans.sort_by_key(|span| span.offsets.start);

        let rules = Country::FRANCE.rules();
        let ResultBuffers { labels, spans, fields, values, .. } = &mut buffers;
        let mut in_order: Vec<_> = labels.iter().map(|label| label.name.as_str()).enumerate().collect();
        in_order.sort_by_key(|&(_, name)| name);
        for (label, name) in in_order {
            let mut parts: Vec<_> = spans
                .iter()
                .filter(|span| span.label == label)
                .map(|span| &text[span.offsets.bytes()])
                .collect();
            if let Some(correction) = corrections.iter().find(|correction| correction.label == name) {
                parts = correction.bytes.iter().map(|bytes| &text[bytes.clone()]).collect();
            } else if !SECONDARY.contains(&name) {
                let chosen =
                    parts.iter().find(|&&part| self.field(name).is_some_and(|field| field.text == part));
                parts = chosen.or(parts.first()).copied().into_iter().collect();
            }
            if parts.is_empty() {
                continue;
            }
            let written = append(values, &parts.join(", "));
            for (index, part) in parts.iter().enumerate() {
                values.push_str(if index > 0 { ", " } else { "" });
                rules.write_normal_form(name, part, &mut String::new(), values);
            }
            fields.push(FieldRecord { label, normalized: written.end..values.len(), text: written });
        }

        let record = AddressRecord {
            text: 0..text.len(),
            words: 0..buffers.words.len(),
            spans: 0..buffers.spans.len(),
            fields: 0..buffers.fields.len(),
            ..self.record.clone()
        };
        let parse = Parse { buffers: &buffers, record: &record };
        let main = MainFields::new(parse.fields().map(|field| [field.label, field.text, field.normalized]));
        let mut query = String::new();
        rules.write_query(&main, &mut query);
        let has_new_town = corrections.iter().any(|correction| correction.label == NOM_COMMUNE);
        let citycode =
            if has_new_town { citycode(gazetteer, &main, record.stated_citycode) } else { record.citycode };
        let query = append(&mut buffers.values, &query);
        Parses::of_one(AddressRecord { values: 0..query.end, query, citycode, ..record }, buffers)
    }
}

/// A corrected span takes its words from the spans that it overlaps. A label with no value loses its spans.
fn correct_spans(spans: &mut Vec<SpanRecord>, text: &str, label: usize, bytes: Option<&Range<usize>>) {
    let Some(bytes) = bytes else { return spans.retain(|span| span.label != label) };
    spans.retain_mut(|span| {
        let own = span.offsets.bytes();
        if own.end <= bytes.start || bytes.end <= own.start {
            return true;
        }
        let rest =
            if bytes.end < own.end { bytes.end..own.end } else { own.start..bytes.start.max(own.start) };
        span.offsets = offsets(text, words_within(text, rest));
        span.label != label && !span.offsets.bytes().is_empty()
    });
    spans.push(SpanRecord { label, offsets: offsets(text, bytes.clone()), confidence: 1.0 });
}

/// Without the punctuation at either end.
pub(crate) fn words_within(text: &str, bytes: Range<usize>) -> Range<usize> {
    let from_first_word = text[bytes.clone()].trim_start_matches(|c: char| !c.is_alphanumeric());
    let start = bytes.end - from_first_word.len();
    start..start + from_first_word.trim_end_matches(|c: char| !c.is_alphanumeric()).len()
}

/// Texts are short enough for 16 bits.
fn offsets(text: &str, bytes: Range<usize>) -> Offsets {
    let [start, end] = [bytes.start, bytes.end].map(|byte| text[..byte].chars().count() as u16);
    Offsets { start, end, byte_start: bytes.start as u16, byte_end: bytes.end as u16 }
}
