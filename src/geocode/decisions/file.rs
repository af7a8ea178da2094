//! Reads a file of decisions, as the page saved it or as a spreadsheet saved it again.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::fs::File;
use std::io::Read;
use std::ops::Range;
use std::path::Path;

use serde::Serialize;

use super::decision::{Choice, ChosenPlace, Decision};
use super::error::{DecisionsError, FORMAT, LineFault, MAX_BYTES};
use crate::ban::{SEPARATORS, with_leading_zero};
use crate::tagging::plain_words;

const COLUMNS: [&str; 7] = ["address", "decision", "id", "label", "lat", "lon", "format"];
const DECISIONS: [&str; 3] = ["place", "position", "reject"];
/// A few titles may come before the header.
const HEADER_WITHIN: usize = 20;
/// The latitudes and longitudes of each part of France that could be typed the wrong way round. The Pacific's longitudes
/// are no latitudes. `templates/report/geometry.js` has the same list.
const FRANCE: [[Range<f64>; 2]; 6] = [
    [41.0..52.0, -6.0..10.0],   // The mainland and Corsica
    [14.0..19.0, -64.0..-60.0], // The Antilles
    [2.0..6.0, -55.0..-51.0],   // Guyane
    [-22.0..-20.0, 55.0..56.0], // La Réunion
    [-14.0..-12.0, 44.0..46.0], // Mayotte
    [46.0..48.0, -57.0..-56.0], // Saint-Pierre-et-Miquelon
];

#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct DecisionFile {
    /// The headings of the columns that people added, such as one for notes.
    other_columns: Vec<String>,
    /// In the file's order.
    pub entries: Vec<Decision>,
    /// From an address's plain words to its place in `entries`.
    #[serde(skip)]
    pub by_address: HashMap<String, usize>,
}

/// A row of the file, and the line on which it starts.
type NumberedRecord = (usize, csv::StringRecord);

struct DecisionColumns {
    /// Where each of `COLUMNS` is.
    own: [Option<usize>; COLUMNS.len()],
    /// Where the columns that people added are.
    others: Vec<usize>,
    width: usize,
}

pub fn read(path: &Path) -> Result<DecisionFile, DecisionsError> {
    let mut bytes = Vec::new();
    if File::open(path)?.take(MAX_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_BYTES {
        return Err(DecisionsError::TooLarge);
    }
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) => parse(&text.replace("\r\n", "\n").replace('\r', "\n")),
        _ => Err(DecisionsError::NotUtf8),
    }
}

fn parse(text: &str) -> Result<DecisionFile, DecisionsError> {
    let from_header = |separator| {
        let mut records = records(text, separator);
        let (_, names) = records.by_ref().take(HEADER_WITHIN).find(|(_, cells)| is_header(cells))?;
        Some((names, records))
    };
    let (names, records) = SEPARATORS.into_iter().find_map(from_header).ok_or(DecisionsError::NoHeader)?;
    let header = DecisionColumns::new(&names)?;
    let mut decisions = DecisionFile { other_columns: header.other_cells(&names), ..DecisionFile::default() };
    // Two files that were joined have two headers.
    for (line, cells) in records.filter(|(_, cells)| *cells != names) {
        let at_line = |fault| DecisionsError::Line { line, fault };
        if header.has_run_on(&cells) {
            return Err(at_line(LineFault::OpenQuote));
        }
        add(&mut decisions, header.decision(line, &cells).map_err(at_line)?).map_err(at_line)?;
    }
    Ok(decisions)
}

/// Those that are not blank.
fn records(text: &str, separator: u8) -> impl Iterator<Item = NumberedRecord> {
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(separator).has_headers(false).flexible(true).trim(csv::Trim::All);
    // Text in memory, with rows of any width, cannot fail to be read.
    let records = builder.from_reader(text.as_bytes()).into_records().flatten();
    records.filter(|cells| !cells.as_slice().is_empty()).filter_map(|cells| {
        // The library's position is that of the empty lines before a record.
        let start = cells.position()?;
        let empty_lines = text.bytes().skip(start.byte() as usize).take_while(|&byte| byte == b'\n').count();
        Some((start.line() as usize + empty_lines, cells))
    })
}

fn is_header(cells: &csv::StringRecord) -> bool {
    COLUMNS[..2].iter().all(|column| cells.iter().any(|cell| cell.eq_ignore_ascii_case(column)))
}

fn add(decisions: &mut DecisionFile, decision: Decision) -> Result<(), LineFault> {
    let address = plain_words(&decision.address);
    if address.is_empty() {
        return Err(LineFault::NoAddress);
    }
    match decisions.by_address.entry(address) {
        Entry::Vacant(entry) => {
            entry.insert(decisions.entries.len());
            decisions.entries.push(decision);
        }
        Entry::Occupied(entry) => {
            let earlier = &decisions.entries[*entry.get()];
            if earlier.choice != decision.choice {
                return Err(LineFault::Conflict(earlier.line));
            }
        }
    }
    Ok(())
}

impl DecisionColumns {
    fn new(names: &csv::StringRecord) -> Result<Self, DecisionsError> {
        let mut header = Self { own: Default::default(), others: Vec::new(), width: names.len() };
        for (index, name) in names.iter().enumerate() {
            match COLUMNS.iter().position(|column| name.eq_ignore_ascii_case(column)) {
                Some(own) if header.own[own].is_some() => {
                    return Err(DecisionsError::RepeatedColumn(COLUMNS[own]));
                }
                Some(own) => header.own[own] = Some(index),
                None => header.others.push(index),
            }
        }
        Ok(header)
    }

    fn other_cells(&self, cells: &csv::StringRecord) -> Vec<String> {
        self.others.iter().map_while(|&index| cells.get(index)).map(str::to_owned).collect()
    }

    /// Whether a stray quote has run the next lines into a cell. Only people's notes may hold line breaks.
    fn has_run_on(&self, cells: &csv::StringRecord) -> bool {
        let is_decision = |line: &str| {
            let mut pieces = line.split(SEPARATORS.map(char::from)).map(|cell| cell.trim_matches([' ', '"']));
            line.contains(SEPARATORS.map(char::from))
                && pieces.any(|cell| DECISIONS.iter().any(|name| cell.eq_ignore_ascii_case(name)))
        };
        let has_run_on = |(index, cell): (usize, &str)| {
            cell.contains('\n') && (self.own.contains(&Some(index)) || cell.lines().any(is_decision))
        };
        cells.iter().enumerate().any(has_run_on)
    }

    fn decision(&self, line: usize, cells: &csv::StringRecord) -> Result<Decision, LineFault> {
        let [address, decision, id, label, lat, lon, format] =
            self.own.map(|index| index.and_then(|index| cells.get(index)).unwrap_or_default());
        if cells.iter().skip(self.width).any(|cell| !cell.is_empty()) {
            return Err(LineFault::ExtraCells);
        }
        if !format.is_empty() && number(format) != Some(FORMAT.into()) {
            return Err(LineFault::OtherFormat);
        }
        let choice = match decision.to_ascii_lowercase().as_str() {
            "place" if id.is_empty() => return Err(LineFault::NoId),
            "place" if !lat.is_empty() || !lon.is_empty() => return Err(LineFault::PlaceAndPosition),
            "place" => {
                Choice::Place(ChosenPlace { id: with_leading_zero(id).into(), label: label.to_owned() })
            }
            "position" => position(lat, lon)?,
            "reject" => Choice::Reject,
            _ => return Err(LineFault::UnknownDecision),
        };
        Ok(Decision { line, address: address.to_owned(), choice, other_cells: self.other_cells(cells) })
    }
}

fn position(lat: &str, lon: &str) -> Result<Choice, LineFault> {
    let degrees = |text, most: f64| number(text).filter(|degrees| degrees.abs() <= most);
    // Other programs write two zeros where they have no position.
    let position = degrees(lat, 90.0).zip(degrees(lon, 180.0)).filter(|&position| position != (0.0, 0.0));
    let (lat, lon) = position.ok_or(LineFault::NoPosition)?;
    if FRANCE.iter().any(|[lats, lons]| lats.contains(&lon) && lons.contains(&lat)) {
        return Err(LineFault::SwappedPosition);
    }
    Ok(Choice::Position { lat, lon })
}

/// With a decimal point or comma. Web pages write a typographic minus sign.
fn number(text: &str) -> Option<f64> {
    text.replace(',', ".").replace('−', "-").parse().ok()
}
