//! What geocoding adds to a row.

use std::io::{self, Write};

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use crate::files::{Answer, RowError, Value, printable};
use crate::geocode::report::RowToReview;
use crate::geocode::{Location, Position, Reason};

pub struct Geocoded {
    pub(super) location: Location,
    /// A call that failed.
    pub(super) error: Option<RowError>,
    pub(super) raw_score: Option<f64>,
    /// Only when there is a report, and the row is not trusted.
    pub(super) to_review: Option<Box<RowToReview>>,
}

impl Serialize for Geocoded {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        match self.location.reason {
            Some(Reason::Error) => {}
            Some(Reason::NotFound | Reason::NoQuery) => map.serialize_entry("geocode", &None::<Location>)?,
            _ => map.serialize_entry("geocode", &self.location)?,
        }
        map.end()
    }
}

impl Answer for Geocoded {
    const KEYS: &[&str] = &["geocode"];
    const COLUMNS: &[&str] = &[
        "geocode_id",
        "geocode_label",
        "geocode_type",
        "geocode_score",
        "geocode_lat",
        "geocode_lon",
        "geocode_citycode",
        "geocode_trusted",
        "geocode_reason",
        "geocode_changes",
        "geocode_number",
        "geocode_street",
        "geocode_postcode",
        "geocode_town",
        "geocode_former_town",
        "geocode_candidates",
    ];
    const HAS_POINT: bool = true;

    fn cells(&self) -> impl Iterator<Item = Value<'_>> {
        let position = self.location.position.as_ref();
        let cell = |value: fn(&Position) -> Value| position.map_or(Value::Empty, value);
        let list = |text: String| if text.is_empty() { Value::Empty } else { Value::Text(text.into()) };
        let candidates: Vec<_> = self.location.candidates.iter().map(Position::distinct_label).collect();
        [
            cell(|position| Value::from(&*position.id)),
            cell(|position| Value::from(&*position.label)),
            cell(|position| Value::from(position.kind.name())),
            cell(|position| Value::share(position.score)),
            cell(|position| Value::Number(position.lat)),
            cell(|position| Value::Number(position.lon)),
            cell(|position| Value::from(&*position.citycode)),
            Value::Bool(self.location.is_trusted()),
            Value::from(self.location.reason.map_or("", Reason::name)),
            list(self.changes()),
            cell(|position| Value::from(&*position.number)),
            cell(|position| Value::from(&*position.street)),
            cell(|position| Value::from(&*position.postcode)),
            cell(|position| Value::from(&*position.town)),
            cell(|position| Value::from(&*position.former_town)),
            list(candidates.join(" | ")),
        ]
        .into_iter()
    }

    fn describe(&self, output: &mut Vec<u8>) -> io::Result<()> {
        if let Some(Position { label, kind, score, lat, lon, .. }) = &self.location.position {
            writeln!(output, "  {:16}{}  {score:.2}  at {lat}, {lon}", kind.name(), printable(label))?;
        }
        match self.location.reason {
            None if self.location.changes.is_empty() => writeln!(output, "  trusted")?,
            None => writeln!(output, "  {:16}with changes: {}", "trusted", self.changes())?,
            Some(reason) => writeln!(output, "  {:16}{}", "not trusted", reason.meaning())?,
        }
        self.location.candidates.iter().try_for_each(|candidate| {
            writeln!(
                output,
                "  {:16}{}  {:.2}",
                "candidate",
                printable(&candidate.distinct_label()),
                candidate.score
            )
        })
    }

    fn error(&self) -> Option<&RowError> {
        self.error.as_ref()
    }

    fn point(&self) -> Option<[f64; 2]> {
        self.location.position.as_ref().map(|position| [position.lon, position.lat])
    }
}

impl Geocoded {
    fn changes(&self) -> String {
        self.location.changes.iter().map(|change| change.name()).collect::<Vec<_>>().join(" ")
    }
}
