//! Postcodes, INSEE codes, departments and arrondissements, as registers and spreadsheets leave them.

use std::borrow::Cow;
use std::sync::LazyLock;

use foldhash::HashSet;

use crate::country::france::Citycode;
use crate::country::france::departments::{department_named, department_of_citycode};
use crate::country::gazetteer::Gazetteer;
use crate::country::{Country, plain_form};
use crate::files::value::{is_digits, without_zero_decimals};
use crate::tagging::plain_words;

/// The digits of a postcode that was stored as a number or shielded from becoming one: `7300.0`, `29 200`,
/// `2.92E+04`, `="07300"`. Any other value is unchanged.
pub fn bare_postcode(value: &str) -> Cow<'_, str> {
    let value = value.trim_matches(['=', '"', '\'']);
    if is_digits(value) {
        return value.into();
    }
    if let Some((thousands, units)) = value.split_once([' ', '\u{a0}', '\u{202f}', ',', '.', '\''])
        && thousands.len() <= 2
        && units.len() == 3
        && is_digits(thousands)
        && is_digits(units)
    {
        return format!("{thousands}{units}").into();
    }
    match value.replace(',', ".").parse::<f64>() {
        Ok(number @ 1e3..1e5) if number.fract() == 0.0 => number.to_string().into(),
        _ => value.into(),
    }
}

/// The first country, from France on, in which `postcode` serves `town`. It may have lost a leading zero.
pub fn country_of(postcode: &str, town: &str) -> Option<Country> {
    let plain = plain_form(town);
    let serves = |&country: &Country| {
        Gazetteer::built_in().named_in(&plain, country, &with_zero(postcode, country)).next().is_some()
    };
    Country::all().find(serves)
}

/// Whether it is a commune's postcode in France, and no cedex code.
pub fn is_french_postcode(value: &str) -> bool {
    let digits = bare_postcode(value);
    let postcode = with_zero(&digits, Country::FRANCE);
    let gazetteer = Gazetteer::built_in();
    gazetteer.served_by(Country::FRANCE, &postcode).next().is_some() && !gazetteer.is_cedex(&postcode)
}

fn with_zero(postcode: &str, country: Country) -> Cow<'_, str> {
    let has_lost_zero = postcode.len() == 4 && country.rules().postcode_digits == 5;
    if has_lost_zero { format!("0{postcode}").into() } else { postcode.into() }
}

/// The INSEE code in `cell`. Some registers give only its last digits there, and the rest in `department`.
pub fn citycode(cell: &str, department: &str) -> Option<Citycode> {
    let code = bare_postcode(cell);
    let code = without_zero_decimals(&code).to_ascii_uppercase();
    let department = without_zero_decimals(department).to_ascii_uppercase();
    let whole = match (code.len(), department.len()) {
        (4 | 5, _) => format!("{code:0>5}"),
        // Overseas, the department's third digit is the first of the three.
        (1..=3, 3) if department.starts_with('9') => {
            format!("{department}{:02}", code.parse::<u16>().ok()? % 100)
        }
        (1..=3, 1..=3) => format!("{:0>2}{code:0>3}", department.trim_start_matches('0')),
        _ => return None,
    };
    Citycode::new(&whole).filter(|_| !whole.starts_with("00") && !is_country_code(&whole))
}

/// Odoo exports a country as its record's name, such as `base.be`.
pub fn without_record_prefix(country: &str) -> &str {
    country.strip_prefix("base.").unwrap_or(country)
}

/// INSEE gives each country a code in 99.
pub fn is_country_code(value: &str) -> bool {
    value.len() == 5 && value.starts_with("99") && is_digits(value)
}

/// The communes that a town's name can stand for, with or without an arrondissement after it.
pub fn communes_named(town: &str) -> impl Iterator<Item = Citycode> + Clone + use<> {
    let name = town.split(|c: char| c.is_ascii_digit()).next().unwrap_or_default();
    Gazetteer::built_in().named(name).filter_map(|place| Some(place.citycode?.city()))
}

/// The communes that a French postcode serves.
pub fn communes_served(postcode: &str) -> impl Iterator<Item = Citycode> + use<> {
    let digits = bare_postcode(postcode);
    let places = Gazetteer::built_in().served_by(Country::FRANCE, &with_zero(&digits, Country::FRANCE));
    places.filter_map(|place| Some(place.citycode?.city()))
}

/// Whether a commune has this code today.
pub fn is_present_commune(code: Citycode) -> bool {
    static PRESENT: LazyLock<HashSet<Citycode>> = LazyLock::new(|| {
        (1_000..100_000).flat_map(|postcode| communes_served(&format!("{postcode:05}"))).collect()
    });
    PRESENT.contains(&code)
}

/// The arrondissement that `cell` gives: `75015`, `75115`, `Paris 15e`, or `15` in one of the row's `communes`.
/// Other towns' arrondissements are parts of a department, and say nothing of an address.
pub fn arrondissement(cell: &str, communes: impl Iterator<Item = Citycode>) -> Option<Citycode> {
    let digits = cell.split(|c: char| !c.is_ascii_digit()).find(|digits| !digits.is_empty())?;
    if let Some(code) = Citycode::new(digits).filter(|&code| code.city() != code) {
        return Some(code);
    }
    let number = digits.parse::<u32>().ok()?;
    match digits.len() {
        1 | 2 => communes_named(cell).chain(communes).find_map(|city| city.arrondissement(number)),
        _ => communes_served(digits).find_map(|city| city.arrondissement(number % 100)),
    }
}

/// Whether `name` may have become part of `town`. If it is another town, somebody has moved from there.
pub fn is_former_town_of(name: &str, town: &str) -> bool {
    let [former, present] = [name, town].map(|name| communes_named(name).collect::<Vec<_>>());
    former.is_empty() || present.is_empty() || former.iter().any(|code| present.contains(code))
}

/// The code of the department that `cell` gives, if `town` is there. Otherwise the column is about something else,
/// such as a firm's numbered departments.
pub fn department_of(town: &str, cell: &str) -> Option<&'static str> {
    let cell = without_zero_decimals(cell);
    // A spreadsheet drops the zero of `01`.
    let words = if cell.len() == 1 { format!("0{cell}") } else { plain_words(cell) };
    department_named(&words).filter(|&named| {
        communes_named(town).any(|commune| department_of_citycode(commune.as_str()) == Some(named))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_citycode_is_put_together_however_it_was_stored() {
        for (cell, department, expected) in [
            ("5006.0", "", "05006"),
            ("2a004", "", "2A004"),
            ("61", "5", "05061"),
            ("61", "005", "05061"),
            ("4", "2A", "2A004"),
            ("411", "974", "97411"),
            ("11", "974", "97411"),
            ("61", "", ""),
            ("99134", "", ""),
            ("1850575123456", "", ""),
        ] {
            assert_eq!(citycode(cell, department).as_ref().map_or("", Citycode::as_str), expected, "{cell}");
        }
    }
}
