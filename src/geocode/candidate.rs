//! A place that a back end proposes for an address. It is then compared with the text.

use std::borrow::Cow;
use std::ops::{Deref, RangeInclusive};

use super::official::{OfficialPlace, house_number};

/// What does not apply, or is not known, is empty.
#[derive(Debug, Clone, Default)]
pub struct Candidate<'a> {
    pub official: OfficialPlace<'a>,
    pub id: Cow<'a, str>,
    /// If empty, [`Self::full_label`] builds it from the other fields.
    pub label: &'a str,
    /// In metres. Nine true positions in ten lie within it.
    pub radius: f64,
    pub number: Option<u32>,
    pub suffix: &'a str,
    /// If the base has it at hand, which spares most comparisons their work.
    pub street_normal_form: &'a str,
    /// From the street's lowest number to its highest, if the base can tell.
    pub street_numbers: Option<RangeInclusive<u32>>,
    /// The lieu-dit that it is in.
    pub hamlet: &'a str,
}

impl<'a> Deref for Candidate<'a> {
    type Target = OfficialPlace<'a>;

    fn deref(&self) -> &Self::Target {
        &self.official
    }
}

impl Candidate<'_> {
    /// As in `12bis`.
    pub fn house_number(&self) -> String {
        self.number.map(|number| house_number(number, self.suffix)).unwrap_or_default()
    }

    pub fn full_label(&self) -> String {
        if self.label.is_empty() { self.label_with(self.house_number()) } else { self.label.to_owned() }
    }
}
