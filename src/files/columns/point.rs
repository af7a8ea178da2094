//! The columns that hold a point, for `reverse`.

use super::address::{AddressColumn, AddressColumns};
use super::chosen::find_chosen;
use super::names::listed;
use super::role::Role;
use crate::files::error::FileError;
use crate::tagging::plain_words;

/// `x` and `y` are not here, since they are most often metres.
const LATITUDE: [&str; 3] = ["lat", "latitude", "ylat"];
const LONGITUDE: [&str; 5] = ["lon", "long", "lng", "longitude", "xlong"];

/// Latitude then longitude, or one column with both. They are those that `arguments` name, or else the only ones that
/// are named like them. `excluded` are the results of an earlier run.
pub fn point_columns(
    names: &[String],
    arguments: &[String],
    excluded: &[usize],
) -> Result<AddressColumns, FileError> {
    let only = |words: &[&str]| {
        let mut found =
            (0..names.len()).filter(|index| !excluded.contains(index) && has_word(&names[*index], words));
        found.next().filter(|_| found.next().is_none())
    };
    let indexes = match (arguments, only(&LATITUDE), only(&LONGITUDE)) {
        ([], Some(lat), Some(lon)) if lat != lon => vec![lat, lon],
        ([], ..) => Vec::new(),
        _ => find_chosen(names, arguments)?.into_iter().map(|(index, _)| index).collect(),
    };
    let expected = if arguments.is_empty() { 2 } else { arguments.len() };
    if indexes.len() != expected {
        return Err(FileError::Usage(format!(
            "say which columns hold the point, with --column lat=NAME --column lon=NAME; its columns are {}",
            listed(names, 0..names.len())
        )));
    }
    Ok(AddressColumns(
        indexes.into_iter().map(|index| AddressColumn::with_no_heading(index, Role::Line)).collect(),
    ))
}

/// Whether the first line of a text is a header with such columns.
pub fn names_a_point(line: &str) -> bool {
    has_word(line, &LATITUDE) && has_word(line, &LONGITUDE)
}

fn has_word(name: &str, words: &[&str]) -> bool {
    plain_words(name).split(' ').any(|word| words.contains(&word))
}
