//! What geocoding adds to a row.

use std::io::{self, Write};

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use super::reported::Reported;
use crate::envelope::OfficialNames;
use crate::files::answer::{Answer, AnswerColumn, RowError};
use crate::files::value::ColumnType::{Bool, Float64, List, Text};
use crate::files::value::Value;
use crate::files::write::printable;
use crate::geocode::{Location, Position};
use crate::parser::Parse;

pub struct Geocoded {
    pub(super) location: Location,
    /// A call that failed.
    pub(super) error: Option<RowError>,
    /// The line of the decisions file that is about this row.
    pub(super) decision_line: Option<usize>,
    /// Only when there is a report.
    pub(super) reported: Option<Box<Reported>>,
}

impl From<Location> for Geocoded {
    fn from(location: Location) -> Self {
        Self { location, error: None, decision_line: None, reported: None }
    }
}

impl Serialize for Geocoded {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("geocode", &self.location)?;
        map.end()
    }
}

impl Answer for Geocoded {
    const KEYS: &[&str] = &["geocode"];
    /// What people look for comes first.
    const COLUMNS: &[AnswerColumn<Self>] = &[
        AnswerColumn::new("geocode_trusted", Bool, |row| Some(Value::Bool(row.location.is_trusted()))),
        AnswerColumn::new("geocode_label", Text, |row| text(&row.position()?.label)),
        AnswerColumn::new("geocode_lat", Float64, |row| Some(Value::Number(row.position()?.lat))),
        AnswerColumn::new("geocode_lon", Float64, |row| Some(Value::Number(row.position()?.lon))),
        AnswerColumn::new("geocode_type", Text, |row| text(row.position()?.kind.name())),
        AnswerColumn::new("geocode_reason", Text, |row| text(row.location.reason?.name())),
        AnswerColumn::new("geocode_changes", List, |row| Some(row.changes())),
        AnswerColumn::new("geocode_candidates", List, |row| Some(row.candidates())),
        AnswerColumn::new("geocode_decided", Bool, |row| Some(Value::Bool(row.location.is_decided))),
        AnswerColumn::new("geocode_confidence", Float64, |row| {
            Some(Value::Share(row.position()?.confidence))
        }),
        AnswerColumn::new("geocode_radius", Float64, |row| Some(Value::Number(row.position()?.radius))),
        AnswerColumn::new("geocode_score", Float64, |row| Some(Value::Share(row.position()?.score))),
        AnswerColumn::new("geocode_id", Text, |row| text(&row.position()?.id)),
        AnswerColumn::new("geocode_citycode", Text, |row| text(&row.position()?.citycode)),
        AnswerColumn::new("geocode_number", Text, |row| text(&row.position()?.number)),
        AnswerColumn::new("geocode_street", Text, |row| text(&row.position()?.street)),
        AnswerColumn::new("geocode_postcode", Text, |row| text(&row.position()?.postcode)),
        AnswerColumn::new("geocode_town", Text, |row| text(&row.position()?.town)),
        AnswerColumn::new("geocode_former_town", Text, |row| text(&row.position()?.former_town)),
        AnswerColumn::new("geocode_base_date", Text, |row| text(row.location.base_date.as_ref()?.as_str())),
    ];
    const HAS_POINT: bool = true;

    fn describe(&self, output: &mut Vec<u8>) -> io::Result<()> {
        if let Some(Position { label, kind, score, lat, lon, .. }) = &self.location.position {
            writeln!(output, "  {:16}{}  {score:.2}  at {lat}, {lon}", kind.name(), printable(label))?;
        }
        match self.location.reason {
            None if self.location.is_decided => writeln!(output, "  {:16}by a decision", "trusted")?,
            None if self.location.changes.is_empty() => writeln!(output, "  trusted")?,
            None => writeln!(output, "  {:16}with changes: {}", "trusted", self.changes().into_text())?,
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

    fn parse<'a>(&'a self, original: Parse<'a>) -> Parse<'a> {
        self.location.parse(original)
    }

    fn official_names(&self) -> Option<OfficialNames<'_>> {
        let Position { street, postcode, town, former_town, .. } =
            self.position().filter(|_| self.location.is_trusted())?;
        Some(OfficialNames { street, postcode, town, former_town })
    }

    fn error(&self) -> Option<&RowError> {
        self.error.as_ref()
    }

    /// A town's centre would pass for the address, since a map shows no `geocode_trusted`.
    fn point(&self) -> Option<[f64; 2]> {
        self.position().filter(|_| self.location.is_trusted()).map(|position| [position.lon, position.lat])
    }
}

impl Geocoded {
    fn position(&self) -> Option<&Position> {
        self.location.position.as_ref()
    }

    fn changes(&self) -> Value<'_> {
        Value::List(self.location.changes.iter().map(|change| change.name().into()).collect(), " ")
    }

    fn candidates(&self) -> Value<'_> {
        let labels = self.location.candidates.iter().map(|candidate| candidate.distinct_label().into());
        Value::List(labels.collect(), " | ")
    }
}

fn text(text: &str) -> Option<Value<'_>> {
    Some(text.into())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geocode::Reason;

    #[test]
    fn every_key_of_the_json_has_its_column() {
        let json = serde_json::to_value(Location::nowhere(Reason::NotFound)).unwrap();
        for key in json.as_object().unwrap().keys() {
            assert!(Geocoded::COLUMNS.iter().any(|column| column.name == format!("geocode_{key}")), "{key}");
        }
    }
}
