//! From a text's spans to its fields, their normal forms, its query and its citycode.

use std::ops::Range;

use super::loaded::LoadedModel;
use super::outputs::Origin;
use super::records::{AddressRecord, FieldRecord, ResultBuffers, SpanRecord, append};
use crate::country::france::{Citycode, settle_citycode};
use crate::country::gazetteer::Gazetteer;
use crate::country::label::{ARRONDISSEMENT, CEDEX, CODE_POSTAL, NOM_COMMUNE, NOM_VOIE, NUMERO, REP};
use crate::country::{Country, MainFields, write_plain_form};
use crate::tagging::{SplitText, TagSet, Tagged};

/// Where a text and its words lie in the results' buffers, and the INSEE code that came with it.
pub struct SourceText {
    pub text: Range<usize>,
    pub words: Range<usize>,
    pub stated_citycode: Option<Citycode>,
}

impl SourceText {
    pub fn text<'a>(&self, buffers: &'a ResultBuffers) -> SplitText<'a> {
        SplitText { text: &buffers.texts[self.text.clone()], words: &buffers.words[self.words.clone()] }
    }
}

/// Its buffers are reused for each text.
#[derive(Default)]
pub struct FieldWriter {
    /// The spans in the order of their labels' names.
    sorted: Vec<Tagged>,
    plain: String,
    scratch: String,
}

impl FieldWriter {
    /// Appends to `buffers` all that the returned record points to. `probability` is that of exactly these spans.
    pub fn write(
        &mut self,
        model: &LoadedModel,
        source: &SourceText,
        origin: Origin,
        spans: &[Tagged],
        mut probability: f32,
        buffers: &mut ResultBuffers,
    ) -> AddressRecord {
        let ResultBuffers { texts, words, values, spans: span_records, fields, .. } = buffers;
        let text = SplitText { text: &texts[source.text.clone()], words: &words[source.words.clone()] };
        let tags = &model.outputs.tags;
        let labels = &tags.labels;
        let country = origin.read_as();

        let first_span = span_records.len();
        span_records.extend(spans.iter().map(|Tagged { stretch, confidence }| SpanRecord {
            label: stretch.label,
            offsets: text.offsets(&stretch.words),
            confidence: model.calibration.apply(*confidence),
        }));

        let Self { sorted, plain, scratch } = self;
        sorted.clear();
        sorted.extend_from_slice(spans);
        sorted.sort_by_key(|span| model.label_ranks[span.stretch.label]);
        let number_of = |street| number_of_street(text, spans, street, tags, country);
        let street = main_of_several_streets(spans, tags, |street| number_of(street).is_some());
        let street_number = street.and_then(number_of);
        let street_place = street.and_then(|street| place_of_street(spans, street, tags));
        let first_field = fields.len();
        let first_value = values.len();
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
                NOM_VOIE => street.map(|street| &spans[street..=street]),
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

        let main = MainFields::new(fields[first_field..].iter().map(|field| {
            [&labels[field.label].name, &values[field.text.clone()], &values[field.normalized.clone()]]
        }));
        scratch.clear();
        if let Some(country) = country.filter(|country| model.query_countries.contains(country)) {
            country.rules().write_query(&main, scratch);
        }
        let citycode =
            if origin.is_abroad() { None } else { citycode(&model.gazetteer, &main, source.stated_citycode) };
        let query = append(values, scratch);
        AddressRecord {
            text: source.text.clone(),
            words: source.words.clone(),
            spans: first_span..span_records.len(),
            fields: first_field..fields.len(),
            values: first_value..values.len(),
            query,
            confidence: model.calibration.apply(probability),
            citycode,
            stated_citycode: source.stated_citycode,
            origin,
        }
    }
}

pub fn citycode(gazetteer: &Gazetteer, fields: &MainFields, stated: Option<Citycode>) -> Option<Citycode> {
    let MainFields { town, postcode, arrondissement, .. } = *fields;
    let settled = settle_citycode(gazetteer, town, postcode, arrondissement);
    // A town and its postcode give the present commune, where a stated code may be a former one's.
    if town.is_some() && postcode.is_some() { settled.or(stated) } else { stated.or(settled) }
}

/// The first, if several tie.
fn likeliest<'a>(spans: impl Iterator<Item = &'a Tagged>) -> Option<&'a Tagged> {
    spans.reduce(|best, next| if next.confidence > best.confidence { next } else { best })
}

/// In a text with several streets: the index of the likeliest that has a number, or else of the likeliest. Choosing
/// each field on its own would make up an address, from one's number and another's street.
fn main_of_several_streets(
    spans: &[Tagged],
    tags: &TagSet,
    has_number: impl Fn(usize) -> bool,
) -> Option<usize> {
    let streets = (0..spans.len()).filter(|&index| label_of(&spans[index], tags) == NOM_VOIE);
    if streets.clone().count() < 2 {
        return None;
    }
    let numbered = streets.clone().filter(|&street| has_number(street));
    let span_at = |index: usize| &spans[index];
    let street = likeliest(numbered.map(span_at)).or_else(|| likeliest(streets.map(span_at)))?;
    spans.iter().position(|span| span.stretch == street.stretch)
}

/// The number and suffix beside the street at index `street`. In `avenue Foch 12 / rue Haute`, the second has none.
fn number_of_street<'a>(
    text: SplitText,
    spans: &'a [Tagged],
    street: usize,
    tags: &TagSet,
    country: Option<Country>,
) -> Option<&'a [Tagged]> {
    let is_number = |span: &Tagged| label_of(span, tags) == NUMERO;
    let is_other = |span: &Tagged| !matches!(label_of(span, tags), NUMERO | REP);
    let words = &spans[street].stretch.words;
    let (beside, mut between) = if country?.rules().number_before_street {
        let before = spans[..street].rsplit(is_other).next()?;
        (before, before.last()?.stretch.words.end..words.start)
    } else {
        let after = spans[street + 1..].split(is_other).next()?;
        (after, words.end..after.first()?.stretch.words.start)
    };
    let is_apart = between.any(|word| matches!(text.word(word), "/" | "angle" | "ANGLE" | "et" | "ET"));
    (beside.iter().any(is_number) && !is_apart).then_some(beside)
}

/// Whether a postcode or a town stands between two streets, given the spans' labels in order. A corner has none there.
pub fn has_several_addresses<'a>(labels: impl Iterator<Item = &'a str>) -> bool {
    let from_first_street = labels.skip_while(|&label| label != NOM_VOIE);
    from_first_street.skip_while(|label| !is_place(label)).any(|label| label == NOM_VOIE)
}

fn is_place(label: &str) -> bool {
    matches!(label, CODE_POSTAL | NOM_COMMUNE)
}

/// In a text of several addresses that each end with their place: the spans from the street at index `street` up to
/// the next.
fn place_of_street<'a>(spans: &'a [Tagged], street: usize, tags: &TagSet) -> Option<&'a [Tagged]> {
    let is_street = |span: &Tagged| label_of(span, tags) == NOM_VOIE;
    let has_place = |spans: &[Tagged]| spans.iter().any(|span| is_place(label_of(span, tags)));
    let own = spans[street + 1..].split(is_street).next()?;
    let is_its_own = has_several_addresses(spans.iter().map(|span| label_of(span, tags)))
        && has_place(own)
        && spans.rsplit(is_street).next().is_some_and(has_place);
    is_its_own.then_some(own)
}

fn label_of<'a>(span: &Tagged, tags: &'a TagSet) -> &'a str {
    &tags.labels[span.stretch.label].name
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
