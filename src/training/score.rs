//! Measures parses against labelled rows. Values are compared without case, accents or punctuation.

use std::collections::{BTreeMap, BTreeSet};

use super::labelled::{LabelledRow, OTHER_COUNTRY};
use crate::country::label::{CORE, SECONDARY};
use crate::parser::{Address, Backend, BackendError, Input, Parse, ParseError, Parses, map_in_order};
use crate::tagging::plain_words;

/// The confidence from which a row needs no review.
pub const CONFIDENT: f32 = 0.9;

#[derive(Debug, Default)]
pub struct Score {
    pub rows: usize,
    /// Rows with every field right, leaving aside those of the secondary labels.
    pub full: usize,
    /// Rows with the number and its suffix, the street, the postcode and the town right.
    pub core: usize,
    /// Rows with a confidence of `CONFIDENT` or more, and those of them whose full parse is right.
    pub confident: usize,
    pub confident_and_right: usize,
    /// Rows that name their country, and those of them for which it was found.
    pub with_country: usize,
    pub country_right: usize,
    pub labels: BTreeMap<String, LabelScore>,
    /// Counts spans, in the rows that have `extras`.
    pub secondary_labels: BTreeMap<String, LabelScore>,
}

/// Precision is `right / found`, and recall is `right / expected`.
#[derive(Debug, Default, PartialEq)]
pub struct LabelScore {
    pub expected: usize,
    pub found: usize,
    pub right: usize,
}

impl Score {
    /// Counts one row, and returns the labels that make its full parse wrong.
    pub fn add(&mut self, row: &LabelledRow, address: &Address) -> Vec<String> {
        let values =
            |labels: &[&str]| [&row.fields, &address.fields].map(|fields| comparable(fields, labels));
        let mut wrong = Vec::new();
        let labels: BTreeSet<_> = row.fields.keys().chain(address.fields.keys()).collect();
        for label in labels.into_iter().filter(|label| !SECONDARY.contains(&label.as_str())) {
            let [expected, found] = values(&[label]);
            let score = self.labels.entry(label.clone()).or_default();
            score.expected += usize::from(!expected.is_empty());
            score.found += usize::from(!found.is_empty());
            score.right += usize::from(!found.is_empty() && found == expected);
            if found != expected {
                wrong.push(label.clone());
            }
        }
        self.rows += 1;
        self.full += usize::from(wrong.is_empty());
        self.core += usize::from(CORE.into_iter().map(values).all(|[expected, found]| expected == found));
        self.confident += usize::from(address.confidence >= CONFIDENT);
        self.confident_and_right += usize::from(address.confidence >= CONFIDENT && wrong.is_empty());
        if !row.country.is_empty() {
            self.with_country += 1;
            self.country_right += usize::from(is_country_right(row, address));
        }
        if row.extras.is_some() {
            self.add_secondary_spans(row, address);
        }
        wrong
    }

    fn add_secondary_spans(&mut self, row: &LabelledRow, address: &Address) {
        let mut unmatched = Vec::new();
        for (label, span) in row.extra_spans().filter(|(label, _)| SECONDARY.contains(label)) {
            self.secondary_labels.entry(label.to_owned()).or_default().expected += 1;
            unmatched.push((
                label,
                squeezed(&row.text.chars().take(span.end).skip(span.start).collect::<String>()),
            ));
        }
        for span in address.spans.iter().filter(|span| SECONDARY.contains(&span.label.as_str())) {
            let score = self.secondary_labels.entry(span.label.clone()).or_default();
            score.found += 1;
            let found = (span.label.as_str(), squeezed(&span.text));
            if let Some(index) = unmatched.iter().position(|expected| *expected == found) {
                unmatched.swap_remove(index);
                score.right += 1;
            }
        }
    }

    /// Over the spans of all the secondary labels, from 0 to 1. `None` if there are none.
    pub fn secondary_f1(&self) -> Option<f64> {
        let right: usize = self.secondary_labels.values().map(|score| score.right).sum();
        let spans: usize = self.secondary_labels.values().map(|score| score.expected + score.found).sum();
        (spans > 0).then(|| 2.0 * right as f64 / spans as f64)
    }
}

/// A row that names no country cannot have a wrong one.
pub fn is_country_right(row: &LabelledRow, address: &Address) -> bool {
    match row.country.as_str() {
        "" => true,
        OTHER_COUNTRY => address.abroad && address.country.is_none(),
        code => address.country.is_some_and(|country| country.code().eq_ignore_ascii_case(code)),
    }
}

/// The address of each row, in order. The backend is not told the rows' countries.
pub fn parse_rows(
    backend: &dyn Backend,
    rows: &[LabelledRow],
    threads: usize,
) -> Result<Vec<Result<Address, ParseError>>, BackendError> {
    let parse = |rows: &[LabelledRow]| {
        let inputs: Vec<_> = rows.iter().map(|row| Input::from(&row.text)).collect();
        let mut parses = Parses::default();
        backend.parse_many(&inputs, &mut parses)?;
        Ok(parses.iter().map(|parse| parse.map(Parse::to_address).map_err(Clone::clone)).collect())
    };
    let mut addresses = Vec::new();
    map_in_order(
        threads,
        rows.chunks(backend.batch_texts()).map(Ok::<_, BackendError>),
        parse,
        |chunk: Vec<_>| {
            addresses.extend(chunk);
            Ok(())
        },
    )?;
    Ok(addresses)
}

fn comparable(fields: &BTreeMap<String, String>, labels: &[&str]) -> String {
    labels.iter().filter_map(|&label| fields.get(label)).map(|value| squeezed(value)).collect()
}

fn squeezed(text: &str) -> String {
    plain_words(text).replace(' ', "")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::country::label::{BATIMENT, BP, DESTINATAIRE, NOM_COMMUNE, NUMERO, REP};
    use crate::parser::Span;

    fn fields(pairs: &[(&str, &str)]) -> BTreeMap<String, String> {
        pairs.iter().map(|&(label, value)| (label.into(), value.into())).collect()
    }

    fn row(pairs: &[(&str, &str)]) -> LabelledRow {
        LabelledRow { fields: fields(pairs), ..LabelledRow::default() }
    }

    fn address(pairs: &[(&str, &str)], confidence: f32) -> Address {
        Address { fields: fields(pairs), confidence, ..Address::default() }
    }

    #[test]
    fn case_accents_punctuation_and_secondary_labels_do_not_count() {
        let found = address(&[(NOM_COMMUNE, "SAINT LO."), (DESTINATAIRE, "Mairie")], 1.0);
        assert!(Score::default().add(&row(&[(NOM_COMMUNE, "Saint-Lô")]), &found).is_empty());
    }

    #[test]
    fn the_core_parse_forgives_a_box_and_a_glued_suffix_but_not_a_town() {
        let right = [(NUMERO, "12"), (REP, "B"), (BP, "BP 4"), (NOM_COMMUNE, "Caen")];
        let expected = row(&right);
        let mut score = Score::default();
        assert_eq!(
            score.add(&expected, &address(&[(NUMERO, "12B"), (NOM_COMMUNE, "Caen")], 0.95)),
            [BP, NUMERO, REP]
        );
        score.add(&expected, &address(&right[..3], 0.5));
        score.add(&expected, &address(&right, 0.9));
        assert_eq!((score.confident, score.confident_and_right), (2, 1));
        assert_eq!((score.rows, score.full, score.core), (3, 1, 2));
        assert_eq!(score.labels[NUMERO], LabelScore { expected: 3, found: 3, right: 2 });
        assert_eq!(score.labels[NOM_COMMUNE], LabelScore { expected: 3, found: 2, right: 2 });
    }

    #[test]
    fn secondary_spans_are_scored_only_where_a_row_marks_them() {
        let span = |label: &str, text: &str| Span {
            label: label.into(),
            text: text.into(),
            start: 0,
            end: 0,
            byte_start: 0,
            byte_end: 0,
            confidence: 1.0,
        };
        let found =
            Address { spans: vec![span(BATIMENT, "Bât A"), span(BATIMENT, "Zoé")], ..Address::default() };
        let mut expected = LabelledRow { text: "Zoé, Bât A".into(), ..LabelledRow::default() };
        let mut score = Score::default();
        score.add(&expected, &found);
        assert_eq!(score.secondary_f1(), None);
        expected.extras = Some(vec![(DESTINATAIRE.into(), 0, 3), (BATIMENT.into(), 5, 10)]);
        score.add(&expected, &found);
        assert_eq!(score.secondary_f1(), Some(0.5));
    }

    #[test]
    fn a_country_is_scored_only_where_a_row_names_it() {
        let found = Address { country: crate::Country::from_code("BE"), abroad: true, ..Address::default() };
        let mut score = Score::default();
        for country in ["", "BE", "FR", OTHER_COUNTRY] {
            score.add(&LabelledRow { country: country.into(), ..LabelledRow::default() }, &found);
        }
        assert_eq!((score.with_country, score.country_right), (3, 1));
    }
}
