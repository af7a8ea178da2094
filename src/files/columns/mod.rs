//! Tells which columns hold a table's addresses, and joins each row's cells into one.
//!
//! 1. `scores` weighs each column for each `role`, from its `heading`, its values and its `neighbours`.
//! 2. `detect` groups the columns into addresses, and takes the best. With `--column`, `chosen` comes first.
//! 3. `join` makes one text of each row's cells.

mod address;
mod chosen;
mod codes;
mod detect;
mod heading;
mod join;
mod left_out;
mod names;
mod neighbours;
mod point;
mod role;
mod sample;
mod scores;
mod shapes;
mod suffixes;
mod vocabulary;

pub use self::address::AddressColumns;
pub use self::chosen::{choose, column_number, columns_named, find_chosen, split_role};
pub use self::codes::{bare_postcode, country_of};
pub use self::detect::{Undecided, detect};
pub use self::heading::{Heading, spaced};
pub use self::names::{listed, same_name};
pub use self::neighbours::ENOUGH;
pub use self::point::{names_a_point, point_columns};
pub use self::role::Role;
pub use self::sample::TableSample;
