//! Adds the nearest address to each row of a file of points.

use std::io::{self, Write};

use serde::Serialize;

use super::answer::{Answer, AnswerColumn, RowError};
use super::rows::Row;
use super::value::ColumnType::{Float64, Text};
use super::value::Value;
use super::write::printable;
use crate::geocode::{Coordinates, Date, Feature, Geocoder, IndexError, Kind, ReverseOptions};
use crate::parser::{Address, Backend, BackendError, Input, Parses};

const CHUNK_ROWS: usize = 1024;

/// What `reverse` adds to a row.
#[derive(Serialize)]
pub struct Reversed {
    #[serde(rename = "reverse")]
    nearest: Option<Nearest>,
    #[serde(skip)]
    error: Option<RowError>,
}

#[derive(Serialize)]
struct Nearest {
    label: String,
    /// In metres, to the decimetre.
    distance: f64,
    lat: f64,
    lon: f64,
    #[serde(rename = "type")]
    kind: Kind,
    id: String,
    citycode: String,
    number: String,
    street: String,
    postcode: String,
    town: String,
    former_town: String,
    base_date: Option<Date>,
}

impl Reversed {
    /// A row with no point gets no address and no error.
    pub fn of(row: Row, geocoder: &Geocoder, options: &ReverseOptions) -> Result<Self, IndexError> {
        let point = match row.fault().map_or_else(|| point_of(row), |fault| Err(fault.clone())) {
            Ok(Some(point)) => point,
            outcome => return Ok(Self { nearest: None, error: outcome.err() }),
        };
        let found = geocoder.reverse(point, options)?;
        let nearest = found.features.first().map(|feature| Nearest::new(feature, geocoder.base_date()));
        Ok(Self { nearest, error: None })
    }

    pub fn is_found(&self) -> bool {
        self.nearest.is_some()
    }

    fn text(&self, field: fn(&Nearest) -> &str) -> Option<Value<'_>> {
        self.nearest.as_ref().map(|nearest| field(nearest).into())
    }

    fn number(&self, field: fn(&Nearest) -> f64) -> Option<Value<'_>> {
        self.nearest.as_ref().map(|nearest| Value::Number(field(nearest)))
    }
}

impl Nearest {
    fn new(feature: &Feature, base_date: Option<Date>) -> Self {
        Self {
            label: feature.label(),
            distance: (feature.distance.unwrap_or_default() * 10.0).round() / 10.0,
            lat: feature.lat,
            lon: feature.lon,
            kind: feature.kind,
            id: feature.id(),
            citycode: feature.citycode.into(),
            number: feature.number(),
            street: feature.street.into(),
            postcode: feature.postcode.into(),
            town: feature.town.into(),
            former_town: feature.former_town.into(),
            base_date,
        }
    }
}

/// `None` if the row's columns for it are empty.
pub fn point_of(row: Row) -> Result<Option<Coordinates>, RowError> {
    point_in(row, row.layout().address.indexes())
}

/// From two cells, or from one such as `48.84, 2.31`. Decimal commas are read where they cannot be mistaken.
pub fn point_in(row: Row, columns: impl IntoIterator<Item = usize>) -> Result<Option<Coordinates>, RowError> {
    let mut cells = columns.into_iter().map(|index| row.value(index).into_text());
    let (first, second) = (cells.next().unwrap_or_default(), cells.next());
    let (lat, lon) = match &second {
        Some(second) => (first.trim(), second.trim()),
        None => {
            let both = first.trim();
            [";", ", ", "\t", " ", ","]
                .into_iter()
                .find_map(|separator| both.split_once(separator))
                .unwrap_or((both, ""))
        }
    };
    if lat.is_empty() && lon.is_empty() {
        return Ok(None);
    }
    let degrees = |text: &str| text.trim().parse().or_else(|_| text.trim().replace(',', ".").parse()).ok();
    let point = degrees(lat).zip(degrees(lon)).and_then(|(lat, lon)| Coordinates::new(lat, lon));
    let problem = "has no latitude from -90 to 90 and longitude from -180 to 180, in decimal degrees";
    point.map(Some).ok_or_else(|| RowError::invalid(format!("line {} {problem}", row.line())))
}

impl Answer for Reversed {
    const KEYS: &[&str] = &["reverse"];
    const COLUMNS: &[AnswerColumn<Self>] = &[
        AnswerColumn::new("reverse_label", Text, |row| row.text(|nearest| &nearest.label)),
        AnswerColumn::new("reverse_distance", Float64, |row| row.number(|nearest| nearest.distance)),
        AnswerColumn::new("reverse_lat", Float64, |row| row.number(|nearest| nearest.lat)),
        AnswerColumn::new("reverse_lon", Float64, |row| row.number(|nearest| nearest.lon)),
        AnswerColumn::new("reverse_type", Text, |row| row.text(|nearest| nearest.kind.name())),
        AnswerColumn::new("reverse_id", Text, |row| row.text(|nearest| &nearest.id)),
        AnswerColumn::new("reverse_citycode", Text, |row| row.text(|nearest| &nearest.citycode)),
        AnswerColumn::new("reverse_number", Text, |row| row.text(|nearest| &nearest.number)),
        AnswerColumn::new("reverse_street", Text, |row| row.text(|nearest| &nearest.street)),
        AnswerColumn::new("reverse_postcode", Text, |row| row.text(|nearest| &nearest.postcode)),
        AnswerColumn::new("reverse_town", Text, |row| row.text(|nearest| &nearest.town)),
        AnswerColumn::new("reverse_former_town", Text, |row| row.text(|nearest| &nearest.former_town)),
        AnswerColumn::new("reverse_base_date", Text, |row| {
            Some(row.nearest.as_ref()?.base_date.as_ref()?.as_str().into())
        }),
        AnswerColumn::new("reverse_error", Text, |row| Some(row.error.as_ref()?.message.as_str().into())),
    ];
    const HAS_POINT: bool = true;
    const HAS_PARSE: bool = false;

    fn describe(&self, output: &mut Vec<u8>) -> io::Result<()> {
        match &self.nearest {
            Some(Nearest { kind, label, distance, .. }) => {
                writeln!(output, "  {:16}{}  {distance} m away", kind.name(), printable(label))
            }
            None if self.error.is_none() => writeln!(output, "  nothing is near"),
            None => Ok(()),
        }
    }

    fn error(&self) -> Option<&RowError> {
        self.error.as_ref()
    }

    fn point(&self) -> Option<[f64; 2]> {
        self.nearest.as_ref().map(|nearest| [nearest.lon, nearest.lat])
    }
}

/// The parser of a job whose rows hold no address. It finds nothing in any text.
pub struct NoParser;

impl Backend for NoParser {
    fn labels(&self) -> &[String] {
        &[]
    }

    fn batch_texts(&self) -> usize {
        CHUNK_ROWS
    }

    fn parse_many(&self, inputs: &[Input], parses: &mut Parses) -> Result<(), BackendError> {
        let nothing = Address::default();
        parses.clear();
        inputs.iter().for_each(|_| parses.push("", &nothing));
        Ok(())
    }
}
