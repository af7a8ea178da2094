//! Postcodes as spreadsheets leave them, and the country that one points to.

use std::borrow::Cow;

use crate::country::gazetteer::Gazetteer;
use crate::country::{Country, write_plain_form};
use crate::files::value::is_digits;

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
    let mut plain = String::new();
    write_plain_form(town, &mut plain);
    let padded = format!("{postcode:0>5}");
    Country::all().find(|&country| {
        let postcode = if country.rules().postcode_digits == padded.len() { &padded } else { postcode };
        Gazetteer::built_in().named_in(&plain, country, postcode).next().is_some()
    })
}
