//! What the parser is given: a text, and whatever the caller knows about it.

use std::ops::Range;

use crate::country::Country;
use crate::country::france::Citycode;

/// A text to parse. Make one from a `&str`, then set what else you know.
///
/// ```
/// use facteur::{Country, Input};
/// let input = Input { country: Country::from_code("BE"), ..Input::from("Rue de Nimy 12, Mons") };
/// ```
#[derive(Debug, Clone, Copy, Default)]
pub struct Input<'a> {
    pub text: &'a str,
    /// Overrules what the model would guess.
    pub country: Option<Country>,
    /// If the text is a table's cells joined by line breaks: those cells, in order. Text outside them is read as a line.
    pub cells: &'a [Cell],
}

/// One cell of a table's row. No field crosses its edges.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Cell {
    /// Where it lies in the text.
    pub bytes: Range<usize>,
    pub kind: CellKind,
}

/// What a cell's column holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CellKind {
    /// Any part of an address.
    Line,
    Postcode,
    Town,
    /// It gives no field. After the town, it tells a geocoder which of several namesakes is meant.
    Department,
    Country,
    /// The INSEE code of a commune, a former commune or an arrondissement. It gives no field. Put it last, so that it
    /// is left out of the text that is parsed: it looks like a postcode.
    Citycode,
}

impl Input<'_> {
    /// The code that a cell states, and the input without that cell if it ends the text.
    pub(super) fn split_citycode(self) -> (Option<Citycode>, Self) {
        let Some(cell) = self.cells.iter().rfind(|cell| cell.kind == CellKind::Citycode) else {
            return (None, self);
        };
        let code = self.text.get(cell.bytes.clone()).and_then(|code| Citycode::new(code.trim()));
        match self.cells.split_last() {
            Some((last, cells)) if code.is_some() && last == cell && cell.bytes.end == self.text.len() => {
                let before = &self.text[..cell.bytes.start];
                (code, Self { text: before.strip_suffix('\n').unwrap_or(before), cells, ..self })
            }
            _ => (code, self),
        }
    }
}

impl<'a, Text: AsRef<str> + ?Sized> From<&'a Text> for Input<'a> {
    fn from(text: &'a Text) -> Self {
        Self { text: text.as_ref(), ..Self::default() }
    }
}
