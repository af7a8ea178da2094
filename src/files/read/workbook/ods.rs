//! What calamine leaves out of an ods workbook, and an address needs: merged cells, and the zero of `07300`.

use std::collections::HashMap;
use std::io::BufReader;
use std::ops::Range;

use calamine::Dimensions;
use quick_xml::XmlVersion;
use quick_xml::events::{BytesStart, Event};
use zip::ZipArchive;

use super::extras::{Extras, InMemory};
use crate::files::error::FileError;
use crate::files::limits::MAX_COLUMNS;

/// By the name of each sheet.
pub fn ods_extras(file: InMemory) -> Result<HashMap<String, Extras>, FileError> {
    let mut archive = ZipArchive::new(file)?;
    let mut reader = quick_xml::Reader::from_reader(BufReader::new(archive.by_name("content.xml")?));
    let mut sheets: Vec<OdsSheet> = Vec::new();
    let mut buffer = Vec::new();
    loop {
        buffer.clear();
        let event =
            reader.read_event_into(&mut buffer).map_err(|error| FileError::Workbook(error.to_string()))?;
        match (event, sheets.last_mut()) {
            (Event::Start(tag), _) if tag.name().as_ref() == "table:table" => {
                sheets.push(OdsSheet {
                    name: attribute(&tag, "table:name").unwrap_or_default(),
                    ..OdsSheet::default()
                });
            }
            (Event::Start(tag) | Event::Empty(tag), Some(sheet)) => sheet.add_tag(&tag),
            (Event::Text(text), Some(sheet)) => sheet.add_text(&text.xml10_content()),
            (Event::Eof, _) => {
                return Ok(sheets.into_iter().map(|sheet| (sheet.name, sheet.extras)).collect());
            }
            _ => {}
        }
    }
}

/// A sheet, as far as it has been read. One tag stands for a run of equal rows, or of equal cells.
#[derive(Default)]
struct OdsSheet {
    name: String,
    extras: Extras,
    rows: Range<u32>,
    columns: Range<u32>,
    /// The current cell's value, if it is a whole number.
    number: Option<u64>,
}

impl OdsSheet {
    fn add_tag(&mut self, tag: &BytesStart) {
        let count = |name| attribute(tag, name).and_then(|count| count.parse().ok()).unwrap_or(1_u32);
        match tag.name().as_ref() {
            "table:table-row" => {
                self.rows = self.rows.end..self.rows.end.saturating_add(count("table:number-rows-repeated"));
                self.columns = 0..0;
            }
            "table:table-cell" | "table:covered-table-cell" => {
                let start = self.columns.end;
                self.columns = start..start.saturating_add(count("table:number-columns-repeated"));
                self.number = attribute(tag, "office:value").and_then(|value| value.parse().ok());
                if let more_rows @ 1.. = count("table:number-rows-spanned").saturating_sub(1) {
                    let row = self.rows.start;
                    self.extras
                        .merged
                        .push(Dimensions::new((row, start), (row.saturating_add(more_rows), start)));
                }
            }
            _ => {}
        }
    }

    fn add_text(&mut self, shown: &str) {
        let Some(number @ 1..) = self.number else { return };
        if has_digits_before(shown, number) {
            for column in self.columns.clone().take(MAX_COLUMNS) {
                self.extras.shown_numbers.insert((column as usize, number), shown.into());
            }
        }
    }
}

/// Whether `shown` is `number` after a leading zero or a calling code, as `06 12` and `+33 6 12` are for 612.
fn has_digits_before(shown: &str, number: u64) -> bool {
    let digits = || shown.replace(|c: char| !c.is_ascii_digit(), "");
    match shown.as_bytes() {
        [b'0', b'0'..=b'9', ..] => digits().parse() == Ok(number),
        [b'+', ..] => digits().strip_suffix(&number.to_string()).is_some_and(|code| !code.is_empty()),
        _ => false,
    }
}

fn attribute(tag: &BytesStart, name: &str) -> Option<String> {
    Some(tag.try_get_attribute(name).ok()??.normalized_value(XmlVersion::Implicit1_0).ok()?.into_owned())
}
