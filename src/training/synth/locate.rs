//! Finds where a given row's labelled values stand in its text.

use std::cmp::Reverse;
use std::ops::Range;

use crate::country::label::SECONDARY;
use crate::tagging::MAX_CHARACTERS;
use crate::training::labelled::LabelledRow;

/// Why a labelled row cannot be trained on. Most variants hold the label at fault.
#[derive(Debug, thiserror::Error)]
pub enum LabelFault {
    #[error("it is longer than the limit of {MAX_CHARACTERS} characters")]
    TooLong,
    #[error("it has a field with no label")]
    NoLabel,
    #[error("its country {0:?} is not one that facteur parses")]
    UnknownCountry(String),
    #[error("its extra {0} lies outside the text or overlaps another")]
    WrongExtra(String),
    #[error("the span of its {0} holds another text, cuts a word or overlaps another")]
    WrongSpan(String),
    #[error("its {0} is not in the text as whole words, written alike and outside the other fields")]
    NotInText(String),
    #[error("its {0} stands twice in the text; say where in \"spans\"")]
    TwiceInText(String),
}

/// The label of each character of `text`. A field with no span must stand just once in what the other fields leave.
pub fn labels_of_characters<'a>(
    row: &'a LabelledRow,
    text: &[char],
) -> Result<Vec<Option<&'a str>>, LabelFault> {
    if text.len() > MAX_CHARACTERS {
        return Err(LabelFault::TooLong);
    }
    if row.fields.keys().any(|label| label.trim().is_empty()) {
        return Err(LabelFault::NoLabel);
    }
    let mut labels = vec![None; text.len()];
    for (label, span) in row.extra_spans() {
        let place = labels.get_mut(span).filter(|place| place.iter().all(Option::is_none));
        place.ok_or_else(|| LabelFault::WrongExtra(label.into()))?.fill(Some(label));
    }
    for (label, value) in values_to_find(row) {
        let span = row.spans.get(label);
        let is_free = |place: &Range<usize>| labels[place.clone()].iter().all(Option::is_none);
        match &places_of(value, text, span).filter(is_free).collect::<Vec<_>>()[..] {
            [place] => labels[trimmed(place, text)].fill(Some(label)),
            [] if span.is_some() => return Err(LabelFault::WrongSpan(label.into())),
            [] => return Err(LabelFault::NotInText(label.into())),
            _ => return Err(LabelFault::TwiceInText(label.into())),
        }
    }
    Ok(labels)
}

/// Labels and their values: first those with a span, then the longest, which may hold a shorter one's words.
fn values_to_find(row: &LabelledRow) -> Vec<(&str, &str)> {
    let mut fields: Vec<(&str, &str)> = Vec::new();
    for (label, value) in &row.fields {
        if !SECONDARY.contains(&label.as_str()) || (row.extras.is_none() && row.text.contains(value)) {
            fields.push((label, value));
        } else if row.extras.is_none() {
            // `facteur parse` joins the repeats of a secondary label.
            fields.extend(value.split(", ").map(|part| (label.as_str(), part)));
        }
    }
    fields.retain(|(_, value)| !value.trim().is_empty());
    fields.sort_by_key(|&(label, value)| (!row.spans.contains_key(label), Reverse(value.len())));
    fields
}

/// `place` without the spaces at its ends.
fn trimmed(place: &Range<usize>, text: &[char]) -> Range<usize> {
    let mut solid = place.clone().filter(|&at| !text[at].is_whitespace());
    let first = solid.next().unwrap_or(place.start);
    first..solid.next_back().unwrap_or(first) + 1
}

/// Where `value` stands as whole words. Only at `span`, if there is one.
fn places_of(value: &str, text: &[char], span: Option<&[usize; 2]>) -> impl Iterator<Item = Range<usize>> {
    let value: Vec<char> = value.chars().collect();
    let cuts_a_word = |at: usize| match (at.checked_sub(1).map(|before| text[before]), text.get(at)) {
        (Some(a), Some(b)) => {
            let is_lost_line_break = a.is_lowercase() && b.is_uppercase();
            (a.is_alphabetic() && b.is_alphabetic() && !is_lost_line_break)
                || (a.is_numeric() && b.is_numeric())
        }
        _ => false,
    };
    let length = value.len();
    (0..text.len()).map(move |start| start..start + length).filter(move |place| {
        text.get(place.clone()) == Some(&value)
            && span.is_none_or(|span| *span == [place.start, place.end])
            && !(cuts_a_word(place.start) || cuts_a_word(place.end))
    })
}
