//! The words of a name that people seldom leave out. An index files names under these.

use super::lexicon::{is_link, is_street_type, is_town_link};

/// Those of a street's normal form: no type, article or preposition. A last word is kept, as in `allee a`.
pub fn street_words(street: &str) -> impl Iterator<Item = &str> {
    let street = street.strip_prefix("lieu dit ").unwrap_or(street);
    let name =
        street.split_once(' ').filter(|(first, _)| is_street_type(first)).map_or(street, |(_, name)| name);
    let mut words = name.split_ascii_whitespace();
    let last = words.next_back();
    words.filter(|word| !is_link(word)).chain(last)
}

/// Those of a town's normal form.
pub fn town_words(town: &str) -> impl Iterator<Item = &str> {
    town.split_ascii_whitespace().filter(|word| !is_town_link(word))
}

/// What a town's normal form may be shortened to: `aix` for `aix en provence`, but not `saint` for `saint malo`.
pub fn town_beginnings(town: &str) -> impl Iterator<Item = &str> {
    town.match_indices(' ').map(|(end, _)| &town[..end]).filter(|beginning| {
        let last_word = beginning.rsplit(' ').next().unwrap_or_default();
        !is_town_link(last_word) && !last_word.starts_with("saint")
    })
}
