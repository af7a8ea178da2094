//! Chooses the sheet to read.

use calamine::{Reader, SheetType, SheetVisible};

use super::cells::Cells;
use super::{Features, Workbook};
use crate::files::columns::{Header, OPENING_ROWS, find_header, same_name};
use crate::files::error::FileError;
use crate::files::read::ReadOptions;

/// How much of a cell is looked at to find the header and the address.
const SAMPLED_CHARACTERS: usize = 200;

pub struct Chosen {
    pub name: String,
    pub cells: Cells,
    pub header: Header,
}

/// Without `--sheet`, the visible sheet that most plainly has the address's columns.
pub fn best_sheet(
    workbook: &mut Workbook,
    features: Features,
    options: &ReadOptions,
) -> Result<Chosen, FileError> {
    let sheets = workbook.sheets_metadata().to_owned();
    let names = sheets.into_iter().filter(|sheet| match &options.sheet {
        Some(name) => same_name(name, &sheet.name),
        None => sheet.visible == SheetVisible::Visible && sheet.typ == SheetType::WorkSheet,
    });
    let mut best: Option<Chosen> = None;
    for name in names.map(|sheet| sheet.name) {
        let cells = Cells::read(workbook, &name, features)?;
        let Some(header) = find_header(&opening(&cells), options) else { continue };
        let merit = header.merit;
        if best.as_ref().is_none_or(|held| merit > held.header.merit) {
            best = Some(Chosen { name, cells, header });
        }
        if merit.surely_names_address {
            break;
        }
    }
    best.ok_or_else(|| {
        FileError::Usage(format!(
            "it has no such sheet with rows in it; its sheets are {:?}",
            workbook.sheet_names()
        ))
    })
}

/// The text of the first filled rows.
pub fn opening(cells: &Cells) -> Vec<Vec<String>> {
    (0..cells.rows.len().min(OPENING_ROWS))
        .map(|index| cells.texts_of_row(index, SAMPLED_CHARACTERS))
        .collect()
}
