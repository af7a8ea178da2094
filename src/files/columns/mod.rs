//! Tells which columns hold a table's addresses, and joins each row's cells into one.
//!
//! `scores` weighs each column for each role. `detect` groups the columns into addresses, and takes the best or
//! refuses a close call. `chosen` does so around what the user asks for. `join` then reads the rows.

mod address;
mod chosen;
mod codes;
mod detect;
mod join;
mod left_out;
mod names;
mod neighbours;
mod point;
mod sample;
mod scores;
mod shapes;
mod suffixes;

pub use self::address::AddressColumns;
pub use self::chosen::{choose, column_number, columns_named, find_chosen, split_role};
pub use self::codes::{bare_postcode, country_of};
pub use self::detect::{Undecided, detect};
pub use self::names::{listed, same_name};
pub use self::neighbours::ENOUGH;
pub use self::point::{names_a_point, point_columns};
pub use self::sample::Sample;
