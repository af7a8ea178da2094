//! Tells what columns hold from their first values, for tables whose names do not say.

use super::{ADVICE, AddressColumn, Sample};
use crate::country::Country;
use crate::country::france::columns::{Part, is_house_number, is_placeholder, looks_like_address};
use crate::country::gazetteer::Gazetteer;
use crate::files::value::digits_of;

/// The filled values of one column in a sample.
pub struct Values<'a>(Vec<&'a str>);

impl<'a> Values<'a> {
    pub fn of(sample: Sample<'a>, column: usize) -> Self {
        let values = sample.rows.iter().filter_map(|row| Some(row.get(column)?.trim()));
        Self(values.filter(|value| !is_placeholder(value)).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The share that passes `test`, or 0 if there are none.
    pub fn share(&self, test: impl Fn(&str) -> bool) -> f64 {
        self.0.iter().filter(|value| test(value)).count() as f64 / self.0.len().max(1) as f64
    }

    pub fn mostly(&self, test: impl Fn(&str) -> bool) -> bool {
        self.share(test) > 0.5
    }

    /// Whether they count the rows.
    pub fn are_consecutive(&self) -> bool {
        let numbers: Vec<Option<u32>> = self.0.iter().map(|value| value.parse().ok()).collect();
        let follows = |pair: &[Option<u32>]| {
            pair[0].is_some() && pair[0] == pair[1].and_then(|next| next.checked_sub(1))
        };
        numbers.len() > 1 && numbers.windows(2).all(follows)
    }
}

/// For a table with no header.
pub fn detect(sample: Sample) -> Result<Vec<AddressColumn>, String> {
    if sample.names.len() == 1 {
        return Ok(vec![AddressColumn { index: 0, part: Part::Line, keyword: None }]);
    }
    let column =
        |(index, part): (usize, Option<Part>)| Some(AddressColumn { index, part: part?, keyword: None });
    let columns: Vec<_> = parts(sample).into_iter().enumerate().filter_map(column).collect();
    let with = |part| columns.iter().filter(move |column| column.part == part).map(|column| column.index);
    let is_one_address =
        super::are_neighbours(&with(Part::Line).collect::<Vec<_>>()) && with(Part::Postcode).count() <= 1;
    if is_one_address && with(Part::Line).chain(with(Part::Town)).count() > 0 {
        return Ok(columns);
    }
    Err(ADVICE.into())
}

/// What each column seems to hold.
pub fn parts(sample: Sample) -> Vec<Option<Part>> {
    let columns: Vec<_> = (0..sample.names.len()).map(|index| Values::of(sample, index)).collect();
    let is_line = |value: &str| looks_like_address(value) && !is_online_address(value);
    let mut parts: Vec<_> =
        columns.iter().map(|values| (values.share(is_line) > 0.3).then_some(Part::Line)).collect();
    let first_line = parts.iter().position(Option::is_some);

    let is_postcode = |value: &str| {
        digits_of(without_zero_decimals(value))
            .is_some_and(|(whole, decimals)| matches!(whole.len(), 4 | 5) && decimals.is_empty())
    };
    let town_share =
        |index: usize| columns[index].share(|value| Gazetteer::built_in().named(value).next().is_some());
    // Many numbers have five digits, and many surnames are towns: each must be next to the other, or to a line.
    for index in first_line.unwrap_or(0)..columns.len() {
        if parts[index].is_some() {
            continue;
        }
        let previous = index.checked_sub(1).and_then(|previous| parts[previous]);
        let next = Some(index + 1).filter(|&next| next < columns.len() && parts[next].is_none());
        let is_before_town = || next.is_some_and(|next| town_share(next) >= 0.5);
        let has_town = || parts.contains(&Some(Part::Town));
        parts[index] = if columns[index].mostly(is_postcode) {
            let has_postcode = parts.contains(&Some(Part::Postcode));
            (is_before_town() || (previous.is_some() && !has_postcode)).then_some(Part::Postcode)
        } else if previous.is_some() && columns[index].mostly(|value| Country::from_name(value).is_some()) {
            Some(Part::Country)
        } else {
            (previous.is_some() && town_share(index) >= 0.5 && !has_town()).then_some(Part::Town)
        };
    }
    add_neighbours(&columns, &mut parts);
    parts
}

/// Adds the columns that only their place gives away.
fn add_neighbours(columns: &[Values], parts: &mut [Option<Part>]) {
    let is_text = |value: &str| value.contains(char::is_alphabetic) && !is_online_address(value);
    let position = |parts: &[Option<Part>], part| parts.iter().position(|found| *found == Some(part));
    if let Some(postcode) = position(parts, Part::Postcode) {
        if position(parts, Part::Town).is_none()
            && parts.get(postcode + 1) == Some(&None)
            && columns[postcode + 1].mostly(is_text)
        {
            parts[postcode + 1] = Some(Part::Town);
        }
        // With no street to go by, the text before the postcode is the likeliest line.
        let first = position(parts, Part::Line).unwrap_or(postcode.saturating_sub(1).max(1));
        for index in first..postcode {
            if parts[index].is_none() && (columns[index].is_empty() || columns[index].mostly(is_text)) {
                parts[index] = Some(Part::Line);
            }
        }
    }
    let Some(mut street) = position(parts, Part::Line) else { return };
    if street > 0 && columns[street - 1].mostly(is_street_type_alone) {
        street -= 1;
        parts[street] = Some(Part::StreetType);
    }
    if street > 0
        && columns[street - 1].mostly(is_house_number)
        && !columns[street - 1].are_consecutive()
        && !columns[street].mostly(|value| value.starts_with(|c: char| c.is_ascii_digit()))
    {
        parts[street - 1] = Some(Part::Number);
    }
}

/// An e-mail address or a web page.
pub fn is_online_address(value: &str) -> bool {
    !value.contains(' ') && (value.contains('@') || value.contains("://") || value.starts_with("www."))
}

pub fn is_street_type_alone(value: &str) -> bool {
    value.eq_ignore_ascii_case("r") || (!value.contains(' ') && looks_like_address(&format!("{value} x")))
}

/// `7300.0` is what some programs make of `7300`.
pub fn without_zero_decimals(value: &str) -> &str {
    match digits_of(value) {
        Some((whole, decimals)) if decimals.bytes().all(|digit| digit == b'0') => whole,
        _ => value,
    }
}
