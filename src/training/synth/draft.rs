//! Text under construction, which remembers where its labelled parts lie.

use crate::training::labelled::LabelledRow;

#[derive(Default)]
pub struct Draft {
    pieces: Vec<(Option<String>, String)>,
}

impl Draft {
    pub fn unlabelled(text: impl Into<String>) -> Self {
        Self { pieces: vec![(None, text.into())] }
    }

    pub fn labelled(label: &str, text: &str) -> Self {
        Self { pieces: vec![(Some(label.to_owned()), text.trim().to_owned())] }
    }

    pub fn is_empty(&self) -> bool {
        self.pieces.is_empty()
    }

    pub fn opens_with(&self, label: &str) -> bool {
        self.pieces.first().is_some_and(|(first, _)| first.as_deref() == Some(label))
    }

    pub fn holds(&self, label: &str) -> bool {
        self.pieces.iter().any(|(held, _)| held.as_deref() == Some(label))
    }

    pub fn ends_with_unlabelled_number(&self) -> bool {
        matches!(self.pieces.last(), Some((None, text)) if text.ends_with(|c: char| c.is_ascii_digit()))
    }

    /// `self`, `separator` and `next`. The separator is left out when either side is empty.
    pub fn join(mut self, separator: &str, next: Self) -> Self {
        if !self.is_empty() && !next.is_empty() {
            self.pieces.push((None, separator.to_owned()));
        }
        self.pieces.extend(next.pieces);
        self
    }

    /// Takes out each lone space between a digit and a letter for which `glues` says so.
    pub fn glue_numbers(mut self, mut glues: impl FnMut() -> bool) -> Self {
        for at in 1..self.pieces.len().saturating_sub(1) {
            let ends = [self.pieces[at - 1].1.chars().next_back(), self.pieces[at + 1].1.chars().next()];
            let has = |kind: fn(char) -> bool| ends.into_iter().flatten().any(kind);
            if self.pieces[at].1 == " " && has(char::is_numeric) && has(char::is_alphabetic) && glues() {
                self.pieces[at].1.clear();
            }
        }
        self
    }

    pub fn between(self, before: &str, after: &str) -> Self {
        if self.is_empty() {
            return self;
        }
        Self::unlabelled(before).join("", self).join("", Self::unlabelled(after))
    }

    pub fn into_row(self) -> LabelledRow {
        let mut row = LabelledRow::default();
        let mut start = 0;
        for (label, text) in self.pieces {
            let end = start + text.chars().count();
            row.text += &text;
            if let Some(label) = label.filter(|_| end > start) {
                row.spans.insert(label.clone(), [start, end]);
                row.fields.insert(label, text);
            }
            start = end;
        }
        row
    }
}
