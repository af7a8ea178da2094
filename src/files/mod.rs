//! Reads users' files, parses their rows on all threads, and writes them out with the results.
//!
//! Start at `job`. A `read::Reader` cuts the input into chunks, one thread at a time. Any thread then decodes
//! a chunk into `Rows`, parses them and renders them. A `write::OutputWriter` takes the results in order.
//! A `Frame` does the same for a table that is already in memory, and an `Upload` for a CSV file that is.

mod addresses;
mod answer;
mod arrow;
mod columns;
mod deferred_gpu;
mod error;
mod frame;
#[cfg(feature = "geocode")]
pub mod geocode;
mod job;
mod layout;
mod limits;
#[cfg(feature = "geocode")]
pub mod matching;
mod own_names;
mod parsing;
mod read;
mod results;
#[cfg(feature = "geocode")]
pub mod reverse;
mod rows;
mod upload;
mod value;
mod write;

pub use self::addresses::read_addresses;
pub use self::answer::{Answer, NoAnswer, RowError};
pub use self::arrow::results_batch;
pub use self::columns::{AddressColumns, Role};
pub use self::deferred_gpu::DeferredGpu;
pub use self::error::{CloseCall, FileError, is_broken_pipe};
pub use self::frame::Frame;
pub use self::job::{Counts, FileJob, JobSettings, OnProgress};
pub use self::read::{InputFormat, ReadOptions};
pub use self::results::{ResultColumns, ResultOptions};
pub use self::rows::{Row, Rows};
pub use self::upload::Upload;
pub use self::value::Value;
pub use self::write::{Destination, OutputFormat, printable};
