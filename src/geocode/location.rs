//! The result of geocoding one address: a position, and whether to trust it.

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use super::candidate::Candidate;
use super::compare::weights::rounded_down;
use super::date::Date;
use super::official::Kind;
use super::reason::Reason;
use crate::country::france::Citycode;
use crate::parser::{Parse, Parses};

/// The result of geocoding one address.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Location {
    /// If the address is not trusted, this is at most the centre of its town, with a score and a confidence of 0.
    pub position: Option<Position>,
    /// Why the address is not trusted. `None` if it is.
    pub reason: Option<Reason>,
    /// What `position` lacks or has otherwise than the text.
    pub changes: Vec<Change>,
    /// The candidates that were rejected or that tie, best first. Empty if the address is trusted.
    pub candidates: Vec<Position>,
    /// Whether a person's decision placed or rejected the address.
    pub is_decided: bool,
    /// The date of the base that was searched, if it is known. The BAN's licence asks users to give it.
    pub base_date: Option<Date>,
    pub(super) corrected_parse: Option<Box<Parses>>,
}

/// A place in the Base Adresse Nationale (BAN). What does not apply is empty.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Position {
    pub id: String,
    pub label: String,
    #[serde(rename = "type")]
    pub kind: Kind,
    /// How alike the text and the place are, from 0 to 1. It is not a probability.
    pub score: f64,
    /// The probability that this is the place meant.
    pub confidence: f64,
    pub lat: f64,
    pub lon: f64,
    /// In metres. Nine true positions in ten lie within it.
    pub radius: f64,
    /// The INSEE code of the commune, or of the arrondissement.
    pub citycode: String,
    /// With its suffix, as in `12bis`.
    pub number: String,
    pub street: String,
    pub postcode: String,
    pub town: String,
    /// The former commune, within a merged one.
    pub former_town: String,
}

/// A part of an address that was corrected. Abbreviation, case and accents are no change.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Change {
    Number,
    Suffix,
    Street,
    /// As from `rue` to `avenue`. It comes with `Street`, and is the likeliest change to be wrong.
    StreetType,
    Postcode,
    Town,
}

impl Location {
    /// With no position and no candidate.
    pub fn nowhere(reason: Reason) -> Self {
        Self {
            position: None,
            reason: Some(reason),
            changes: Vec::new(),
            candidates: Vec::new(),
            is_decided: false,
            base_date: None,
            corrected_parse: None,
        }
    }

    /// The parse that agrees with the position: `original`, unless the base showed that the street's name starts or
    /// ends elsewhere, or that other words are the number, its suffix or the town.
    pub fn parse<'a>(&'a self, original: Parse<'a>) -> Parse<'a> {
        self.corrected_parse().and_then(|parses| parses.get(0).ok()).unwrap_or(original)
    }

    /// That parse as a batch of one, if it is not the original.
    pub fn corrected_parse(&self) -> Option<&Parses> {
        self.corrected_parse.as_deref()
    }

    pub fn is_trusted(&self) -> bool {
        self.reason.is_none()
    }

    /// That of the position if it is trusted, and else that of the best candidate.
    pub fn best_score(&self) -> Option<f64> {
        self.candidates.first().or(self.position.as_ref()).map(|position| position.score)
    }
}

impl Position {
    pub(super) fn new(candidate: &Candidate, score: f64, confidence: f64) -> Self {
        Self {
            id: candidate.id.as_ref().to_owned(),
            label: candidate.full_label(),
            kind: candidate.kind,
            score,
            confidence: rounded_down(confidence),
            lat: candidate.lat,
            lon: candidate.lon,
            radius: candidate.radius.ceil(),
            citycode: candidate.citycode.to_owned(),
            number: candidate.house_number(),
            street: candidate.street.to_owned(),
            postcode: candidate.postcode.to_owned(),
            town: candidate.town.to_owned(),
            former_town: candidate.former_town.to_owned(),
        }
    }

    /// One that a person chose.
    pub(super) fn chosen(candidate: &Candidate) -> Self {
        Self::new(candidate, 1.0, 1.0)
    }

    /// Its label, with what tells it from its namesakes: a town's department, or a street's former commune.
    pub fn distinct_label(&self) -> String {
        if let Some(code) = Citycode::new(&self.citycode).filter(|_| self.kind == Kind::Municipality) {
            format!("{} ({})", self.label, code.department())
        } else if self.label.contains(&self.former_town) {
            self.label.clone()
        } else {
            format!("{} ({})", self.label, self.former_town)
        }
    }
}

/// One flat object. Without a position, the position's members are null.
impl Serialize for Location {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let position = self.position.as_ref();
        let text = |field: fn(&Position) -> &str| position.map(field).filter(|text| !text.is_empty());
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("id", &text(|position| &position.id))?;
        map.serialize_entry("label", &text(|position| &position.label))?;
        map.serialize_entry("type", &text(|position| position.kind.name()))?;
        map.serialize_entry("score", &position.map(|position| position.score))?;
        map.serialize_entry("confidence", &position.map(|position| position.confidence))?;
        map.serialize_entry("lat", &position.map(|position| position.lat))?;
        map.serialize_entry("lon", &position.map(|position| position.lon))?;
        map.serialize_entry("radius", &position.map(|position| position.radius))?;
        map.serialize_entry("citycode", &text(|position| &position.citycode))?;
        map.serialize_entry("trusted", &self.is_trusted())?;
        map.serialize_entry("decided", &self.is_decided)?;
        map.serialize_entry("reason", &self.reason)?;
        map.serialize_entry("changes", &self.changes)?;
        map.serialize_entry("number", &text(|position| &position.number))?;
        map.serialize_entry("street", &text(|position| &position.street))?;
        map.serialize_entry("postcode", &text(|position| &position.postcode))?;
        map.serialize_entry("town", &text(|position| &position.town))?;
        map.serialize_entry("former_town", &text(|position| &position.former_town))?;
        map.serialize_entry("base_date", &self.base_date)?;
        map.serialize_entry("candidates", &self.candidates)?;
        map.end()
    }
}

impl Change {
    /// Its name in the output.
    pub fn name(self) -> &'static str {
        match self {
            Self::Number => "number",
            Self::Suffix => "suffix",
            Self::Street => "street",
            Self::StreetType => "street_type",
            Self::Postcode => "postcode",
            Self::Town => "town",
        }
    }
}

impl Serialize for Change {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}
