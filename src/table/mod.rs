//! Reads and writes users' files.

mod input;
mod output;

pub use self::input::{Input, InputError, Row};
pub use self::output::{Format, printable, write_row};
