//! What a sampled value looks like.

use super::codes::{bare_postcode, citycode, is_country_code, is_french_postcode};
use super::sample::Values;
use crate::country::Country;
use crate::country::france::cells::{
    holds_postcode_and_town, is_house_number, is_online_address, is_suffix, looks_like_address,
    starts_with_house_number, starts_with_street_type,
};
use crate::country::gazetteer::Gazetteer;
use crate::files::value::{digits_of, is_digits, without_zero_decimals};

/// One INSEE code in eight is also a postcode, so this many are not all postcodes by chance.
const LEAST_POSTCODES: usize = 4;

/// A key such as `29019_rue_haute` has no space.
pub fn is_line(value: &str) -> bool {
    value.contains(' ') && looks_like_address(value)
}

pub fn is_plainly_address(value: &str) -> bool {
    value.contains(' ')
        && (starts_with_house_number(value)
            || starts_with_street_type(value)
            || holds_postcode_and_town(value))
}

pub fn is_text(value: &str) -> bool {
    value.contains(char::is_alphabetic) && !is_online_address(value)
}

pub fn is_number(value: &str) -> bool {
    digits_of(value).is_some()
}

pub fn is_stored_house_number(value: &str) -> bool {
    is_house_number(without_zero_decimals(value))
}

pub fn is_written_suffix(value: &str) -> bool {
    is_suffix(value) && is_text(value)
}

pub fn is_town(value: &str) -> bool {
    Gazetteer::built_in().named(value).next().is_some()
}

pub fn is_country(value: &str) -> bool {
    value.len() > 1 && (Country::from_name(value).is_some() || is_country_code(value))
}

pub fn may_be_postcode(value: &str) -> bool {
    let digits = bare_postcode(value);
    matches!(digits.len(), 4 | 5) && is_digits(&digits)
}

pub fn is_short_code(value: &str) -> bool {
    without_zero_decimals(value).len() <= 3
}

pub fn may_be_citycode(value: &str) -> bool {
    citycode(value, "01").is_some() || is_country_code(value)
}

pub fn are_surely_postcodes(values: &Values) -> bool {
    let mut distinct = values.0.clone();
    distinct.sort_unstable();
    distinct.dedup();
    distinct.len() >= LEAST_POSTCODES && Values(distinct).exceeds(0.75, is_french_postcode)
}
