//! Tells a workbook by its first bytes, whatever its name, and opens it.

use std::collections::{HashMap, HashSet};
use std::io::{self, BufReader, Cursor, Read};
use std::{panic, thread};

use calamine::{Ods, Reader, Sheets, Xls, Xlsx};
use memchr::memmem;

use super::cells::SheetCells;
use super::extras::{Extras, InMemory, XlsxExtras};
use super::features::is_xlsx;
use super::ods::ods_extras;
use super::xls::XlsFormats;
use crate::files::error::FileError;
use crate::files::read::signature::Signature;
use crate::files::read::source::InputSource;

pub struct Workbook {
    pub(super) sheets: Sheets<InMemory>,
    xlsx_extras: XlsxExtras,
    ods_extras: HashMap<String, Extras>,
    xls_formats: XlsFormats,
}

impl Workbook {
    /// `None` if it is another kind of file.
    pub fn open(source: &mut InputSource) -> Result<Option<Self>, FileError> {
        let Some(signature @ (Signature::Zip | Signature::CompoundFile)) = Signature::of(&source.head) else {
            return Ok(None);
        };
        source.make_rereadable()?;
        let of = |sheets| Self {
            sheets,
            xlsx_extras: XlsxExtras::default(),
            ods_extras: HashMap::new(),
            xls_formats: XlsFormats::default(),
        };
        if signature == Signature::CompoundFile {
            let in_context =
                |error| FileError::Workbook(format!("{error}; if it has a password, save it with none"));
            let file = in_memory(source)?;
            let xls = Xls::new(file.clone()).map_err(in_context)?;
            return Ok(Some(Self { xls_formats: XlsFormats::read(file)?, ..of(Sheets::Xls(xls)) }));
        }
        if is_xlsx(BufReader::new(source.file()?))? {
            let file = in_memory(source)?;
            let (xlsx, xlsx_extras) =
                in_parallel(|| Ok(Xlsx::new(file.clone())?), || XlsxExtras::open(file.clone()))?;
            return Ok(Some(Self { xlsx_extras, ..of(Sheets::Xlsx(xlsx)) }));
        }
        if memmem::find(&source.head, b"opendocument.spreadsheet").is_some() || source.extension == "ods" {
            let file = in_memory(source)?;
            let open = || Ok(Ods::new(file.clone()).map_err(calamine::Error::Ods)?);
            let (ods, ods_extras) = in_parallel(open, || ods_extras(file.clone()))?;
            return Ok(Some(Self { ods_extras, ..of(Sheets::Ods(ods)) }));
        }
        Ok(None)
    }

    pub(super) fn read(&mut self, sheet: &str) -> Result<(SheetCells, Extras), FileError> {
        if let Sheets::Xlsx(xlsx) = &mut self.sheets {
            return read_xlsx(xlsx, &mut self.xlsx_extras, sheet);
        }
        let values = self.sheets.worksheet_range(sheet)?;
        let extras = match &self.sheets {
            Sheets::Xls(xls) => {
                let merged = xls.merge_cells_by_sheet_name(sheet).map_err(calamine::Error::Xls)?;
                let index = xls.sheets_metadata().iter().take_while(|other| other.name != sheet).count();
                Extras {
                    merged,
                    shown_numbers: self.xls_formats.shown_numbers(index, &values),
                    ..Extras::default()
                }
            }
            _ => self.ods_extras.remove(sheet).unwrap_or_default(),
        };
        Ok((SheetCells::of_values(&values, &extras.shown_numbers)?, extras))
    }

    /// What the library does not read of this kind of workbook.
    pub(super) fn remark(&self) -> Option<String> {
        let remark = match self.sheets {
            Sheets::Xlsx(_) if self.xlsx_extras.features.has_comments => {
                "the workbook's comments are left out"
            }
            Sheets::Xlsx(_) => return None,
            _ => {
                "reading only the cells' values and leading zeros; to keep number formats and hyperlinks, save it as .xlsx"
            }
        };
        Some(remark.into())
    }
}

fn read_xlsx(
    xlsx: &mut Xlsx<InMemory>,
    extras: &mut XlsxExtras,
    sheet: &str,
) -> Result<(SheetCells, Extras), FileError> {
    let (mut cells, extras) =
        in_parallel(|| SheetCells::of_xlsx(xlsx, sheet, &HashSet::new()), || extras.read(sheet))?;
    // Only programs leave formulas uncomputed, so most sheets are read once.
    if !extras.uncomputed_formulas.is_empty() {
        cells = SheetCells::of_xlsx(xlsx, sheet, &extras.uncomputed_formulas)?;
    }
    Ok((cells, extras))
}

fn in_memory(source: &InputSource) -> io::Result<InMemory> {
    let mut bytes = Vec::new();
    source.file()?.read_to_end(&mut bytes)?;
    Ok(Cursor::new(bytes.into()))
}

fn in_parallel<First, Second: Send>(
    first: impl FnOnce() -> Result<First, FileError>,
    second: impl FnOnce() -> Result<Second, FileError> + Send,
) -> Result<(First, Second), FileError> {
    thread::scope(|scope| {
        let second = thread::Builder::new().spawn_scoped(scope, second)?;
        Ok((first()?, second.join().unwrap_or_else(|cause| panic::resume_unwind(cause))?))
    })
}
