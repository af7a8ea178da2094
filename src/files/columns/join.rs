//! Joins a row's cells into the text that is parsed, keeping what the columns say of each.

use std::borrow::Cow;

use super::by_value::without_zero_decimals;
use super::{AddressColumn, AddressColumns, same_name};
use crate::country::Country;
use crate::country::france::columns::{Part, is_house_number, is_placeholder, looks_like_address};
use crate::country::gazetteer::Gazetteer;
use crate::files::value::is_digits;
use crate::parser::{Cell, CellKind};
use crate::tagging::plain_words;

impl AddressColumns {
    /// Appends a row's address to `text` and its cells to `cells`, and gives its country if a column names it.
    pub fn join<'a>(
        &self,
        value_of: impl Fn(usize) -> Cow<'a, str>,
        text: &mut String,
        cells: &mut Vec<Cell>,
    ) -> Option<Country> {
        if let [AddressColumn { index, part, .. }] = self.0[..]
            && part != Part::Postcode
        {
            text.push_str(&value_of(index));
            return None;
        }
        let value_of_part = |part| {
            let column = self.0.iter().find(|column| column.part == part)?;
            Some(value_of(column.index)).filter(|value| !is_placeholder(value.trim()))
        };
        let country_name = value_of_part(Part::Country);
        let country = country_name.as_deref().and_then(Country::from_name);
        let postcode = value_of_part(Part::Postcode);
        let town = value_of_part(Part::Town);

        let mut address =
            Joined { start: text.len(), first_cell: cells.len(), text, cells, open_piece: None };
        for column in &self.0 {
            let value = value_of(column.index);
            let value = without_zero_decimals(value.trim());
            let value = match (column.part, &postcode) {
                (Part::Line, Some(postcode)) => without_last_line(value, postcode.trim(), town.as_deref()),
                _ => value,
            };
            if is_placeholder(value) {
                continue;
            }
            let prefix = match column.part {
                // What is left of 07300 once it has been stored as a number.
                Part::Postcode if value.len() == 4 && is_digits(value) => {
                    let is_french = match country_name {
                        Some(_) => country == Some(Country::FRANCE),
                        None => town.as_ref().is_none_or(|town| !is_abroad(value, town)),
                    };
                    if is_french { ["0", ""] } else { ["", ""] }
                }
                _ => column.keyword.filter(|_| is_bare(value)).map_or(["", ""], |keyword| [keyword, " "]),
            };
            address.push(column.part, prefix, value);
            if column.part == Part::Street {
                address.drop_last_cell_if_repeated();
            }
        }
        country
    }
}

/// An address being appended to a chunk's text and cells.
struct Joined<'a> {
    text: &'a mut String,
    cells: &'a mut Vec<Cell>,
    start: usize,
    first_cell: usize,
    /// Where the last piece starts in `text`, if the rest of its street line may follow.
    open_piece: Option<usize>,
}

impl Joined<'_> {
    fn push(&mut self, part: Part, prefix: [&str; 2], value: &str) {
        let continues_street = match part {
            Part::Suffix | Part::StreetType | Part::Street | Part::Locality => true,
            Part::Line => !value.starts_with(|c: char| c.is_ascii_digit()),
            _ => false,
        };
        match self.open_piece.filter(|_| continues_street) {
            // `12 | 12 rue Haute`, or `Rue | Rue Haute`.
            Some(piece) if starts_with_word(value, &self.text[piece..]) => self.text.truncate(piece),
            Some(_) => self.text.push(' '),
            None => {
                if self.text.len() > self.start {
                    self.text.push('\n');
                }
                let start = self.text.len() - self.start;
                self.cells.push(Cell { bytes: start..start, kind: kind_of(part, value) });
            }
        }
        let is_open = matches!(part, Part::Number | Part::Suffix | Part::StreetType)
            || (part == Part::Line && is_house_number(value));
        self.open_piece = is_open.then_some(self.text.len());
        self.text.extend([prefix[0], prefix[1], value]);
        if let Some(cell) = self.cells.last_mut() {
            cell.bytes.end = self.text.len() - self.start;
        }
    }

    /// Some tables have the street both in pieces and within a line.
    fn drop_last_cell_if_repeated(&mut self) {
        let [.., before, last] = &self.cells[self.first_cell..] else { return };
        let end = self.start + before.bytes.end;
        let lines = &self.text[self.start..end];
        let street = &self.text[self.start + last.bytes.start..];
        let words = |text| format!(" {} ", plain_words(text));
        if lines.len() >= street.len() && words(lines).contains(&words(street)) && looks_like_address(street)
        {
            self.text.truncate(end);
            self.cells.pop();
        }
    }
}

/// Cuts the postcode and town off a line, where they only repeat those of their own columns.
fn without_last_line<'a>(line: &'a str, postcode: &str, town: Option<&str>) -> &'a str {
    let mut runs = line.as_bytes().windows(postcode.len().max(1));
    let Some(start) = runs.rposition(|run| run[0].is_ascii_digit() && run == postcode.as_bytes()) else {
        return line;
    };
    let before = &line[..start];
    let after = &line[start + postcode.len()..];
    // With its zero, if the column has lost it.
    let before = before.strip_suffix('0').filter(|_| postcode.len() == 4).unwrap_or(before);
    let is_repeat =
        !before.ends_with(char::is_alphanumeric) && town.is_some_and(|town| same_name(after, town));
    if is_repeat { before.trim_end_matches([' ', ',', '-', '\n', '\r']) } else { line }
}

/// A column's kind, unless this value is plainly something else, as `75002 Paris` is under `Ville`.
fn kind_of(part: Part, value: &str) -> CellKind {
    let has_word = || value.as_bytes().windows(4).any(|run| run.iter().all(u8::is_ascii_alphabetic));
    match part {
        Part::Postcode if value.len() <= 10 && !has_word() => CellKind::Postcode,
        Part::Town if !value.as_bytes().windows(4).any(|run| run.iter().all(u8::is_ascii_digit)) => {
            CellKind::Town
        }
        Part::Country => CellKind::Country,
        _ => CellKind::Line,
    }
}

/// Whether a value is only a number or a letter, which means nothing without its column's name.
fn is_bare(value: &str) -> bool {
    let is_ordinal = value.starts_with(|c: char| c.is_ascii_digit()) && !value.contains(' ');
    value.len() <= 6 && (is_ordinal || value.bytes().skip(1).all(|byte| byte.is_ascii_digit()))
}

fn starts_with_word(text: &str, word: &str) -> bool {
    text.split_at_checked(word.len())
        .is_some_and(|(start, rest)| start.eq_ignore_ascii_case(word) && rest.starts_with([' ', ',']))
}

fn is_abroad(postcode: &str, town: &str) -> bool {
    let gazetteer = Gazetteer::built_in();
    (gazetteer.named(town)).any(|place| {
        place.country != Country::FRANCE && gazetteer.served_by(place.country, postcode).next().is_some()
    })
}
