//! Measures parses against labelled rows. Values are compared without case, accents or punctuation.

use std::collections::{BTreeMap, BTreeSet};

use crate::country::label::{CODE_POSTAL, NOM_COMMUNE, NOM_VOIE, NUMERO, REP};
use crate::tagging::plain_words;

/// From label to value.
pub type Fields = BTreeMap<String, String>;

/// The confidence from which a row needs no review.
pub const CONFIDENT: f32 = 0.9;

#[derive(Debug, Default)]
pub struct Score {
    pub rows: usize,
    /// Rows with every field right.
    pub full: usize,
    /// Rows with the number and its suffix, the street, the postcode and the town right.
    pub core: usize,
    /// Rows with a confidence of `CONFIDENT` or more, and those of them with every field right.
    pub confident: usize,
    pub confident_and_right: usize,
    pub labels: BTreeMap<String, LabelScore>,
}

/// Precision is `right / found`, and recall is `right / expected`.
#[derive(Debug, Default, PartialEq)]
pub struct LabelScore {
    pub expected: usize,
    pub found: usize,
    pub right: usize,
}

impl Score {
    /// Counts one row, and returns the labels that are wrong in it.
    pub fn add(&mut self, expected: &Fields, found: &Fields, confidence: f32) -> Vec<String> {
        let mut wrong = Vec::new();
        for label in expected.keys().chain(found.keys()).collect::<BTreeSet<_>>() {
            let [expected, found] = [expected, found].map(|fields| comparable(fields, &[label]));
            let score = self.labels.entry(label.clone()).or_default();
            score.expected += usize::from(!expected.is_empty());
            score.found += usize::from(!found.is_empty());
            score.right += usize::from(!found.is_empty() && found == expected);
            if found != expected {
                wrong.push(label.clone());
            }
        }
        let core: [&[&str]; 4] = [&[NUMERO, REP], &[NOM_VOIE], &[CODE_POSTAL], &[NOM_COMMUNE]];
        self.rows += 1;
        self.full += usize::from(wrong.is_empty());
        self.confident += usize::from(confidence >= CONFIDENT);
        self.confident_and_right += usize::from(confidence >= CONFIDENT && wrong.is_empty());
        self.core +=
            usize::from(core.iter().all(|labels| comparable(expected, labels) == comparable(found, labels)));
        wrong
    }
}

/// Of `rows`, the share with a confidence of `CONFIDENT` or more, and the share of those that are right.
pub fn confidence_summary(rows: usize, confident: usize, confident_and_right: usize) -> String {
    let (kept, right) = (percent(confident as f64, rows), percent(confident_and_right as f64, confident));
    format!("confidence {CONFIDENT}+ {kept:>9} of rows, {right} of them right")
}

pub fn percent(part: f64, whole: usize) -> String {
    if whole == 0 { "-".to_owned() } else { format!("{:.2}%", 100.0 * part / whole as f64) }
}

fn comparable(fields: &Fields, labels: &[&str]) -> String {
    labels
        .iter()
        .filter_map(|&label| fields.get(label))
        .map(|value| plain_words(value).replace(' ', ""))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fields(pairs: &[(&str, &str)]) -> Fields {
        pairs.iter().map(|&(label, value)| (label.into(), value.into())).collect()
    }

    #[test]
    fn case_accents_and_punctuation_do_not_count() {
        let wrong = Score::default().add(
            &fields(&[(NOM_COMMUNE, "Saint-Lô")]),
            &fields(&[(NOM_COMMUNE, "SAINT LO.")]),
            1.0,
        );
        assert!(wrong.is_empty());
    }

    #[test]
    fn the_core_parse_forgives_a_box_and_a_glued_suffix_but_not_a_town() {
        let expected = fields(&[(NUMERO, "12"), (REP, "B"), ("bp", "BP 4"), (NOM_COMMUNE, "Caen")]);
        let mut score = Score::default();
        assert_eq!(
            score.add(&expected, &fields(&[(NUMERO, "12B"), (NOM_COMMUNE, "Caen")]), 0.95),
            ["bp", NUMERO, REP]
        );
        score.add(&expected, &fields(&[(NUMERO, "12"), (REP, "B"), ("bp", "BP 4")]), 0.5);
        score.add(&expected, &expected, 0.9);
        assert_eq!((score.confident, score.confident_and_right), (2, 1));
        assert_eq!((score.rows, score.full, score.core), (3, 1, 2));
        assert_eq!(score.labels[NUMERO], LabelScore { expected: 3, found: 3, right: 2 });
        assert_eq!(score.labels[NOM_COMMUNE], LabelScore { expected: 3, found: 2, right: 2 });
    }
}
