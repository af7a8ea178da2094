//! Whether two names in normal form are those of one street, or one town, allowing for how people write.

mod parts;
mod spelling;
mod streets;
mod towns;

pub use self::streets::{Likeness, StreetMatch, can_be_a_whole_name, compare_streets, is_apart_from_street};
pub use self::towns::{TownMatch, compare_towns, is_town_link};
pub use super::short_forms::{is_link, is_title};
