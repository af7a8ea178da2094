//! Writes an xlsx workbook as a stream: rows become XML on any thread, and go straight into the archive.
//!
//! rust_xlsxwriter builds a sheet on one thread, through a temporary file, and panics when that is full.

mod package;
mod sheet;

pub use self::package::Package;
pub use self::sheet::{SheetWriter, check_fit};
