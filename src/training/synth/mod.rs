//! Turns clean address files into labelled examples of what people type.
//!
//! `generator` chooses the kind of each example, and `layout` composes an address from a `street_line`, a `town_line`
//! and `phrases`. The probabilities are in `odds`, and the words and their order in each country's phrase file.
//! The model never sees case, so it is left alone.

mod corpus;
mod dice;
mod focus;
mod generator;
mod given;
mod layout;
mod lists;
mod locate;
mod odds;
mod phrases;
mod sources;
mod spelling;
mod split;
mod street_line;
mod streets;
mod template;
mod text;
mod town_line;
mod way;
mod writer;

pub use self::corpus::DataFiles;
pub use self::dice::Dice;
pub use self::focus::focus;
pub use self::generator::Generator;
pub use self::split::Split;
