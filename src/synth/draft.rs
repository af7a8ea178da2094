//! Text under construction, which remembers where its labelled parts lie.

use crate::labelled::LabelledRow;

#[derive(Default)]
pub struct Draft {
    pieces: Vec<(Option<&'static str>, String)>,
}

impl Draft {
    pub fn unlabelled(text: impl Into<String>) -> Self {
        Self { pieces: vec![(None, text.into())] }
    }

    pub fn labelled(label: &'static str, text: &str) -> Self {
        Self { pieces: vec![(Some(label), text.trim().to_owned())] }
    }

    pub fn is_empty(&self) -> bool {
        self.pieces.is_empty()
    }

    /// `self`, `separator` and `next`. The separator is left out when either side is empty.
    pub fn join(mut self, separator: &str, next: Self) -> Self {
        if !self.is_empty() && !next.is_empty() {
            self.pieces.push((None, separator.to_owned()));
        }
        self.pieces.extend(next.pieces);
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
                row.spans.insert(label.to_owned(), [start, end]);
                row.fields.insert(label.to_owned(), text);
            }
            start = end;
        }
        row
    }
}
