//! Reads one sheet of an xlsx, xls or ods workbook, whole. Start at `sheet`.

mod cells;
mod choice;
mod extras;
mod features;
mod file;
mod links;
mod number_format;
mod ods;
mod sheet;
mod texts;
mod xls;

pub use self::file::Workbook;
pub use self::number_format::NumberFormat;
pub use self::sheet::Sheet;
