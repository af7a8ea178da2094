//! From a text's spans to its fields, their normal forms, its query and its citycode.

use std::ops::Range;

use super::outputs::Origin;
use super::parses::{FieldRecord, Parses, Record, SpanRecord, append};
use super::{Parser, pass::Pending};
use crate::country::france::settle_citycode;
use crate::country::label::{ARRONDISSEMENT, CODE_POSTAL, NOM_COMMUNE, NUMERO, REP};
use crate::country::{Country, write_plain_form};
use crate::tagging::{Tagged, Text};

/// Its buffers serve for one text after another.
#[derive(Default)]
pub struct FieldWriter {
    /// The spans in the order of their labels' names.
    sorted: Vec<Tagged>,
    plain: String,
    scratch: String,
}

impl FieldWriter {
    /// Appends to `parses` all that the returned record points to. `probability` is that of exactly these spans.
    pub fn write(
        &mut self,
        parser: &Parser,
        pending: &Pending,
        origin: Origin,
        spans: &[Tagged],
        mut probability: f32,
        parses: &mut Parses,
    ) -> Record {
        let Parses { texts, words, values, spans: span_records, fields, .. } = parses;
        let text = Text { text: &texts[pending.text.clone()], words: &words[pending.words.clone()] };
        let labels = &parser.outputs.tags.labels;
        let country = origin.read_as();

        let first_span = span_records.len();
        span_records.extend(spans.iter().map(|Tagged { stretch, confidence }| SpanRecord {
            label: stretch.label,
            extent: text.extent(&stretch.words),
            confidence: parser.calibration.apply(*confidence),
        }));

        let Self { sorted, plain, scratch } = self;
        sorted.clear();
        sorted.extend_from_slice(spans);
        sorted.sort_by_key(|span| parser.label_ranks[span.stretch.label]);
        let first_field = fields.len();
        for same_label in sorted.chunk_by(|a, b| a.stretch.label == b.stretch.label) {
            let label = same_label[0].stretch.label;
            let mut write_normal_form = |text: &str, output: &mut String| match country {
                Some(country) => country.rules().write_normal_form(&labels[label].name, text, plain, output),
                None => write_plain_form(text, output),
            };
            let written = |span: &Tagged| text.slice(&span.stretch.words);
            if labels[label].is_secondary {
                let text = join(same_label, values, |span, values| values.push_str(written(span)));
                let normalized =
                    join(same_label, values, |span, values| write_normal_form(written(span), values));
                fields.push(FieldRecord { label, text, normalized });
                continue;
            }
            let chosen = same_label.iter().fold(&same_label[0], |best, next| {
                if next.confidence > best.confidence { next } else { best }
            });
            let text = append(values, written(chosen));
            write_normal_form(written(chosen), values);
            let normalized = text.end..values.len();
            if same_label.len() > 1 {
                // Of a label's differing values only one can be right, however sure the model is of each.
                let rivals = same_label.iter().filter(|span| {
                    scratch.clear();
                    write_normal_form(written(span), scratch);
                    *scratch != values[normalized.clone()]
                });
                let rivalry: f32 = rivals.map(|span| span.confidence).sum();
                probability *= chosen.confidence / (chosen.confidence + rivalry).max(f32::MIN_POSITIVE);
            }
            fields.push(FieldRecord { label, text, normalized });
        }

        let field = |name: &str| fields[first_field..].iter().find(|field| labels[field.label].name == name);
        let normalized = |name: &str| field(name).map(|field| &values[field.normalized.clone()]);
        // The query has a range's first number, and the suffix of `63-65ter` is the last one's.
        let is_range = || field(NUMERO).is_some_and(|field| has_two_numbers(&values[field.text.clone()]));
        let for_query = |name: &str| normalized(name).filter(|_| name != REP || !is_range());
        scratch.clear();
        if let Some(country) = country.filter(|country| parser.query_countries.contains(country)) {
            country.rules().write_query(for_query, scratch);
        }
        let citycode = (country == Some(Country::FRANCE)).then(|| {
            settle_citycode(
                &parser.gazetteer,
                normalized(NOM_COMMUNE),
                normalized(CODE_POSTAL),
                normalized(ARRONDISSEMENT),
            )
        });
        Record {
            text: pending.text.clone(),
            words: pending.words.clone(),
            spans: first_span..span_records.len(),
            fields: first_field..fields.len(),
            query: append(values, scratch),
            confidence: parser.calibration.apply(probability),
            citycode: citycode.flatten(),
            origin,
        }
    }
}

/// Has `write` append each span's value, with commas between them, and returns where they lie.
fn join(spans: &[Tagged], values: &mut String, mut write: impl FnMut(&Tagged, &mut String)) -> Range<usize> {
    let start = values.len();
    for (index, span) in spans.iter().enumerate() {
        values.push_str(if index > 0 { ", " } else { "" });
        write(span, values);
    }
    start..values.len()
}

fn has_two_numbers(text: &str) -> bool {
    text.split(|c: char| !c.is_ascii_digit()).filter(|number| !number.is_empty()).count() > 1
}
