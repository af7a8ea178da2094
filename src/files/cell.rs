//! One value of a table, and the rules that keep it what it is in a spreadsheet.

use std::borrow::Cow;
use std::sync::Arc;

use serde::{Serialize, Serializer};

/// Longer ones are identifiers, which spreadsheets round or show with an exponent.
const MAX_WHOLE_DIGITS: usize = 11;
/// What a spreadsheet's numbers hold exactly.
const MAX_DIGITS: usize = 15;

#[derive(Debug, Clone, PartialEq)]
pub enum Cell {
    Empty,
    Text(String),
    /// From a CSV file, which does not say whether it is a number.
    Untyped(String),
    Bool(bool),
    /// With a workbook's number format, if it has one.
    Number(f64, Option<Arc<str>>),
    /// A date, time or duration: a workbook's count of days, its number format, and its text in ISO 8601.
    Time(f64, Arc<str>, String),
}

impl Cell {
    /// A score or a probability. It is rounded down, so that none seems to reach a cutoff that it misses.
    pub fn share(value: f64) -> Self {
        Self::Number((value * 1e4 + 1e-9).floor() / 1e4, None)
    }

    pub(super) fn text(&self) -> Cow<'_, str> {
        match self {
            Self::Empty => "".into(),
            Self::Text(text) | Self::Untyped(text) | Self::Time(_, _, text) => text.into(),
            Self::Bool(value) => value.to_string().into(),
            // The usual way to show a postcode's leading zero.
            Self::Number(value, Some(format))
                if format.len() <= MAX_DIGITS && format.chars().all(|c| "0\\ ".contains(c)) =>
            {
                format!("{value:0width$}", width = format.matches('0').count()).into()
            }
            Self::Number(value, _) => value.to_string().into(),
        }
    }

    pub(super) fn is_blank(&self) -> bool {
        self.text().trim().is_empty()
    }

    /// For CSV: an apostrophe goes before whatever a spreadsheet would run as a formula.
    pub(super) fn defused(&self) -> Cow<'_, str> {
        let text = self.text();
        // `-1 234,50 €` and `+1e-05` can call nothing, and an apostrophe would spoil them.
        let is_figure = |rest: &str| {
            rest.replace("e-", "").chars().all(|c| c.is_ascii_digit() || " \u{a0}\u{202f}.,%€".contains(c))
        };
        let trimmed = text.trim();
        let is_formula = trimmed.len() > 1
            && (trimmed.starts_with(['=', '@'])
                || trimmed.strip_prefix(['+', '-']).is_some_and(|rest| !is_figure(rest)));
        if is_formula { format!("'{text}").into() } else { text }
    }
}

/// For xlsx: the value of `text` and its decimals, if a spreadsheet would show that number with the very same digits.
pub(super) fn exact_number(text: &str, has_decimal_comma: bool) -> Option<(f64, usize)> {
    let (whole, decimals) = digits_of(text.strip_prefix('-').unwrap_or(text))?;
    let is_exact = (whole == "0" || !whole.starts_with('0'))
        && whole.len() <= MAX_WHOLE_DIGITS
        && whole.len() + decimals.len() <= MAX_DIGITS
        && (has_decimal_comma || !text.contains(','));
    Some((text.replace(',', ".").parse().ok().filter(|_| is_exact)?, decimals.len()))
}

/// Those before and after the point or comma, if `text` is an unsigned number.
pub(super) fn digits_of(text: &str) -> Option<(&str, &str)> {
    match text.split_once(['.', ',']) {
        Some((whole, decimals)) => (is_digits(whole) && is_digits(decimals)).then_some((whole, decimals)),
        None => is_digits(text).then_some((text, "")),
    }
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

impl Serialize for Cell {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let text = self.text();
        match *self {
            Self::Bool(value) => value.serialize(serializer),
            Self::Number(value, _) if text.parse::<i64>().is_ok_and(|whole| whole.to_string() == text) => {
                (value as i64).serialize(serializer)
            }
            Self::Number(value, _) if text == value.to_string() => value.serialize(serializer),
            _ => text.serialize(serializer),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn formulas_are_defused_and_numbers_are_not() {
        for formula in ["=1", " =A1", "\t+A1", "-2+3", "@SUM(A1)", "- rue Haute"] {
            assert_eq!(Cell::Untyped(formula.into()).defused(), format!("'{formula}"));
        }
        for harmless in ["-1.5", "-1,5", "+33 6 12", "-1 234,50 €", "-1e-05", "-", "a=b", ""] {
            assert_eq!(Cell::Untyped(harmless.into()).defused(), harmless);
        }
    }

    #[test]
    fn only_what_would_look_the_same_becomes_a_number() {
        assert_eq!(
            ["-12", "0.50", "3,5"].map(|text| exact_number(text, true).unwrap()),
            [(-12.0, 0), (0.5, 2), (3.5, 1)]
        );
        for text in [
            "07300",
            "12-14",
            "1e5",
            "+33",
            "77554456200223",
            "1,234",
            "1.",
            " 1",
            "NaN",
            "0.1234567890123456",
        ] {
            assert_eq!(exact_number(text, false), None, "{text}");
        }
    }
}
