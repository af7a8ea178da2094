//! Reads one sheet of an xlsx, xls or ods workbook, whole. Start at `sheet`.

mod cells;
mod choice;
mod features;
mod file;
mod links;
mod number_format;
mod sheet;

pub use self::file::Workbook;
pub use self::number_format::NumberFormat;
pub use self::sheet::Sheet;
