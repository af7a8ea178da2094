//! Reads and writes users' files.
//!
//! A `Source` is opened as an `Input`, which gives rows. A `Renderer` puts each row and its answer
//! in the output's format, on any thread, and an `Output` writes them.

mod answer;
mod cell;
mod columns;
mod decoding;
mod delimited;
mod destination;
mod error;
mod header;
mod input;
mod layout;
mod lines;
mod objects;
mod output;
mod render;
mod row;
mod source;
mod workbook;

pub use self::answer::{Answer, Parsed, RowError, printable};
pub use self::cell::Cell;
pub use self::destination::Destination;
pub use self::error::InputError;
pub use self::input::{Input, Options, records};
pub use self::layout::Layout;
pub use self::output::Output;
pub use self::render::{Format, Renderer};
pub use self::row::Row;
pub use self::source::Source;
