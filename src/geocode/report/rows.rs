//! The rows that the page lists, as three tables: rows point to places, and places to towns.
//!
//! `templates/report/data.js` reads them back.

use std::collections::HashMap;
use std::io;

use serde::Serialize;
use serde_json::{Value, json};

use super::table::CompressedTable;
use crate::geocode::location::{Change, Location, Position};
use crate::geocode::official::Kind;
use crate::geocode::reason::Reason;
use crate::tagging::plain_words;

/// A browser holds no more with ease.
const MOST_ROWS: usize = 1_000_000;
/// Past this, the room that is left goes to the rows that need a look.
const MOST_ROWS_OF_ANY_KIND: usize = MOST_ROWS / 2;
/// Positions are whole numbers of these steps, of about a metre.
const STEPS_PER_DEGREE: f64 = 1e5;

/// What the page shows of a row.
pub struct ReportedRow {
    /// In the input, as a spreadsheet shows it.
    pub number: usize,
    pub output_number: Option<usize>,
    /// What users know the row by, such as a client's name and id.
    pub names: String,
    /// The address.
    pub text: String,
    /// `None` if the row could not be read. No decision applies to such a row.
    pub query: Option<String>,
    pub error: Option<String>,
    /// What the geocoder found, before any decision.
    pub found: Location,
    /// That of the text, sent to a service without being parsed.
    pub raw_score: Option<f64>,
}

#[derive(Default)]
pub struct RowList {
    rows: CompressedTable,
    places: CompressedTable,
    towns: CompressedTable,
    place_indexes: HashMap<PlaceRecord, usize>,
    /// By citycode, name, postcode and former town: each one's index, and its first position.
    known_towns: HashMap<[String; 4], (usize, [i32; 2])>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct RowRecord<'a> {
    /// Its numbers less its index, which seldom change from row to row.
    number_offsets: (usize, Option<usize>),
    names: &'a str,
    /// Side by side, the query takes little room. It is empty if it only repeats the text.
    text_and_query: (&'a str, Option<&'a str>),
    error: Option<&'a str>,
    reason: Option<Reason>,
    changes: &'a [Change],
    position: Option<usize>,
    candidates: Vec<usize>,
    /// In hundredths, rounded down. The candidates', or else the position's.
    scores: Vec<u8>,
    confidences: Vec<u8>,
    decided_place: Option<usize>,
    is_place_gone: bool,
}

#[derive(Serialize, PartialEq, Eq, Hash)]
#[serde(rename_all = "camelCase")]
struct PlaceRecord {
    town: usize,
    /// With `*` for the town's citycode.
    id: String,
    kind: &'static str,
    /// Its label without the postcode and the town, unless it is a town.
    name: String,
    /// In steps from the town's first position.
    north: i32,
    east: i32,
    /// In metres.
    radius: u32,
}

#[derive(Serialize)]
struct ReportedTown<'a> {
    names: &'a [String; 4],
    /// In steps.
    origin: [i32; 2],
}

impl RowList {
    pub fn add(&mut self, row: &ReportedRow, location: &Location) -> io::Result<()> {
        let index = self.rows.records;
        let needs_a_look = !location.is_trusted() || !location.changes.is_empty() || location.is_decided;
        if index >= if needs_a_look { MOST_ROWS } else { MOST_ROWS_OF_ANY_KIND } {
            return Ok(());
        }
        let found = &row.found;
        let scored = if found.is_trusted() { found.position.as_slice() } else { &found.candidates };
        let decided_place =
            location.position.as_ref().filter(|place| location.is_decided && place.kind != Kind::Point);
        let query =
            row.query.as_deref().map(|query| if query == plain_words(&row.text) { "" } else { query });
        let offset = |number: usize| number.saturating_sub(index);
        let record = RowRecord {
            number_offsets: (offset(row.number), row.output_number.map(offset)),
            names: &row.names,
            text_and_query: (&row.text, query),
            error: row.error.as_deref(),
            reason: found.reason,
            changes: &found.changes,
            position: found.position.as_ref().map(|place| self.place_index(place)).transpose()?,
            candidates: found
                .candidates
                .iter()
                .map(|place| self.place_index(place))
                .collect::<Result<_, _>>()?,
            scores: scored.iter().map(|place| hundredths(place.score)).collect(),
            confidences: scored.iter().map(|place| hundredths(place.confidence)).collect(),
            decided_place: decided_place.map(|place| self.place_index(place)).transpose()?,
            is_place_gone: location.reason == Some(Reason::PlaceGone),
        };
        self.rows.push(&record).map(drop)
    }

    pub fn finish(self) -> io::Result<Value> {
        Ok(
            json!({ "rows": self.rows.finish()?, "places": self.places.finish()?, "towns": self.towns.finish()? }),
        )
    }

    fn place_index(&mut self, place: &Position) -> io::Result<usize> {
        let steps = [place.lat, place.lon].map(|degrees| (degrees * STEPS_PER_DEGREE).round() as i32);
        let (town, origin) = self.town_of(place, steps)?;
        let record = PlaceRecord {
            town,
            id: place
                .id
                .strip_prefix(&place.citycode)
                .map_or_else(|| place.id.clone(), |rest| format!("*{rest}")),
            kind: place.kind.name(),
            name: match place.kind {
                Kind::Municipality => place.label.clone(),
                _ => format!("{} {}", place.number, place.street).trim().to_owned(),
            },
            north: steps[0].saturating_sub(origin[0]),
            east: steps[1].saturating_sub(origin[1]),
            radius: place.radius as u32,
        };
        if let Some(&index) = self.place_indexes.get(&record) {
            return Ok(index);
        }
        let index = self.places.push(&record)?;
        self.place_indexes.insert(record, index);
        Ok(index)
    }

    fn town_of(&mut self, place: &Position, steps: [i32; 2]) -> io::Result<(usize, [i32; 2])> {
        let names = [&place.citycode, &place.town, &place.postcode, &place.former_town].map(String::clone);
        if let Some(&known) = self.known_towns.get(&names) {
            return Ok(known);
        }
        let town = (self.towns.push(&ReportedTown { names: &names, origin: steps })?, steps);
        self.known_towns.insert(names, town);
        Ok(town)
    }
}

/// Rounded down, so that no score seems to reach a cutoff that it misses.
fn hundredths(share: f64) -> u8 {
    (share * 100.0 + 1e-7) as u8
}
