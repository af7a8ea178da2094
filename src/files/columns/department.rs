//! A row's department, from a column of departments or of INSEE codes.

use crate::country::france::Citycode;
use crate::country::france::departments::{department_named, department_of_citycode};
use crate::country::gazetteer::Gazetteer;
use crate::files::value::{is_digits, without_zero_decimals};
use crate::tagging::plain_words;

/// The code of the department that `cell` gives, if `town` is there. Otherwise the column is about something else,
/// such as a firm's numbered departments or a place of birth.
pub fn stated_department(town: &str, cell: &str) -> Option<&'static str> {
    let cell = without_zero_decimals(cell.trim());
    // A spreadsheet drops the zero of `01` and of `01053`.
    let has_lost_zero = matches!(cell.len(), 1 | 4) && is_digits(cell);
    let words = if has_lost_zero { format!("0{cell}") } else { plain_words(cell) };
    let mut communes = Gazetteer::built_in().named(town).filter_map(|place| place.citycode);
    match Citycode::new(&words.to_uppercase()) {
        Some(code) if communes.any(|commune| commune.city() == code.city()) => {
            department_named(department_of_citycode(code.as_str())?)
        }
        Some(_) => None,
        None => department_named(&words)
            .filter(|&named| communes.any(|commune| department_of_citycode(commune.as_str()) == Some(named))),
    }
}
