//! What the user says of the input.

use encoding_rs::Encoding;

use crate::country::Country;
use crate::files::error::FileError;

#[derive(Clone, Copy, PartialEq)]
pub enum InputFormat {
    Lines,
    Jsonl,
    Csv,
    /// xlsx, xls or ods.
    Workbook,
    Parquet,
}

/// Whatever is left out is detected.
#[derive(Default)]
pub struct ReadOptions {
    /// Those that hold the address, each as `NAME`, `NUMBER` from 1, or `ROLE=NAME`.
    pub columns: Vec<String>,
    pub no_header: bool,
    pub sheet: Option<String>,
    pub encoding: Option<&'static Encoding>,
    pub format: Option<InputFormat>,
    /// That of the rows that name none.
    pub country: Option<Country>,
    /// The rows hold points in place of addresses. `columns` are then the latitude's and the longitude's.
    pub has_points: bool,
}

impl ReadOptions {
    /// A flag that would do nothing is a mistake, about the flag or about the file.
    pub(super) fn check_for(&self, format: InputFormat) -> Result<(), FileError> {
        let is_table = matches!(format, InputFormat::Csv | InputFormat::Workbook);
        let problem = match format {
            _ if self.format.is_some_and(|stated| stated != format) => "it is not what --input-format says",
            InputFormat::Workbook | InputFormat::Parquet if self.encoding.is_some() => {
                "--encoding has no effect, as it is not text"
            }
            InputFormat::Parquet if self.no_header => "--no-header has no effect on Parquet",
            InputFormat::Lines if !self.columns.is_empty() => "--column has no effect on lines of text",
            _ if format != InputFormat::Workbook && self.sheet.is_some() => {
                "--sheet has no effect, as it is not a workbook"
            }
            _ if !is_table && self.no_header => "--no-header has no effect, as it is not a table",
            _ => return Ok(()),
        };
        Err(FileError::Usage(problem.into()))
    }
}
