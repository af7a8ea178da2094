//! How a workbook shows a number.

use crate::files::value::{MAX_DIGITS, is_digits};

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
            // The library gives these in their American form, with the month first or in dollars.
            (Some(id @ 14), "mm-dd-yy") | (Some(id @ 22), "m/d/yy h:mm") => Self::BuiltIn(id),
            (Some(id @ 5..=8), code) if code.starts_with("\"$\"#") => Self::BuiltIn(id),
            (Some(id @ (42 | 44)), code) if code.starts_with("_($*") => Self::BuiltIn(id),
            (Some(id @ 1..FIRST_CUSTOM_ID), "" | "General") => Self::BuiltIn(id),
            (_, "" | "General") => Self::General,
            (_, code) => Self::Code(code.into()),
        }
    }

    /// Writes `value` as it is shown, if this is a pattern of digits that keeps leading zeros: `00000` for a
    /// postcode, or `0#" "##" "##" "##" "##` for a phone number.
    pub(super) fn show_digits(&self, value: f64, text: &mut String) -> bool {
        let Self::Code(code) = self else { return false };
        let Some(pattern) = digit_pattern(code) else { return false };
        let places = pattern.iter().filter(|&&symbol| symbol == Symbol::Digit).count();
        let digits = format!("{value:0places$}");
        if !(2..=MAX_DIGITS).contains(&places) || digits.len() > places || !is_digits(&digits) {
            return false;
        }
        let mut digits = digits.chars();
        text.extend(pattern.iter().filter_map(|symbol| match symbol {
            Symbol::Digit => digits.next(),
            Symbol::Literal(character) => Some(*character),
        }));
        true
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Symbol {
    Digit,
    Literal(char),
}

/// `None` if `code` is the format of an amount.
fn digit_pattern(code: &str) -> Option<Vec<Symbol>> {
    // Past any language tag, such as `[$-40C]`.
    let code = code.strip_prefix("[$-").and_then(|rest| rest.split_once(']')).map_or(code, |(_, rest)| rest);
    let code = code.split(';').next()?;
    let has_decimals = code.matches('.').count() == 1;
    if has_decimals || !code.trim_start_matches(['"', '\\']).starts_with(['0', '+']) {
        return None;
    }
    let mut pattern = Vec::new();
    let mut is_quoted = false;
    let mut characters = code.chars();
    while let Some(character) = characters.next() {
        match character {
            '"' => is_quoted = !is_quoted,
            _ if is_quoted => pattern.push(Symbol::Literal(character)),
            '\\' => pattern.push(Symbol::Literal(characters.next()?)),
            '0' | '#' => pattern.push(Symbol::Digit),
            ' ' | '-' | '.' | '/' | '(' | ')' | '+' | '1'..='9' => pattern.push(Symbol::Literal(character)),
            _ => return None,
        }
    }
    (pattern.last() == Some(&Symbol::Digit)).then_some(pattern)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(code: &str, value: f64) -> Option<String> {
        let mut text = String::new();
        NumberFormat::Code(code.into()).show_digits(value, &mut text).then_some(text)
    }

    #[test]
    fn phone_numbers_are_shown_as_in_the_sheet_and_amounts_stay_numbers() {
        for (code, expected) in [
            ("0000000000", "0612345678"),
            ("\"0\"#########", "0612345678"),
            (r"0#\.##\.##\.##\.##", "06.12.34.56.78"),
            (r#"[$-40C]"+33 "0\ 00\ 00\ 00\ 00;@"#, "+33 6 12 34 56 78"),
        ] {
            assert_eq!(shown(code, 612_345_678.0).unwrap(), expected);
        }
        for code in ["0", "00.00", "#,##0", "00%", "00\" km\"", "0.0E+00"] {
            assert_eq!(shown(code, 7.0), None, "{code}");
        }
        assert_eq!([shown("00000", -7.0), shown("00000", 7.5)], [None, None]);
    }
}
