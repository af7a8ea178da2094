//! What the user says of the input.

use encoding_rs::Encoding;

use crate::country::Country;
use crate::files::error::FileError;

#[derive(Clone, Copy, PartialEq)]
pub enum InputFormat {
    Lines,
    Jsonl,
    Csv,
    Xlsx,
}

/// Whatever is left out is detected.
#[derive(Default)]
pub struct ReadOptions {
    /// Those that hold the address, by name or by number from 1.
    pub columns: Vec<String>,
    pub no_header: bool,
    pub sheet: Option<String>,
    pub encoding: Option<&'static Encoding>,
    pub format: Option<InputFormat>,
    /// That of the rows that name none.
    pub country: Option<Country>,
}

impl ReadOptions {
    /// A flag that would do nothing is a mistake, about the flag or about the file.
    pub(super) fn check_for(&self, format: InputFormat) -> Result<(), FileError> {
        let is_table = matches!(format, InputFormat::Csv | InputFormat::Xlsx);
        let problem = match format {
            InputFormat::Xlsx if self.encoding.is_some() => "--encoding has no effect on a workbook",
            InputFormat::Lines if !self.columns.is_empty() => "--column has no effect on lines of text",
            _ if format != InputFormat::Xlsx && self.sheet.is_some() => {
                "--sheet has no effect, as it is not a workbook"
            }
            _ if !is_table && self.no_header => "--no-header has no effect, as it is not a table",
            _ => return Ok(()),
        };
        Err(FileError::Usage(problem.into()))
    }
}
