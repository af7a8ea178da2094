//! Chooses the sheet to read.

use calamine::{Reader, SheetType, SheetVisible};

use super::cells::SheetCells;
use super::extras::Extras;
use super::file::Workbook;
use crate::files::columns::same_name;
use crate::files::error::{CloseCall, FileError};
use crate::files::read::header::{OPENING_ROWS, TableHeader, find_header};
use crate::files::read::options::ReadOptions;
use crate::files::read::table::{SAMPLED_CHARACTERS, has_addresses};

pub struct ChosenSheet {
    pub name: String,
    pub cells: SheetCells,
    pub extras: Extras,
    pub header: TableHeader,
}

/// Without `--sheet`, the visible sheet that has addresses. If several do, reading one would pass for reading all.
pub fn best_sheet(workbook: &mut Workbook, options: &ReadOptions) -> Result<ChosenSheet, FileError> {
    let mut sheets = workbook.sheets.sheets_metadata().to_owned();
    match &options.sheet {
        Some(name) if sheets.iter().any(|sheet| sheet.name == *name) => {
            sheets.retain(|sheet| sheet.name == *name)
        }
        Some(name) => sheets.retain(|sheet| same_name(name, &sheet.name)),
        None => {
            sheets.retain(|sheet| sheet.visible == SheetVisible::Visible && sheet.typ == SheetType::WorkSheet)
        }
    }
    let mut with_addresses = Vec::new();
    let mut best = None;
    for name in sheets.iter().map(|sheet| &sheet.name) {
        let (cells, extras) = workbook.read(name)?;
        let opening = opening(&cells);
        let Some(header) = find_header(&opening, options) else { continue };
        let is_wanted = sheets.len() == 1 || has_addresses(&opening, &header, options);
        with_addresses.extend(is_wanted.then(|| vec![name.clone()]));
        let merit = (is_wanted, header.merit);
        if best.as_ref().is_none_or(|(held, _)| merit > *held) {
            best = Some((merit, ChosenSheet { name: name.clone(), cells, extras, header }));
        }
    }
    if with_addresses.len() > 1 {
        let problem = "it has addresses on several sheets, and a run does one".into();
        return Err(FileError::CloseCall(CloseCall { problem, flag: "--sheet", choices: with_addresses }));
    }
    best.map(|(_, chosen)| chosen).ok_or_else(|| {
        let names = workbook.sheets.sheet_names();
        FileError::Usage(format!("it has no such sheet with rows in it; its sheets are {names:?}"))
    })
}

/// The text of the first filled rows.
pub fn opening(cells: &SheetCells) -> Vec<Vec<String>> {
    (0..cells.rows.len().min(OPENING_ROWS))
        .map(|index| cells.texts_of_row(index, SAMPLED_CHARACTERS))
        .collect()
}
