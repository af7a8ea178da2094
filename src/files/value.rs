//! One value of a table.

use std::borrow::Cow;

/// Longer numbers are identifiers, which spreadsheets round or show with an exponent.
const MAX_WHOLE_DIGITS: usize = 11;
/// What a spreadsheet's numbers hold exactly.
pub(super) const MAX_DIGITS: usize = 15;

#[derive(Debug, Clone, PartialEq)]
pub enum Value<'a> {
    Empty,
    Text(Cow<'a, str>),
    Bool(bool),
    /// One of our own numbers.
    Number(f64),
    /// One of our scores or probabilities.
    Share(f64),
    /// With what parts its items where a cell cannot hold a list.
    List(Vec<Cow<'a, str>>, &'static str),
    /// Longitude and latitude.
    Point([f64; 2]),
    /// From a CSV file, which does not say whether it is a number.
    Untyped(&'a str),
    /// A number of the input, and its digits.
    Amount(&'a str, SheetNumber),
    /// A date or a phone number: text, except in a workbook.
    Formatted(&'a str, SheetNumber),
    /// An array, an object or a very long number.
    Json(&'a str),
}

/// What a column holds, for the formats whose columns have types.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum ColumnType {
    Text,
    Bool,
    Integer,
    Float32,
    Float64,
    /// Of texts.
    List,
    Point,
}

/// A number as a workbook stores it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct SheetNumber {
    pub value: f64,
    /// An index into the input's number formats.
    pub format: Option<u32>,
}

impl<'a> Value<'a> {
    /// A score or a probability. It is rounded down, so that none seems to reach a cutoff that it misses.
    pub fn share(value: f64) -> Self {
        Self::Number((value * 1e4 + 1e-9).floor() / 1e4)
    }

    /// As a cell of a spreadsheet holds it.
    pub(super) fn flattened(self) -> Self {
        match self {
            Self::Share(value) => Self::share(value),
            Self::List(items, _) if items.is_empty() => Self::Empty,
            Self::List(..) => Self::Text(self.into_text()),
            _ => self,
        }
    }

    /// `json` is one valid value.
    pub(super) fn from_json(json: &'a str) -> Self {
        if let Some(quoted) = json.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
            return match quoted.contains('\\') {
                false => Self::Text(quoted.into()),
                true => serde_json::from_str(json)
                    .map_or(Self::Json(json), |text: String| Self::Text(text.into())),
            };
        }
        let is_exact =
            |value: &f64| value.is_finite() && (json.len() <= MAX_DIGITS || value.to_string() == json);
        match json {
            "null" => Self::Empty,
            "true" | "false" => Self::Bool(json == "true"),
            _ => (json.parse().ok().filter(is_exact))
                .map_or(Self::Json(json), |value| Self::Amount(json, SheetNumber { value, format: None })),
        }
    }

    pub(super) fn number(&self) -> Option<f64> {
        match self {
            Self::Number(value) | Self::Share(value) => Some(*value),
            Self::Amount(_, number) => Some(number.value),
            _ => None,
        }
    }

    pub fn into_text(self) -> Cow<'a, str> {
        match self {
            Self::Empty => "".into(),
            Self::Text(text) => text,
            Self::Bool(value) => if value { "true" } else { "false" }.into(),
            Self::Number(value) | Self::Share(value) => value.to_string().into(),
            Self::Point([x, y]) => format!("POINT ({x} {y})").into(),
            Self::List(items, separator) => items.join(separator).into(),
            Self::Untyped(text) | Self::Amount(text, _) | Self::Formatted(text, _) | Self::Json(text) => {
                text.into()
            }
        }
    }
}

impl<'a> From<&'a str> for Value<'a> {
    fn from(text: &'a str) -> Self {
        if text.is_empty() { Self::Empty } else { Self::Text(text.into()) }
    }
}

/// How many decimals `text` has, if a spreadsheet would show that number with the very same digits.
pub(super) fn decimals_of_exact_number(text: &str, has_decimal_comma: bool) -> Option<usize> {
    let (whole, decimals) = digits_of(text.strip_prefix('-').unwrap_or(text))?;
    let is_exact = (whole == "0" || !whole.starts_with('0'))
        && whole.len() <= MAX_WHOLE_DIGITS
        && whole.len() + decimals.len() <= MAX_DIGITS
        && (has_decimal_comma || !text.contains(','));
    is_exact.then_some(decimals.len())
}

/// The digits before and after the point or comma, if `text` is an unsigned number.
pub(super) fn digits_of(text: &str) -> Option<(&str, &str)> {
    let (whole, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    let decimals =
        if rest.is_empty() { rest } else { rest.strip_prefix(['.', ',']).filter(|rest| is_digits(rest))? };
    (!whole.is_empty()).then_some((whole, decimals))
}

/// `7300.0` is what some programs make of `7300`.
pub(super) fn without_zero_decimals(value: &str) -> &str {
    match digits_of(value) {
        Some((whole, decimals)) if decimals.bytes().all(|digit| digit == b'0') => whole,
        _ => value,
    }
}

pub(super) fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether a spreadsheet would run it, unless an apostrophe comes first.
pub(super) fn is_formula(text: &str) -> bool {
    if text.as_bytes().first().is_none_or(u8::is_ascii_alphanumeric) {
        return false;
    }
    // `-1 234,50 €` and `+1e-05` can call nothing, and an apostrophe would spoil them.
    let is_figure = |rest: &str| {
        rest.split("e-").flat_map(str::chars).all(|c| c.is_ascii_digit() || " \u{a0}\u{202f}.,%€".contains(c))
    };
    let trimmed = text.trim();
    trimmed.len() > 1
        && (trimmed.starts_with(['=', '@'])
            || trimmed.strip_prefix(['+', '-']).is_some_and(|rest| !is_figure(rest)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn formulas_are_told_from_numbers() {
        for formula in ["=1", " =A1", "\t+A1", "-2+3", "@SUM(A1)", "- rue Haute"] {
            assert!(is_formula(formula), "{formula}");
        }
        for harmless in ["-1.5", "-1,5", "+33 6 12", "-1 234,50 €", "-1e-05", "-", "a=b", ""] {
            assert!(!is_formula(harmless), "{harmless}");
        }
    }

    #[test]
    fn only_what_would_look_the_same_is_a_number() {
        assert_eq!(
            ["-12", "0.50", "3,5"].map(|text| decimals_of_exact_number(text, true)),
            [0, 2, 1].map(Some)
        );
        for text in "07300|12-14|1e5|+33|77554456200223|1,234|1.| 1|NaN|0.1234567890123456".split('|') {
            assert_eq!(decimals_of_exact_number(text, false), None, "{text}");
        }
    }
}
