//! All that is French: normal forms, and the words that addresses and address files use.

mod accents;
pub mod columns;
mod communes;
mod normalize;
pub mod places;
mod short_forms;
pub mod sounds;

pub use self::communes::Communes;
pub use self::normalize::{ROMAN_NUMERALS, normalize};
pub use self::short_forms::is_street_type;
