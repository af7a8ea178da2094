//! A row's parse, with its position and the verdict on it.

use std::io::{self, Write};

use serde::Serialize;

use super::hit::Hit;
use super::query::query_of;
use super::survey::Findings;
use super::trust::{Doubt, judge};
use crate::files::{Answer, Cell, Parsed, RowError, printable};

const COLUMNS: [&str; 9] = ["id", "label", "type", "score", "lat", "lon", "citycode", "trusted", "reason"];
/// gRPC's code.
const UNAVAILABLE: i32 = 14;

#[derive(Serialize)]
pub struct Geocoded {
    #[serde(flatten)]
    pub(super) parsed: Parsed,
    /// Null when nothing was found, and absent when the row has an error.
    #[serde(skip_serializing_if = "Option::is_none")]
    geocode: Option<Option<Place>>,
    /// `None` when the row is trusted.
    #[serde(skip)]
    pub(super) doubt: Option<Doubt>,
}

#[derive(Serialize)]
pub(super) struct Place {
    id: String,
    pub label: String,
    #[serde(rename = "type")]
    kind: String,
    pub score: f64,
    lat: f64,
    lon: f64,
    citycode: Option<String>,
    trusted: bool,
    reason: Option<Doubt>,
}

impl Geocoded {
    pub fn new(mut parsed: Parsed, findings: &Findings, cutoff: f64) -> anyhow::Result<Self> {
        let Some(address) = &parsed.address else {
            return Ok(Self { parsed, geocode: None, doubt: Some(Doubt::Error) });
        };
        let (geocode, doubt) = match query_of(address).map(|query| findings.get(query)).transpose()? {
            None => (Some(None), Some(Doubt::NoQuery)),
            Some(Err(failure)) => {
                parsed.error = Some(RowError { code: UNAVAILABLE, message: failure.to_string() });
                (None, Some(Doubt::Error))
            }
            Some(Ok(hits)) => match judge(address, &hits, cutoff) {
                None => (Some(None), Some(Doubt::NotFound)),
                Some((hit, reason)) => {
                    let Hit { id, label, kind, score, position: [lon, lat], citycode, .. } = hit.clone();
                    let place = Place {
                        id,
                        label,
                        kind,
                        score,
                        lat,
                        lon,
                        citycode,
                        trusted: reason.is_none(),
                        reason,
                    };
                    (Some(Some(place)), reason)
                }
            },
        };
        Ok(Self { parsed, geocode, doubt })
    }

    pub(super) fn place(&self) -> Option<&Place> {
        self.geocode.as_ref()?.as_ref()
    }
}

impl Answer for Geocoded {
    const KEYS: &[&str] = &["spans", "fields", "normalized", "query", "confidence", "error", "geocode"];

    fn columns(labels: &[String]) -> Vec<String> {
        Parsed::columns(labels).into_iter().chain(COLUMNS.map(|name| format!("geocode_{name}"))).collect()
    }

    fn cells(&self, labels: &[String]) -> Vec<Cell> {
        let text = |text: &str| Cell::Text(text.to_owned());
        let place = self.place().map_or(
            [const { Cell::Empty }; 7],
            |Place { id, label, kind, score, lat, lon, citycode, .. }| {
                let citycode = citycode.as_deref().map_or(Cell::Empty, text);
                [
                    text(id),
                    text(label),
                    text(kind),
                    Cell::share(*score),
                    Cell::Number(*lat, None),
                    Cell::Number(*lon, None),
                    citycode,
                ]
            },
        );
        let verdict =
            [Cell::Bool(self.doubt.is_none()), self.doubt.map_or(Cell::Empty, |doubt| text(doubt.words().0))];
        self.parsed.cells(labels).into_iter().chain(place).chain(verdict).collect()
    }

    fn describe(&self, output: &mut Vec<u8>) -> io::Result<()> {
        self.parsed.describe(output)?;
        if let Some(Place { label, kind, score, lat, lon, .. }) = self.place() {
            writeln!(output, "  {:16}{}  {score:.2}  at {lat}, {lon}", printable(kind), printable(label))?;
        }
        match self.doubt {
            None => writeln!(output, "  trusted"),
            Some(doubt) => writeln!(output, "  {:16}{}", "not trusted", doubt.words().1),
        }
    }

    fn has_failed(&self) -> bool {
        self.parsed.has_failed()
    }
}
