//! The cells of an address that its joined text leaves out, such as a department that does not have the town.

use std::borrow::Cow;

use super::address::AddressColumns;
use super::codes::{bare_postcode, without_record_prefix};
use super::role::Role;
use crate::country::france::placeholders::is_placeholder;
use crate::files::value::without_zero_decimals;
use crate::parser::{Cell, CellKind};
use crate::tagging::plain_words;

impl AddressColumns {
    /// The `text` that `join` gave along with `cells`, then a line for each cell that it left out.
    pub fn with_left_out_cells<'a>(
        &self,
        value_of: impl Fn(usize) -> Cow<'a, str>,
        text: &str,
        cells: &[Cell],
    ) -> String {
        let words = plain_words(text);
        let is_in_text = |word: &str| {
            words.split(' ').any(|own| own.trim_start_matches('0') == word.trim_start_matches('0'))
        };
        let mut whole = text.to_owned();
        for column in self.main_columns() {
            let cell = value_of(column.index);
            let value = without_zero_decimals(cell.trim());
            let value = match column.role {
                _ if is_placeholder(value) => continue,
                Role::Postcode | Role::Citycode | Role::FormerCitycode => bare_postcode(value),
                // A spreadsheet drops the zero of `05`.
                Role::Department => format!("{value:0>2}").into(),
                Role::Country => without_record_prefix(value).into(),
                _ => value.into(),
            };
            let is_joined = match column.role {
                Role::Department => cells.iter().any(|cell| cell.kind == CellKind::Department),
                _ => plain_words(&value).split_whitespace().all(is_in_text),
            };
            if !is_joined {
                whole.extend(["\n", &value]);
            }
        }
        whole
    }
}
