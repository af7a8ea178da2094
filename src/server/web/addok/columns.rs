//! The columns that `/search/csv` and `/reverse/csv` add.

use tonic::Status;

use crate::files::Value;
use crate::geocode::{Feature, IndexError, Kind};

/// What became of a row.
pub enum UploadOutcome<'a> {
    Found(Box<RowMatch<'a>>),
    NotFound,
    /// It holds no address or point.
    Skipped,
    Error,
}

pub struct RowMatch<'a> {
    best: Feature<'a>,
    ban_id: Option<String>,
    next_score: Option<f64>,
}

#[derive(Clone, Copy)]
pub struct AddokColumn {
    pub name: &'static str,
    /// `None` for the status, which every row has.
    of_match: Option<for<'a> fn(&'a RowMatch) -> Value<'a>>,
}

const fn column(name: &'static str, of_match: for<'a> fn(&'a RowMatch) -> Value<'a>) -> AddokColumn {
    AddokColumn { name, of_match: Some(of_match) }
}

const SEARCH: [AddokColumn; 4] = [
    column("longitude", |found| Value::Number(found.best.lon)),
    column("latitude", |found| Value::Number(found.best.lat)),
    column("result_score", |found| Value::share(found.best.score)),
    column("result_score_next", |found| found.next_score.map_or(Value::Empty, Value::share)),
];

const REVERSE: [AddokColumn; 3] = [
    column("result_longitude", |found| Value::Number(found.best.lon)),
    column("result_latitude", |found| Value::Number(found.best.lat)),
    column("result_distance", |found| Value::Number(found.best.distance.unwrap_or_default().round())),
];

const BOTH: [AddokColumn; 15] = [
    column("result_label", |found| Value::Text(found.best.label().into())),
    column("result_type", |found| found.best.kind.name().into()),
    column("result_id", |found| Value::Text(found.best.id().into())),
    column("result_banId", |found| found.ban_id.as_deref().unwrap_or_default().into()),
    column("result_housenumber", |found| Value::Text(found.best.number().into())),
    column("result_name", |found| Value::Text(found.best.name().into())),
    column("result_street", |found| match found.best.kind {
        Kind::Locality => Value::Empty,
        _ => found.best.street.into(),
    }),
    column("result_postcode", |found| found.best.postcode.into()),
    column("result_city", |found| found.best.town.into()),
    column("result_context", |found| Value::Text(found.best.context().into())),
    column("result_citycode", |found| found.best.citycode.into()),
    column("result_oldcitycode", |found| found.best.former_citycode.into()),
    column("result_oldcity", |found| found.best.former_town.into()),
    column("result_district", |found| found.best.district.into()),
    AddokColumn { name: "result_status", of_match: None },
];

impl<'a> UploadOutcome<'a> {
    /// `features` are best first.
    pub fn of(features: &[Feature<'a>]) -> Result<Self, IndexError> {
        let Some(&best) = features.first() else { return Ok(Self::NotFound) };
        let next_score = features.get(1).map(|next| next.score);
        Ok(Self::Found(Box::new(RowMatch { best, ban_id: best.ban_id()?, next_score })))
    }

    fn status(&self) -> &'static str {
        match self {
            Self::Found(_) => "ok",
            Self::NotFound => "not-found",
            Self::Skipped => "skipped",
            Self::Error => "error",
        }
    }
}

impl AddokColumn {
    pub fn all(is_reverse: bool) -> Vec<Self> {
        [if is_reverse { &REVERSE[..] } else { &SEARCH[..] }, &BOTH].concat()
    }

    /// Those of `all` that are named, or every one if none is.
    pub fn chosen(mut all: Vec<Self>, names: &[&str]) -> Result<Vec<Self>, Status> {
        if !names.iter().all(|name| all.iter().any(|column| column.name == *name)) {
            let known: Vec<_> = all.iter().map(|column| column.name).collect();
            return Err(Status::invalid_argument(format!(
                "`result_columns` must be among {}",
                known.join(", ")
            )));
        }
        all.retain(|column| names.is_empty() || names.contains(&column.name));
        Ok(all)
    }

    pub fn value<'a>(&self, outcome: &'a UploadOutcome) -> Value<'a> {
        match (self.of_match, outcome) {
            (None, _) => outcome.status().into(),
            (Some(value), UploadOutcome::Found(found)) => value(found),
            (Some(_), _) => Value::Empty,
        }
    }
}
