//! Reads users' files, parses their rows on all threads, and writes them out with the results.
//!
//! Start at `job`. A `read::Reader` cuts the input into chunks, one thread at a time. Any thread then decodes
//! a chunk into `Rows`, parses them and renders them. A `write::Output` takes the results in order.

mod addresses;
mod answer;
mod columns;
mod deferred_gpu;
mod error;
#[cfg(feature = "geocode")]
pub mod geocode;
mod job;
mod layout;
mod limits;
mod read;
mod results;
mod rows;
mod value;
mod write;

pub use self::addresses::read_addresses;
pub use self::answer::{Answer, NoAnswer, RowError};
pub use self::deferred_gpu::DeferredGpu;
pub use self::error::{FileError, is_broken_pipe};
pub use self::job::{Counts, Job, OnProgress, Settings};
pub use self::read::{InputFormat, ReadOptions};
pub use self::rows::Row;
pub use self::value::Value;
pub use self::write::{Destination, Format, printable};
