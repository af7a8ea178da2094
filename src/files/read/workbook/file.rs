//! Tells a workbook by its first bytes, whatever its name, and opens it.

use std::fs::File;
use std::io::BufReader;

use calamine::{Dimensions, Ods, Reader, Sheets, Xls, Xlsx};
use memchr::memmem;

use super::features::Features;
use crate::files::error::FileError;
use crate::files::read::source::InputSource;

const ZIP: &[u8] = b"PK\x03\x04";
/// The container of an xls workbook, and of any that has a password.
const COMPOUND_FILE: &[u8] = b"\xd0\xcf\x11\xe0";

pub struct Workbook {
    pub(super) sheets: Sheets<BufReader<File>>,
    pub(super) features: Features,
}

impl Workbook {
    /// `None` if it is another kind of file.
    pub fn open(source: &mut InputSource) -> Result<Option<Self>, FileError> {
        if ![ZIP, COMPOUND_FILE].iter().any(|start| source.head.starts_with(start)) {
            return Ok(None);
        }
        source.make_rereadable()?;
        let file = || source.file().map(BufReader::new);
        let mut features = Features::default();
        let sheets = if source.head.starts_with(COMPOUND_FILE) {
            let in_context =
                |error| FileError::Workbook(format!("{error}; if it has a password, save it with none"));
            Sheets::Xls(Xls::new(file()?).map_err(in_context)?)
        } else if let Some(found) = Features::of(source.file()?)? {
            features = found;
            Sheets::Xlsx(Xlsx::new(file()?)?)
        } else if memmem::find(&source.head, b"opendocument.spreadsheet").is_some()
            || source.extension == "ods"
        {
            Sheets::Ods(Ods::new(file()?).map_err(calamine::Error::Ods)?)
        } else {
            return Ok(None);
        };
        Ok(Some(Self { sheets, features }))
    }

    pub(super) fn merged_cells(&mut self, sheet: &str) -> Result<Vec<Dimensions>, FileError> {
        Ok(match &mut self.sheets {
            Sheets::Xlsx(xlsx) if self.features.may_have_merged_cells => {
                xlsx.merge_cells_by_sheet_name(sheet)?
            }
            Sheets::Xls(xls) => xls.merge_cells_by_sheet_name(sheet).map_err(calamine::Error::Xls)?,
            _ => Vec::new(),
        })
    }

    /// What the library does not read of this kind of workbook.
    pub(super) fn remark(&self) -> Option<String> {
        let unread = match self.sheets {
            Sheets::Xlsx(_) => {
                return self.features.has_comments.then(|| "the workbook's comments are left out".into());
            }
            Sheets::Ods(_) => "number formats, hyperlinks and merged cells",
            _ => "number formats and hyperlinks",
        };
        Some(format!("reading only the cells' values; to keep {unread}, save it as .xlsx"))
    }
}
