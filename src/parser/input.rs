//! What the parser is given: a text, and whatever the caller knows about it.

use std::ops::Range;

use crate::country::Country;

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
}

impl<'a, Text: AsRef<str> + ?Sized> From<&'a Text> for Input<'a> {
    fn from(text: &'a Text) -> Self {
        Self { text: text.as_ref(), ..Self::default() }
    }
}
