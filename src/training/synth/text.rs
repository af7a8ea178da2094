//! Text under construction, which remembers where its labelled parts lie.

use std::borrow::Cow;

use crate::country::label::SECONDARY;
use crate::training::labelled::LabelledRow;

pub type PieceLabel = Option<Cow<'static, str>>;

#[derive(Clone, Default)]
pub struct LabelledText {
    /// None is empty, and neighbours have different labels.
    pieces: Vec<(PieceLabel, String)>,
}

impl LabelledText {
    pub fn unlabelled(text: &str) -> Self {
        Self::piece(None, text)
    }

    pub fn labelled(label: &'static str, text: &str) -> Self {
        Self::piece(Some(label.into()), text.trim())
    }

    pub fn piece(label: PieceLabel, text: &str) -> Self {
        let mut whole = Self::default();
        whole.push(label, text);
        whole
    }

    pub fn push(&mut self, label: PieceLabel, text: &str) {
        match self.pieces.last_mut() {
            _ if text.is_empty() => {}
            Some((last_label, last_text)) if *last_label == label => last_text.push_str(text),
            _ => self.pieces.push((label, text.to_owned())),
        }
    }

    /// Appends `other`, giving `label` to its unlabelled pieces.
    pub fn append(&mut self, other: &Self, label: &PieceLabel) {
        for (own_label, text) in &other.pieces {
            self.push(own_label.as_ref().or(label.as_ref()).cloned(), text);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.pieces.is_empty()
    }

    pub fn opens_with(&self, label: &str) -> bool {
        self.pieces.first().is_some_and(|(first, _)| first.as_deref() == Some(label))
    }

    pub fn ends_with(&self, label: &str) -> bool {
        self.pieces.last().is_some_and(|(last, _)| last.as_deref() == Some(label))
    }

    pub fn holds(&self, label: &str) -> bool {
        self.pieces.iter().any(|(held, _)| held.as_deref() == Some(label))
    }

    /// Whether it ends with a number that is no field of the address, such as a door's.
    pub fn ends_with_decoy_number(&self) -> bool {
        self.pieces.last().is_some_and(|(label, text)| {
            label.as_deref().is_none_or(|label| SECONDARY.contains(&label))
                && text.ends_with(|c: char| c.is_ascii_digit())
        })
    }

    /// `self`, `separator` and `next`. The separator is left out when either side is empty.
    pub fn join(mut self, separator: &str, next: Self) -> Self {
        if !self.is_empty() && !next.is_empty() {
            self.push(None, separator);
        }
        self.append(&next, &None);
        self
    }

    pub fn between(self, before: &str, after: &str) -> Self {
        if self.is_empty() {
            return self;
        }
        Self::unlabelled(before).join("", self).join("", Self::unlabelled(after))
    }

    pub fn map_texts(mut self, mut change: impl FnMut(&str) -> String) -> Self {
        for (_, text) in &mut self.pieces {
            *text = change(text);
        }
        self
    }

    /// Takes out each lone space between two parts for which `glues`, given the characters on either side, says so.
    pub fn glue(mut self, mut glues: impl FnMut(char, char) -> bool) -> Self {
        let mut at = 1;
        while at + 1 < self.pieces.len() {
            let before = self.pieces[at - 1].1.chars().next_back();
            let after = self.pieces[at + 1].1.chars().next();
            if self.pieces[at].1 == " "
                && before.zip(after).is_some_and(|(before, after)| glues(before, after))
            {
                self.pieces.remove(at);
            }
            at += 1;
        }
        self
    }

    pub fn into_text(self) -> String {
        self.pieces.into_iter().map(|(_, text)| text).collect()
    }

    /// A label's second span goes among the extras. Neighbours with the same secondary label make one span.
    pub fn into_row(self) -> LabelledRow {
        let mut row = LabelledRow::default();
        let mut extras: Vec<(String, usize, usize)> = Vec::new();
        let mut last_label: PieceLabel = None;
        let mut offset = 0;
        for (label, text) in self.pieces {
            let start = offset + text.chars().take_while(|c| c.is_whitespace()).count();
            let end = start + text.trim().chars().count();
            offset += text.chars().count();
            row.text += &text;
            if !text.contains(char::is_alphanumeric) {
                continue;
            }
            match (label.as_deref(), extras.last_mut()) {
                (None, _) => {}
                (Some(name), Some(last)) if SECONDARY.contains(&name) && label == last_label => last.2 = end,
                (Some(name), _) if SECONDARY.contains(&name) || row.spans.contains_key(name) => {
                    extras.push((name.to_owned(), start, end));
                }
                (Some(name), _) => {
                    row.spans.insert(name.to_owned(), [start, end]);
                    row.fields.insert(name.to_owned(), text.trim().to_owned());
                }
            }
            last_label = label;
        }
        LabelledRow { extras: Some(extras), ..row }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::country::label::{APPARTEMENT, NOM_VOIE};

    #[test]
    fn neighbouring_secondary_parts_make_one_span_and_a_second_street_is_an_extra() {
        let parts = [(APPARTEMENT, "Apt 2"), (APPARTEMENT, "RDC"), (NOM_VOIE, "rue A"), (NOM_VOIE, "rue B")];
        let join = |whole: LabelledText, (label, text)| whole.join(", ", LabelledText::labelled(label, text));
        let row = parts.into_iter().fold(LabelledText::default(), join).into_row();
        assert_eq!(row.fields, [(NOM_VOIE.to_owned(), "rue A".to_owned())].into());
        assert_eq!(row.extra_spans().collect::<Vec<_>>(), [(APPARTEMENT, 0..10), (NOM_VOIE, 19..24)]);
    }
}
