//! A quick look at a workbook's archive, to spare most workbooks the slow passes for formulas, hyperlinks and merged cells.

use std::io::{self, Read, Seek};

use memchr::memmem;
use zip::ZipArchive;

use crate::files::error::FileError;

#[derive(Clone, Copy, Default)]
pub struct Features {
    pub may_have_formulas: bool,
    pub may_have_links: bool,
    pub may_have_merged_cells: bool,
    pub has_comments: bool,
    /// A program wrote it and left its formulas to be computed on opening. Some store a 0 meanwhile.
    pub awaits_computing: bool,
}

impl Features {
    pub fn of(file: impl Read + Seek) -> Result<Self, FileError> {
        let mut archive = ZipArchive::new(file)?;
        let mut features = Self::default();
        for index in 0..archive.len() {
            let part = archive.by_index(index)?;
            let name = String::from_utf8_lossy(part.name_raw()).to_lowercase();
            if name.ends_with("workbook.xml") {
                features.awaits_computing =
                    contains(part, ["fullCalcOnLoad=\"1", "fullCalcOnLoad=\"true"])? != [false; 2];
            } else if name.contains("comment") {
                features.has_comments = true;
            } else if name.contains("sheet") && name.ends_with(".xml") {
                let [formula, prefixed_formula, link, merged] =
                    contains(part, ["</f>", ":f>", "hyperlink", "mergeCell "])?;
                features.may_have_merged_cells |= merged;
                features.may_have_formulas |= formula || prefixed_formula;
                features.may_have_links |= link;
            }
        }
        Ok(features)
    }
}

/// Whether a zip archive is an xlsx workbook.
pub fn is_xlsx(file: impl Read + Seek) -> Result<bool, FileError> {
    let mut archive = ZipArchive::new(file)?;
    for index in 0..archive.len() {
        if archive.by_index_raw(index)?.name_raw().to_ascii_lowercase().ends_with(b"workbook.xml") {
            return Ok(true);
        }
    }
    Ok(false)
}

fn contains<const N: usize>(mut part: impl Read, needles: [&str; N]) -> io::Result<[bool; N]> {
    /// Longer than any needle, which may straddle two reads.
    const OVERLAP: usize = 32;
    let mut found = [false; N];
    let mut buffer = Vec::new();
    while part.by_ref().take(64 << 10).read_to_end(&mut buffer)? > 0 {
        for (found, needle) in found.iter_mut().zip(needles) {
            *found = *found || memmem::find(&buffer, needle.as_bytes()).is_some();
        }
        buffer.drain(..buffer.len().saturating_sub(OVERLAP));
    }
    Ok(found)
}
