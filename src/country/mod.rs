//! What differs from one country to the next: places, normal forms and the query.

mod belgium;
pub mod france;
pub mod gazetteer;
mod germany;
mod italy;
pub mod label;
mod luxembourg;
mod main_fields;
mod netherlands;
mod rules;
mod spain;
mod switzerland;

use std::fmt;

pub use self::main_fields::MainFields;
pub use self::rules::{
    Rules, digit_runs, is_range, plain_form, without_thousands_separator, write_plain_form,
};
use crate::tagging::plain_words;

/// Models and gazetteers know a country by its place here, so add new ones at the end. There is room for 16.
const RULES: &[&Rules] = &[
    &france::RULES,
    &belgium::RULES,
    &switzerland::RULES,
    &luxembourg::RULES,
    &germany::RULES,
    &netherlands::RULES,
    &spain::RULES,
    &italy::RULES,
];
const MAX_COUNTRIES: usize = 16;
const _: () = assert!(RULES.len() <= MAX_COUNTRIES);

/// A country whose addresses facteur knows.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Country(u8);

impl Country {
    pub const FRANCE: Self = Self(0);

    /// France first.
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        (0..RULES.len() as u8).map(Self)
    }

    /// From its ISO 3166 alpha-2 code, in either case.
    pub fn from_code(code: &str) -> Option<Self> {
        Self::all().find(|country| country.code().eq_ignore_ascii_case(code))
    }

    /// From its code, or its name in French, English or one of its own languages.
    pub fn from_name(name: &str) -> Option<Self> {
        let plain = plain_words(name);
        Self::from_code(&plain)
            .or_else(|| Self::all().find(|country| country.rules().names.contains(&&*plain)))
    }

    /// ISO 3166 alpha-2, in capitals.
    pub fn code(self) -> &'static str {
        self.rules().code
    }

    #[inline]
    pub(crate) fn rules(self) -> &'static Rules {
        RULES[usize::from(self.0)]
    }
}

impl fmt::Display for Country {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.code())
    }
}

impl fmt::Debug for Country {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.code())
    }
}
