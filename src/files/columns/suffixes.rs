//! Tells a house number's suffix from a complement, cell by cell, and finds where it goes in a line.

use super::shapes::is_written_suffix;
use crate::country::france::cells::{is_street_type_alone, is_suffix, looks_like_address};
use crate::files::value::is_digits;
use crate::parser::{Cell, CellKind};

pub fn is_longer_than_a_suffix(value: &str) -> bool {
    value.len() > "quinquies".len() || value.contains(' ')
}

/// For a cell in a column of suffixes: `Bât A`, unlike `B`, `2` and `et 12`.
pub fn is_stray_complement(value: &str) -> bool {
    is_longer_than_a_suffix(value) && !continues_number(value)
}

/// For a cell in a column of complements: `B` and `et 12`, unlike `3` and `Bât A`.
pub fn is_stray_suffix(value: &str) -> bool {
    is_written_suffix(value) || (value.contains(' ') && continues_number(value))
}

/// `12` and `bis`, for a cell that holds both.
pub fn split_suffix(value: &str) -> Option<(&str, &str)> {
    let (number, rest) = value.split_at(value.find(|c: char| !c.is_ascii_digit())?);
    (!number.is_empty() && is_written_suffix(rest.trim())).then(|| (number, rest.trim()))
}

fn continues_number(value: &str) -> bool {
    let is_link = |word: &str| ["et", "au", "à"].contains(&word.to_lowercase().as_str());
    value.split_whitespace().all(|word| is_digits(word) || is_suffix(word) || is_link(word))
}

/// Where the house number ends in `text`, if it lacks `suffix`. `number` is that of its own column, or empty.
pub fn place_for_suffix(text: &str, cells: &[Cell], number: &str, suffix: &str) -> Option<usize> {
    let mut numbers = Vec::new();
    for cell in cells.iter().filter(|cell| cell.kind == CellKind::Line) {
        let line = &text[cell.bytes.clone()];
        let mut start = 0;
        for word in line.split([' ', ',']) {
            let end = start + word.len();
            if is_digits(word) && word.len() <= 4 && (number.is_empty() || word == number) {
                let next = line[end..].split([' ', ',']).find(|next| !next.is_empty()).unwrap_or_default();
                let precedes_type = is_street_type_alone(next);
                let has_suffix = suffix.split(' ').next().is_some_and(|own| own.eq_ignore_ascii_case(next))
                    || (is_suffix(next) && next != "-" && !precedes_type);
                if precedes_type || start == 0 {
                    let likelihood = (looks_like_address(line), start == 0, precedes_type);
                    numbers.push((likelihood, (!has_suffix).then_some(cell.bytes.start + end)));
                }
            }
            start = end + 1;
        }
    }
    numbers.into_iter().max_by_key(|&(likelihood, _)| likelihood)?.1
}
