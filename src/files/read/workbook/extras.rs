//! What a sheet has besides its values. In xlsx each kind takes a pass over the sheet, so another thread reads them.

use std::collections::{HashMap, HashSet};
use std::io::Cursor;

use bytes::Bytes;
use calamine::{DataRef, Dimensions, Reader, Xlsx};

use super::features::Features;
use crate::files::error::FileError;

/// A workbook's file. Unlike a file on disk, two threads can each read it from a place of their own.
pub type InMemory = Cursor<Bytes>;

/// The numbers that are shown with more digits than their value has, such as phone numbers: by column and value.
pub type ShownNumbers = HashMap<(usize, u64), String>;

#[derive(Default)]
pub struct Extras {
    pub merged: Vec<Dimensions>,
    pub links: Vec<calamine::Hyperlink>,
    pub computed_formulas: usize,
    /// By row and column, from 0.
    pub uncomputed_formulas: HashSet<(u32, u32)>,
    /// In xls and ods.
    pub shown_numbers: ShownNumbers,
}

#[derive(Default)]
pub struct XlsxExtras {
    pub features: Features,
    /// `None` if no sheet has any extras.
    workbook: Option<Xlsx<InMemory>>,
}

impl XlsxExtras {
    pub fn open(file: InMemory) -> Result<Self, FileError> {
        let features = Features::of(file.clone())?;
        let may_have_extras =
            features.may_have_formulas || features.may_have_links || features.may_have_merged_cells;
        Ok(Self { features, workbook: may_have_extras.then(|| Xlsx::new(file)).transpose()? })
    }

    pub fn read(&mut self, sheet: &str) -> Result<Extras, FileError> {
        let mut extras = Extras::default();
        let Some(workbook) = &mut self.workbook else { return Ok(extras) };
        if self.features.may_have_merged_cells {
            extras.merged = workbook.merge_cells_by_sheet_name(sheet)?;
        }
        if self.features.may_have_links {
            extras.links = workbook.hyperlinks_by_sheet_name(sheet)?;
        }
        if self.features.may_have_formulas {
            let mut reader = workbook.worksheet_cells_reader(sheet)?;
            while let Some(cell) = reader.next_cell_with_formula_metadata()? {
                let is_stand_in = self.features.awaits_computing && cell.value == DataRef::Float(0.0);
                match cell.formula {
                    Some(_) if cell.value == DataRef::Empty || is_stand_in => {
                        extras.uncomputed_formulas.insert(cell.pos);
                    }
                    Some(_) => extras.computed_formulas += 1,
                    None => {}
                }
            }
        }
        Ok(extras)
    }
}
