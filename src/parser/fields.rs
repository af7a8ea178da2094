//! From a text's spans to its fields, their normal forms, its query and its citycode.

use std::ops::Range;

use super::outputs::Origin;
use super::parses::{FieldRecord, Parses, Record, SpanRecord, append};
use super::{Parser, pass::Pending};
use crate::country::france::settle_citycode;
use crate::country::label::{ARRONDISSEMENT, CEDEX, CODE_POSTAL, NOM_COMMUNE, NOM_VOIE, NUMERO, REP};
use crate::country::{Country, write_plain_form};
use crate::tagging::{TagSet, Tagged, Text};

/// Its buffers are reused for each text.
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
        let street_number = number_of_likeliest_street(spans, &parser.outputs.tags, country);
        let street_place = place_of_likeliest_street(spans, &parser.outputs.tags);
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
            let allowed = match &*labels[label].name {
                NUMERO | REP => street_number,
                CODE_POSTAL | NOM_COMMUNE | CEDEX | ARRONDISSEMENT => street_place,
                _ => None,
            };
            let is_allowed =
                |span: &&Tagged| allowed.is_none_or(|own| own.iter().any(|own| own.stretch == span.stretch));
            let Some(chosen) = likeliest(same_label.iter().filter(is_allowed)) else { continue };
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
                let rival_confidence: f32 = rivals.map(|span| span.confidence).sum();
                probability *=
                    chosen.confidence / (chosen.confidence + rival_confidence).max(f32::MIN_POSITIVE);
            }
            fields.push(FieldRecord { label, text, normalized });
        }

        let field = |name: &str| fields[first_field..].iter().find(|field| labels[field.label].name == name);
        let normalized = |name: &str| field(name).map(|field| &values[field.normalized.clone()]);
        // The query takes the 63 of `63-65ter`, and the suffix belongs to 65.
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

/// The first, if several tie.
fn likeliest<'a>(spans: impl Iterator<Item = &'a Tagged>) -> Option<&'a Tagged> {
    spans.reduce(|best, next| if next.confidence > best.confidence { next } else { best })
}

/// In a text with several streets and several house numbers: the number and suffix beside the likeliest street.
/// Choosing each field on its own would make up an address, from one's number and another's street.
fn number_of_likeliest_street<'a>(
    spans: &'a [Tagged],
    tags: &TagSet,
    country: Option<Country>,
) -> Option<&'a [Tagged]> {
    let name = |span: &Tagged| tags.labels[span.stretch.label].name.as_str();
    let streets = || spans.iter().filter(|span| name(span) == NOM_VOIE);
    if streets().count() < 2 || spans.iter().filter(|span| name(span) == NUMERO).count() < 2 {
        return None;
    }
    let street = likeliest(streets())?;
    let at = spans.iter().position(|span| span.stretch == street.stretch)?;
    let is_other = |span: &Tagged| !matches!(name(span), NUMERO | REP);
    let beside = if country?.rules().number_before_street {
        spans[..at].rsplit(is_other).next()?
    } else {
        spans[at + 1..].split(is_other).next()?
    };
    beside.iter().any(|span| name(span) == NUMERO).then_some(beside)
}

/// In a text with several streets, each followed by its postcode or town: the spans from the likeliest street up to
/// the next.
fn place_of_likeliest_street<'a>(spans: &'a [Tagged], tags: &TagSet) -> Option<&'a [Tagged]> {
    let name = |span: &Tagged| tags.labels[span.stretch.label].name.as_str();
    let is_street = |span: &Tagged| name(span) == NOM_VOIE;
    let streets = || spans.iter().filter(|span| is_street(span));
    let after_each_street = || spans.split(is_street).skip(1);
    let has_place =
        |after: &[Tagged]| after.iter().any(|span| matches!(name(span), CODE_POSTAL | NOM_COMMUNE));
    if streets().count() < 2 || !after_each_street().all(has_place) {
        return None;
    }
    let chosen = likeliest(streets())?;
    after_each_street().nth(streets().position(|street| street.stretch == chosen.stretch)?)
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
