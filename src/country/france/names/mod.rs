//! Whether two names are those of one street, or one town, allowing for how people write.
//!
//! For a street, `words` cuts each name into words, `pairing` finds which of them stand for each other, and `streets`
//! sums up the pairs and the words that are left.

mod pairing;
mod spelling;
mod streets;
#[cfg(test)]
mod tests;
mod towns;
mod words;

pub use self::pairing::Spelling;
pub use self::streets::{Articles, Gap, StreetMatch, TypeMatch, compare_streets};
pub use self::towns::{TownMatch, compare_towns};
pub use self::words::{SharedWords, StreetName};
