//! Labelled rows that are given rather than generated: hard cases, or a user's own conventions.

use std::ops::Range;

use super::draft::Draft;
use super::odds;
use super::writer::Writer;
use crate::country::label::{ARRONDISSEMENT, NOM_COMMUNE};
use crate::tagging::{MAX_CHARACTERS, plain_words};
use crate::training::labelled::LabelledRow;

/// A row cut into its labelled and unlabelled pieces.
pub struct GivenRow {
    pieces: Vec<(Option<String>, String)>,
    /// An arrondissement, or a second mention, would not fit another town.
    needs_its_town: bool,
}

impl GivenRow {
    /// A field with no span must stand just once in what the other fields leave of the text.
    pub fn new(row: &LabelledRow) -> Result<Self, String> {
        let text: Vec<char> = row.text.chars().collect();
        if text.len() > MAX_CHARACTERS {
            return Err(format!("it is longer than the limit of {MAX_CHARACTERS} characters"));
        }
        if row.fields.keys().any(|label| label.trim().is_empty()) {
            return Err("it has a field with no label".to_owned());
        }
        let mut fields: Vec<_> = row.fields.iter().filter(|(_, value)| !value.trim().is_empty()).collect();
        fields.sort_by_key(|&(label, value)| (!row.spans.contains_key(label), usize::MAX - value.len()));
        let mut label_at = vec![None; text.len()];
        for (label, value) in fields {
            let mut places = places_of(value, &text, row.spans.get(label))
                .filter(|place| label_at[place.clone()].iter().all(Option::is_none));
            match (places.next(), places.next()) {
                (Some(place), None) => {
                    let is_solid = |at: &usize| !text[*at].is_whitespace();
                    let (first, last) = (place.clone().find(is_solid), place.rev().find(is_solid));
                    label_at[first.unwrap_or_default()..=last.unwrap_or_default()].fill(Some(label));
                }
                (Some(_), _) => {
                    return Err(format!("its {label} stands twice in the text; say where in \"spans\""));
                }
                (None, _) if row.spans.contains_key(label) => {
                    return Err(format!(
                        "the span of its {label} holds another text, cuts a word or overlaps another"
                    ));
                }
                (None, _) => {
                    return Err(format!(
                        "its {label} is not in the text as whole words, written alike and outside the other fields"
                    ));
                }
            }
        }
        let characters: Vec<_> = label_at.into_iter().zip(text).collect();
        let pieces = characters.chunk_by(|a, b| a.0 == b.0);
        let pieces = pieces.map(|piece| (piece[0].0.cloned(), piece.iter().map(|(_, c)| c).collect()));
        let is_repeated = |town: &String| plain_words(&row.text).matches(&plain_words(town)).count() > 1;
        let needs_its_town =
            row.fields.contains_key(ARRONDISSEMENT) || row.fields.get(NOM_COMMUNE).is_some_and(is_repeated);
        Ok(Self { pieces: pieces.collect(), needs_its_town })
    }

    /// The row, often with another town, so that its pattern is learnt and not just its words.
    pub fn example(&self, writer: &mut Writer) -> Draft {
        self.pieces.iter().fold(Draft::default(), |draft, (label, text)| {
            let piece = match label.as_deref() {
                Some(NOM_COMMUNE) if !self.needs_its_town && writer.chance(odds::OTHER_TOWN_IN_GIVEN_ROW) => {
                    let town = writer.phrase("town");
                    writer.name(NOM_COMMUNE, &town)
                }
                Some(label) => Draft::labelled(label, text),
                None => Draft::unlabelled(text),
            };
            draft.join("", piece)
        })
    }
}

fn places_of(value: &str, text: &[char], span: Option<&[usize; 2]>) -> impl Iterator<Item = Range<usize>> {
    let value: Vec<char> = value.chars().collect();
    let cuts_a_word = |at: usize| match (at.checked_sub(1).map(|before| text[before]), text.get(at)) {
        (Some(a), Some(b)) => (a.is_alphabetic() && b.is_alphabetic()) || (a.is_numeric() && b.is_numeric()),
        _ => false,
    };
    let length = value.len();
    (0..text.len()).map(move |start| start..start + length).filter(move |place| {
        text.get(place.clone()) == Some(&value)
            && span.is_none_or(|span| *span == [place.start, place.end])
            && !(cuts_a_word(place.start) || cuts_a_word(place.end))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pieces(json: &str) -> Result<Vec<String>, String> {
        let pieces = GivenRow::new(&serde_json::from_str(json).unwrap())?.pieces;
        Ok(pieces.into_iter().filter_map(|(label, text)| Some(format!("{}={text}", label?))).collect())
    }

    #[test]
    fn a_value_is_found_as_whole_words_outside_the_longer_ones() {
        let row =
            r#"{"text": "2B rue du 2 Mai, Bât 12", "fields": {"n": "2", "r": "B", "v": "rue du 2 Mai"}}"#;
        assert_eq!(pieces(row).unwrap(), ["n=2", "r=B", "v=rue du 2 Mai"]);
    }

    #[test]
    fn a_value_that_stands_twice_needs_its_span() {
        let row = r#"{"text": "2 Été 2", "fields": {"n": "2", "v": "Été"}"#;
        assert!(pieces(&format!("{row}}}")).unwrap_err().contains("twice"));
        assert_eq!(pieces(&format!(r#"{row}, "spans": {{"n": [6, 7]}}}}"#)).unwrap(), ["v=Été", "n=2"]);
        assert!(pieces(&format!(r#"{row}, "spans": {{"n": [8, 9]}}}}"#)).unwrap_err().contains("span"));
    }

    #[test]
    fn spaces_around_a_value_stay_in_the_text() {
        assert_eq!(
            pieces(r#"{"text": "rue Haute 2", "fields": {"v": "rue Haute "}}"#).unwrap(),
            ["v=rue Haute"]
        );
    }

    #[test]
    fn a_value_written_otherwise_is_refused() {
        assert!(pieces(r#"{"text": "CAEN", "fields": {"v": "Caen"}}"#).unwrap_err().contains("not in"));
    }
}
