//! Renders rows in the output's format, and writes them. Start at `render`.

mod answered;
mod batches;
mod csv;
mod destination;
mod format;
mod json;
mod output;
mod parquet;
mod readable;
mod render;
mod rendered;
mod survey;
mod table;
mod xlsx;

pub use self::answered::Answered;
pub use self::batches::ArrowTable;
pub use self::csv::CsvWriter;
pub use self::destination::Destination;
pub use self::format::{OutputFormat, extension_of};
pub use self::output::OutputWriter;
pub use self::parquet::parquet_table;
pub use self::readable::printable;
pub use self::render::Renderer;
pub use self::survey::InputColumns;
pub use self::table::{OutputTable, free_name};
pub use self::xlsx::SheetWriter;
