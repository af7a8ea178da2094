//! Joins a row's cells into the text that is parsed, keeping what the columns say of each.

use std::borrow::Cow;

use super::address::{AddressColumn, AddressColumns};
use super::codes::{
    arrondissement, bare_postcode, citycode, communes_named, communes_served, country_of, department_of,
    is_country_code, is_former_town_of, is_present_commune, without_record_prefix,
};
use super::names::same_name;
use super::role::Role;
use super::suffixes::{is_stray_complement, is_stray_suffix, place_for_suffix, split_suffix};
use crate::country::Country;
use crate::country::france::Citycode;
use crate::country::france::cells::{
    is_house_number, is_unfinished_street, looks_like_address, starts_with_house_number,
};
use crate::country::france::placeholders::{is_placeholder, says_unknown};
use crate::country::france::places::is_another_country;
use crate::files::value::{is_digits, without_zero_decimals};
use crate::parser::{Cell, CellKind};
use crate::tagging::plain_words;

impl AddressColumns {
    /// Appends a row's address to `text` and its cells to `cells`. Gives its country if the columns settle it, or
    /// `default_country` if they name none.
    pub fn join<'a>(
        &self,
        value_of: impl Fn(usize) -> Cow<'a, str>,
        default_country: Option<Country>,
        text: &mut String,
        cells: &mut Vec<Cell>,
    ) -> Option<Country> {
        if let [AddressColumn { index, role, .. }] = self.0[..]
            && !matches!(role, Role::Postcode | Role::Town | Role::Citycode)
        {
            text.push_str(&value_of(index));
            return default_country;
        }
        let filled = |role| {
            let values =
                self.0.iter().filter(move |column| column.role == role).map(|column| value_of(column.index));
            values.filter(|value| !is_placeholder(value.trim()))
        };
        let first_filled = |role| filled(role).next().unwrap_or_default();
        let [postcode, town, mut country] = [Role::Postcode, Role::Town, Role::Country].map(first_filled);
        // Registers give a row abroad its country's code in place of a commune's.
        let code_abroad = filled(Role::Citycode).find(|code| country.is_empty() && is_country_code(code));
        country = code_abroad.clone().unwrap_or(country);
        let place = PlaceCells {
            postcode: &bare_postcode(postcode.trim()),
            town: town.trim(),
            country_name: without_record_prefix(country.trim()),
        };
        let country = place.country(default_country);
        let is_in_france =
            country.map_or(place.country_name.is_empty(), |country| country == Country::FRANCE);
        let citycode = place.citycode(filled).filter(|_| is_in_france);
        let is_number_last = country.is_some_and(|country| !country.rules().number_before_street)
            && !first_filled(Role::Street).is_empty();

        let mut address =
            Joined { start: text.len(), first_cell: cells.len(), text, cells, open_piece: None };
        let [number, suffix_cell] = [Role::Number, Role::Suffix].map(first_filled);
        let number = without_zero_decimals(number.trim());
        let mut suffix = without_zero_decimals(suffix_cell.trim());
        if is_stray_complement(suffix) {
            address.push(Role::Complement, ["", ""], std::mem::take(&mut suffix));
        }
        let lacks_suffix = suffix.is_empty() && is_digits(number);
        let stray_suffix =
            self.number_complements().find(|&index| lacks_suffix && is_stray_suffix(value_of(index).trim()));
        let stray_cell = stray_suffix.map(&value_of);
        let suffix = stray_cell.as_deref().map_or(suffix, str::trim);

        let lacks_street =
            || [Role::Line, Role::Street].into_iter().all(|role| first_filled(role).is_empty());
        let mut last_role = None;
        for column in &self.0 {
            let cell = value_of(column.index);
            let value = without_zero_decimals(cell.trim());
            let is_read = match column.role {
                Role::FullAddress if column.is_spare => {
                    lacks_street() && place.is_less_detailed_than(value, &first_filled(Role::Locality))
                }
                Role::PostcodeAndTown if column.is_spare => {
                    place.postcode.is_empty() && place.town.is_empty()
                }
                Role::Number => !is_number_last,
                Role::Complement => stray_suffix != Some(column.index),
                Role::Suffix => last_role == Some(Role::Number) && value == suffix,
                Role::Locality => !value.eq_ignore_ascii_case(place.town),
                Role::FormerTown => {
                    !value.is_empty() && !same_name(value, place.town) && is_former_town_of(value, place.town)
                }
                Role::Postcode | Role::Town | Role::Country => last_role != Some(column.role),
                Role::Department => {
                    last_role != Some(column.role) && place.postcode.is_empty() && citycode.is_none()
                }
                Role::Arrondissement | Role::FormerCitycode | Role::Citycode => false,
                _ => true,
            };
            let value = match column.role {
                _ if !is_read => continue,
                Role::Postcode => bare_postcode(cell.trim()),
                Role::Department => department_of(place.town, value).unwrap_or_default().into(),
                Role::Line | Role::FullAddress => place.cut_from(value).into(),
                Role::Country => without_record_prefix(value).into(),
                _ => value.into(),
            };
            // Without its `inconnue`, the row would pass for a town alone, and be trusted at the centre.
            let is_unknown_street = column.role.is_street() && says_unknown(&value) && lacks_street();
            if is_placeholder(&value) && !is_unknown_street {
                continue;
            }
            last_role = Some(column.role);
            let prefix = match column.keyword {
                Some(keyword) if is_bare(&value) => [keyword, " "],
                _ if column.role == Role::Postcode && place.has_lost_zero(country) => ["0", ""],
                _ => ["", ""],
            };
            address.push(column.role, prefix, &value);
            if column.role == Role::Street {
                if is_number_last {
                    address.end_street_with(number, suffix);
                }
                address.drop_last_cell_if_repeated();
            }
        }
        // In `12 bis | 12 rue Haute`, the number's cell has given way to the street's own number.
        let (number, suffix) = split_suffix(number).filter(|_| suffix.is_empty()).unwrap_or((number, suffix));
        if !suffix.is_empty() && !is_number_last {
            address.add_missing_suffix(number, suffix);
        }
        if let Some(code) = code_abroad {
            address.push(Role::Country, ["", ""], &code);
        }
        if let Some(code) = citycode {
            address.push(Role::Citycode, ["", ""], code.as_str());
        }
        country
    }
}

/// What a row's columns of postcode, town and country hold. Any may be empty.
struct PlaceCells<'a> {
    postcode: &'a str,
    town: &'a str,
    country_name: &'a str,
}

impl PlaceCells<'_> {
    fn country(&self, default: Option<Country>) -> Option<Country> {
        if self.country_name.is_empty() {
            // Four digits are a neighbour's postcode, or a French one without its zero.
            return default.or_else(|| self.is_short().then(|| country_of(self.postcode, self.town))?);
        }
        Country::from_name(self.country_name).or_else(|| {
            // Beside a French town with its postcode, a name that is no country's is a slip or a region.
            let is_french = country_of(self.postcode, self.town) == Some(Country::FRANCE)
                && !is_another_country(&plain_words(self.country_name));
            is_french.then_some(Country::FRANCE)
        })
    }

    /// The most precise INSEE code in the row. `filled` gives the values of a role's columns.
    fn citycode<'a, Values: Iterator<Item = Cow<'a, str>>>(
        &self,
        filled: impl Fn(Role) -> Values,
    ) -> Option<Citycode> {
        let read = |cell: Cow<str>| {
            let cell = cell.trim();
            citycode(cell, "")
                .or_else(|| filled(Role::Department).find_map(|start| citycode(cell, start.trim())))
        };
        let [former, present] =
            [Role::FormerCitycode, Role::Citycode].map(|role| filled(role).find_map(read));
        let stated = former.filter(|&former| self.admits_former(former, present)).or(present);
        if stated.is_some_and(|code| code.arrondissement(1).is_none()) {
            return stated;
        }
        let communes =
            || stated.into_iter().chain(communes_named(self.town)).chain(communes_served(self.postcode));
        filled(Role::Arrondissement).find_map(|cell| arrondissement(&cell, communes())).or(stated)
    }

    /// Whether a `former` code may stand for the commune. It could also be where somebody used to live, so it replaces
    /// the `present` one only beside a town's name, and never if it is another commune's today.
    fn admits_former(&self, former: Citycode, present: Option<Citycode>) -> bool {
        let is_near = |commune: Citycode| commune.department() == former.department();
        if self.town.is_empty() {
            return present.is_none()
                && (self.postcode.is_empty() || communes_served(self.postcode).any(is_near));
        }
        let mut towns = communes_named(self.town);
        if is_present_commune(former.city()) {
            present.is_none() && towns.any(|town| town == former.city())
        } else {
            present.is_none_or(is_near) && towns.any(is_near)
        }
    }

    /// Whether a `whole` address has a word that neither these cells nor the `locality` have.
    fn is_less_detailed_than(&self, whole: &str, locality: &str) -> bool {
        let known = plain_words(&[locality, self.postcode, self.town, self.country_name, "France"].join(" "));
        // The postcode's own column may have lost its zero.
        let is_known =
            |word: &str| known.split(' ').any(|own| own == word || word.strip_prefix('0') == Some(own));
        !plain_words(whole).split_whitespace().all(is_known)
    }

    fn is_short(&self) -> bool {
        self.postcode.len() == 4 && is_digits(self.postcode)
    }

    /// Whether the postcode is what is left of `07300` once it has been stored as a number.
    fn has_lost_zero(&self, country: Option<Country>) -> bool {
        let is_alone = self.town.is_empty() && self.country_name.is_empty();
        self.is_short() && country.map_or(is_alone, |country| country.rules().postcode_digits == 5)
    }

    /// Cuts the postcode and town off a line, where they only repeat those of their own columns.
    fn cut_from<'a>(&self, line: &'a str) -> &'a str {
        let Self { postcode, town, .. } = *self;
        let mut runs = line.as_bytes().windows(postcode.len().max(1));
        let Some(start) = runs.rposition(|run| run[0].is_ascii_digit() && run == postcode.as_bytes()) else {
            return line;
        };
        let before = &line[..start];
        let after = &line[start + postcode.len()..];
        // With its zero, if the column has lost it.
        let before = before.strip_suffix('0').filter(|_| self.is_short()).unwrap_or(before);
        let is_repeat =
            !before.ends_with(char::is_alphanumeric) && !town.is_empty() && same_name(after, town);
        if is_repeat { before.trim_end_matches([' ', ',', '-', '\n', '\r']) } else { line }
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
    fn push(&mut self, role: Role, prefix: [&str; 2], value: &str) {
        let continues_street = match role {
            Role::Suffix | Role::StreetType | Role::Street | Role::Locality => true,
            Role::Line => !value.starts_with(|c: char| c.is_ascii_digit()),
            _ => false,
        };
        match self.open_piece.filter(|_| continues_street) {
            // `12 | bis | 12 bis rue Haute`.
            Some(_) if has_own_number(value) => self.text.truncate(self.last_cell_start()),
            // `12 | Rue | Rue Haute`.
            Some(piece) if starts_with_word(value, &self.text[piece..]) => self.text.truncate(piece),
            Some(_) => self.text.push(' '),
            None => {
                if self.text.len() > self.start {
                    self.text.push('\n');
                }
                let start = self.text.len() - self.start;
                self.cells.push(Cell { bytes: start..start, kind: kind_of(role, value) });
            }
        }
        let is_open = matches!(role, Role::Number | Role::Suffix | Role::StreetType)
            || (role == Role::Line && (is_house_number(value) || is_unfinished_street(value)));
        self.open_piece = is_open.then_some(self.text.len());
        self.text.extend([prefix[0], prefix[1], value]);
        self.end_cell();
    }

    /// For a country that puts the number and its suffix last. The street may have them already.
    fn end_street_with(&mut self, number: &str, suffix: &str) {
        if !number.is_empty() && !self.text[self.last_cell_start()..].split(' ').any(|word| word == number) {
            for piece in [number, suffix].into_iter().filter(|piece| !piece.is_empty()) {
                self.text.extend([" ", piece]);
            }
            self.end_cell();
        }
    }

    /// For a line that has its own number, as in `48 avenue Mozart | B`.
    fn add_missing_suffix(&mut self, number: &str, suffix: &str) {
        let cells = &mut self.cells[self.first_cell..];
        let Some(at) = place_for_suffix(&self.text[self.start..], cells, number, suffix) else { return };
        let added = format!(" {suffix}");
        self.text.insert_str(self.start + at, &added);
        let edges = cells.iter_mut().flat_map(|cell| [&mut cell.bytes.start, &mut cell.bytes.end]);
        edges.filter(|edge| **edge >= at).for_each(|edge| *edge += added.len());
    }

    fn end_cell(&mut self) {
        if let Some(cell) = self.cells.last_mut() {
            cell.bytes.end = self.text.len() - self.start;
        }
    }

    fn last_cell_start(&self) -> usize {
        self.start + self.cells.last().map_or(0, |cell| cell.bytes.start)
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

/// A column's kind, unless this value is plainly something else, as `75002 Paris` is under `Ville`.
fn kind_of(role: Role, value: &str) -> CellKind {
    let has_word = || value.as_bytes().windows(4).any(|run| run.iter().all(u8::is_ascii_alphabetic));
    match role {
        Role::Postcode if value.len() <= 10 && !has_word() => CellKind::Postcode,
        Role::Town if !value.as_bytes().windows(4).any(|run| run.iter().all(u8::is_ascii_digit)) => {
            CellKind::Town
        }
        Role::Department => CellKind::Department,
        Role::Country => CellKind::Country,
        Role::Citycode => CellKind::Citycode,
        _ => CellKind::Line,
    }
}

/// Whether a value is only a number or a letter, which means nothing without its column's name.
fn is_bare(value: &str) -> bool {
    let is_ordinal = value.starts_with(|c: char| c.is_ascii_digit()) && !value.contains(' ');
    let is_short_code =
        value.len() <= 6 && (is_ordinal || value.bytes().skip(1).all(|byte| byte.is_ascii_digit()));
    is_short_code || is_house_number(value)
}

/// Unlike `8 Mai 1945` and `2e avenue`.
fn has_own_number(street: &str) -> bool {
    street.split([' ', ',']).next().is_some_and(is_digits) && starts_with_house_number(street)
}

fn starts_with_word(text: &str, word: &str) -> bool {
    text.split_at_checked(word.len())
        .is_some_and(|(start, rest)| start.eq_ignore_ascii_case(word) && rest.starts_with([' ', ',']))
}
