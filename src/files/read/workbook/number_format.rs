//! How a workbook shows a number.

use crate::files::value::MAX_DIGITS;

/// From here on, a format's number means nothing without its code.
const FIRST_CUSTOM_ID: u32 = 164;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum NumberFormat {
    General,
    /// One that follows the reader's language, as the default date does.
    BuiltIn(u32),
    Code(String),
}

impl NumberFormat {
    pub(super) fn of(style: &calamine::Style) -> Self {
        let Some(format) = &style.number_format else { return Self::General };
        match (format.format_id, format.format_code.as_str()) {
            // The library gives these in their American form.
            (Some(id @ 14), "mm-dd-yy") | (Some(id @ 22), "m/d/yy h:mm") => Self::BuiltIn(id),
            (Some(id @ 1..FIRST_CUSTOM_ID), "" | "General") => Self::BuiltIn(id),
            (_, "" | "General") => Self::General,
            (_, code) => Self::Code(code.into()),
        }
    }

    /// Writes `value` as it is shown, if this is a pattern of digits that keeps leading zeros: `00000` for a
    /// postcode, or `0#" "##" "##" "##" "##` for a phone number.
    pub(super) fn show_digits(&self, value: f64, text: &mut String) -> bool {
        let Self::Code(code) = self else { return false };
        // Past any language tag, such as `[$-40C]`.
        let code = code
            .strip_prefix("[$-")
            .and_then(|rest| rest.split_once(']'))
            .map_or(&code[..], |(_, rest)| rest);
        let code = code.split(';').next().unwrap_or(code);
        let is_place = |c: char| c == '0' || c == '#';
        let has_decimals = code.matches('.').count() == 1;
        let places = code.matches(is_place).count();
        let is_pattern = code.starts_with('0')
            && code.ends_with(is_place)
            && code.chars().all(|c| "0# -./\\\"".contains(c))
            && !has_decimals;
        if !is_pattern || !(2..=MAX_DIGITS).contains(&places) || value < 0.0 || value.fract() != 0.0 {
            return false;
        }
        let digits = format!("{value:0places$}");
        if digits.len() > places || (code == "0".repeat(places) && !digits.starts_with('0')) {
            return false;
        }
        let mut digits = digits.chars();
        let shown = code.chars().filter(|c| !"\\\"".contains(*c));
        text.extend(shown.filter_map(|c| if is_place(c) { digits.next() } else { Some(c) }));
        true
    }
}
