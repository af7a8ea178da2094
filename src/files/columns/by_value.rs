//! Tells what columns hold from their first values, for tables whose names do not say.

use super::doubts::holds_house_numbers;
use super::sample::{PostcodeAndTown, Sample, Values, is_online_address, is_town, may_be_postcode};
use super::{ADVICE, AddressColumn, are_neighbours};
use crate::country::Country;
use crate::country::france::cells::{holds_postcode_and_town, is_street_type_alone, looks_like_address};
use crate::country::france::columns::Part;

/// For a table with no header.
pub fn detect(sample: Sample) -> Result<Vec<AddressColumn>, String> {
    if sample.names.len() == 1 {
        return Ok(vec![AddressColumn::new(0, Part::Line)]);
    }
    let column = |(index, part): (usize, Option<Part>)| Some(AddressColumn::new(index, part?));
    let columns: Vec<_> = parts(sample).into_iter().enumerate().filter_map(column).collect();
    let with = |part| columns.iter().filter(move |column| column.part == part).map(|column| column.index);
    let lines: Vec<_> = with(Part::Line).collect();
    let whole_addresses = lines.iter().filter(|&&line| sample.values(line).mostly(holds_postcode_and_town));
    let is_one_address =
        are_neighbours(&lines) && with(Part::Postcode).count() <= 1 && whole_addresses.count() <= 1;
    if is_one_address && !columns.is_empty() { Ok(columns) } else { Err(ADVICE.into()) }
}

/// What each column seems to hold.
pub fn parts(sample: Sample) -> Vec<Option<Part>> {
    let columns: Vec<_> = (0..sample.names.len()).map(|index| sample.values(index)).collect();
    let mut parts: Vec<_> =
        columns.iter().map(|values| values.often(is_line).then_some(Part::Line)).collect();
    for PostcodeAndTown { postcode, town } in sample.postcodes_with_towns() {
        if parts[postcode] != Some(Part::Postcode) {
            parts[postcode] = Some(Part::Postcode);
            parts[town] = Some(Part::Town);
        }
    }
    add_following_columns(&columns, &mut parts);
    add_lines_before_place(&columns, &mut parts);
    add_street_pieces(sample, &mut parts);
    parts
}

pub fn is_line(value: &str) -> bool {
    looks_like_address(value) && !is_online_address(value)
}

fn is_text(value: &str) -> bool {
    value.contains(char::is_alphabetic) && !is_online_address(value)
}

/// A postcode, a town or a country that comes right after another part.
fn add_following_columns(columns: &[Values], parts: &mut [Option<Part>]) {
    for index in 1..columns.len() {
        let (Some(previous), None) = (parts[index - 1], parts[index]) else { continue };
        let values = &columns[index];
        let lacks =
            |part| !parts.contains(&Some(part)) && !columns[index - 1].mostly(holds_postcode_and_town);
        parts[index] = if values.mostly(|value| value.len() > 1 && Country::from_name(value).is_some()) {
            Some(Part::Country)
        } else if values.mostly(may_be_postcode) && lacks(Part::Postcode) {
            Some(Part::Postcode)
        } else {
            let fits = if previous == Part::Postcode { is_text } else { is_town };
            (values.mostly(fits) && lacks(Part::Town)).then_some(Part::Town)
        };
    }
}

/// The text between the first line and the postcode or town.
fn add_lines_before_place(columns: &[Values], parts: &mut [Option<Part>]) {
    let Some(place) = parts.iter().position(|part| matches!(part, Some(Part::Postcode | Part::Town))) else {
        return;
    };
    // With no street to go by, the last column before them is the likeliest line. The very first is a name.
    let first = first_line(parts).unwrap_or(place.saturating_sub(1).max(1));
    for index in first..place {
        if columns[index].is_empty() || columns[index].mostly(is_text) {
            parts[index] = Some(Part::Line);
        }
    }
}

/// A street's type and number, before its name.
fn add_street_pieces(sample: Sample, parts: &mut [Option<Part>]) {
    let Some(street) = first_line(parts) else { return };
    let mut before = (0..street).rev().take_while(|&index| parts[index].is_none()).peekable();
    let street_type = before.next_if(|&index| sample.values(index).mostly(is_street_type_alone));
    let number = before.next_if(|&index| holds_house_numbers(sample, index, street));
    for (index, part) in [(street_type, Part::StreetType), (number, Part::Number)] {
        if let Some(index) = index {
            parts[index] = Some(part);
        }
    }
}

fn first_line(parts: &[Option<Part>]) -> Option<usize> {
    parts.iter().position(|&part| part == Some(Part::Line))
}
