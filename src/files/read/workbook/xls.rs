//! What calamine leaves out of an xls workbook, and an address needs: the format that gives `07300` its zero.
//!
//! A workbook is a stream of records, which Microsoft's [MS-XLS] describes. Those of the whole workbook come first,
//! and say where each sheet's begin.

use std::collections::HashMap;
use std::io::{self, Read};

use calamine::{Data, DataType, Range};
use cfb::CompoundFile;

use super::extras::{InMemory, ShownNumbers};
use super::number_format::NumberFormat;

// Types of record.
const END: u16 = 0x000a;
const SHEET: u16 = 0x0085;
const STYLE: u16 = 0x00e0;
const FORMAT: u16 = 0x041e;
const FORMULA: u16 = 0x0006;
const NUMBER: u16 = 0x0203;
const SHORT_NUMBER: u16 = 0x027e;
const SHORT_NUMBERS: u16 = 0x00bd;

#[derive(Default)]
pub struct XlsFormats {
    stream: Vec<u8>,
    /// Where each sheet's records begin in `stream`.
    sheets: Vec<usize>,
    /// The id of each style's format.
    styles: Vec<u16>,
    /// By id. The built-in formats are not among them, and none of those has leading zeros.
    formats: HashMap<u16, NumberFormat>,
}

impl XlsFormats {
    pub fn read(file: InMemory) -> io::Result<Self> {
        let mut container = CompoundFile::open(file)?;
        let mut found = Self::default();
        // Before Excel 97, the stream had another name and other records.
        if container.is_stream("Workbook") {
            container.open_stream("Workbook")?.read_to_end(&mut found.stream)?;
        }
        for (kind, data) in records(&found.stream) {
            match kind {
                SHEET => {
                    found.sheets.extend(data.first_chunk().map(|start| u32::from_le_bytes(*start) as usize))
                }
                STYLE => found.styles.extend(u16_at(data, 2)),
                FORMAT => found.formats.extend(format(data)),
                _ => {}
            }
        }
        Ok(found)
    }

    /// For the sheet at that index, whose cells hold `values`.
    pub fn shown_numbers(&self, sheet: usize, values: &Range<Data>) -> ShownNumbers {
        let stream = self.sheets.get(sheet).and_then(|&start| self.stream.get(start..)).unwrap_or_default();
        let shown = |[row, column, style]: [u16; 3]| {
            let format = self.formats.get(self.styles.get(usize::from(style))?)?;
            let value = values.get_value((row.into(), column.into()))?.as_f64()?;
            let mut text = String::new();
            format.show_digits(value, &mut text).then_some(((column.into(), value as u64), text))
        };
        records(stream).flat_map(|(kind, data)| number_cells(kind, data)).filter_map(shown).collect()
    }
}

/// Each record's type and content, up to the end of the workbook's own records or of a sheet's.
fn records(mut stream: &[u8]) -> impl Iterator<Item = (u16, &[u8])> {
    std::iter::from_fn(move || {
        let kind = u16_at(stream, 0).filter(|&kind| kind != END)?;
        let (data, rest) = stream.get(4..)?.split_at_checked(u16_at(stream, 2)?.into())?;
        stream = rest;
        Some((kind, data))
    })
}

/// An id, a length and flags, then the code in UTF-16 or in one byte for each character.
fn format(data: &[u8]) -> Option<(u16, NumberFormat)> {
    let (flags, code) = data.get(4..)?.split_first()?;
    let encoding = if flags & 1 == 1 { encoding_rs::UTF_16LE } else { encoding_rs::WINDOWS_1252 };
    Some((u16_at(data, 0)?, NumberFormat::Code(encoding.decode_without_bom_handling(code).0.into())))
}

/// The row, column and style of each number in a record. After the row and the first column, a run of cells has six
/// bytes for each, which start with its style.
fn number_cells(kind: u16, data: &[u8]) -> impl Iterator<Item = [u16; 3]> {
    let count = match kind {
        FORMULA | NUMBER | SHORT_NUMBER => 1,
        SHORT_NUMBERS => data.len().saturating_sub(4) / 6,
        _ => 0,
    };
    (0..count).filter_map(move |index| {
        Some([u16_at(data, 0)?, u16_at(data, 2)?.checked_add(index as u16)?, u16_at(data, 4 + 6 * index)?])
    })
}

fn u16_at(bytes: &[u8], at: usize) -> Option<u16> {
    Some(u16::from_le_bytes(*bytes.get(at..)?.first_chunk()?))
}
