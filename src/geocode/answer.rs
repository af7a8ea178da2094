//! A row's parse, with its position and the verdict on it.

use std::io::{self, Write};

use serde::Serialize;

use super::doubt::{Doubt, judge};
use super::hit::Hit;
use super::query::query_of;
use super::survey::Findings;
use crate::files::{Answer, RowError, Value, printable};
use crate::parser::{Address, Parse};

const COLUMNS: [&str; 9] = [
    "geocode_id",
    "geocode_label",
    "geocode_type",
    "geocode_score",
    "geocode_lat",
    "geocode_lon",
    "geocode_citycode",
    "geocode_trusted",
    "geocode_reason",
];
/// gRPC's code.
const UNAVAILABLE: i32 = 14;

pub(super) struct Parsed {
    pub address: Option<Address>,
    pub error: Option<RowError>,
}

#[derive(Serialize)]
pub struct Geocoded {
    #[serde(skip)]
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
    pub fn new(parse: Result<Parse, &RowError>, findings: &Findings, cutoff: f64) -> anyhow::Result<Self> {
        let mut parsed = Parsed { address: parse.ok().map(Parse::to_address), error: parse.err().cloned() };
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
    const KEYS: &[&str] = &["geocode"];
    const COLUMNS: &[&str] = &COLUMNS;
    const HAS_POINT: bool = true;

    fn cells(&self) -> impl Iterator<Item = Value<'_>> {
        let text = |text: &str| Value::Text(text.to_owned().into());
        let place = self.place().map_or(
            [const { Value::Empty }; 7],
            |Place { id, label, kind, score, lat, lon, citycode, .. }| {
                let citycode = citycode.as_deref().map_or(Value::Empty, text);
                [
                    text(id),
                    text(label),
                    text(kind),
                    Value::share(*score),
                    Value::Number(*lat),
                    Value::Number(*lon),
                    citycode,
                ]
            },
        );
        let verdict = [
            Value::Bool(self.doubt.is_none()),
            self.doubt.map_or(Value::Empty, |doubt| text(doubt.words().0)),
        ];
        place.into_iter().chain(verdict)
    }

    fn describe(&self, output: &mut Vec<u8>) -> io::Result<()> {
        if let Some(Place { label, kind, score, lat, lon, .. }) = self.place() {
            writeln!(output, "  {:16}{}  {score:.2}  at {lat}, {lon}", printable(kind), printable(label))?;
        }
        match self.doubt {
            None => writeln!(output, "  trusted"),
            Some(doubt) => writeln!(output, "  {:16}{}", "not trusted", doubt.words().1),
        }
    }

    fn error(&self) -> Option<&RowError> {
        self.parsed.error.as_ref()
    }

    fn point(&self) -> Option<[f64; 2]> {
        self.place().map(|place| [place.lon, place.lat])
    }
}
