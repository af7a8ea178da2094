//! What a person decided about one address, and how that overrules a geocoder.

use serde::Serialize;

use crate::country::france::Citycode;
use crate::geocode::candidate::Candidate;
use crate::geocode::location::{Location, Position};
use crate::geocode::official::{Kind, OfficialPlace};
use crate::geocode::reason::Reason;
use crate::tagging::plain_words;

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Decision {
    /// In the file.
    #[serde(skip)]
    pub line: usize,
    pub(super) address: String,
    pub(super) choice: Choice,
    pub(super) other_cells: Vec<String>,
}

#[derive(Debug, PartialEq, Serialize)]
#[serde(tag = "decision", rename_all = "lowercase")]
pub(super) enum Choice {
    Place(ChosenPlace),
    Position { lat: f64, lon: f64 },
    Reject,
}

/// A house, a street or a town's centre. Its position is not stored, so that it follows the base.
#[derive(Debug, PartialEq, Serialize)]
pub struct ChosenPlace {
    pub id: String,
    /// It may be empty.
    pub label: String,
}

impl Decision {
    /// What replaces the location that the geocoder `found`. If the chosen place is not among those that it offered,
    /// `look_up` is asked for the base's places with that id.
    pub fn apply<E>(
        &self,
        found: &Location,
        look_up: impl FnOnce(&ChosenPlace) -> Result<Vec<Position>, E>,
    ) -> Result<Location, E> {
        let position = match &self.choice {
            Choice::Reject => {
                return Ok(Location { is_decided: true, ..Location::nowhere(Reason::Rejected) });
            }
            &Choice::Position { lat, lon } => {
                let official = OfficialPlace { kind: Kind::Point, lat, lon, ..OfficialPlace::default() };
                Some(Position::chosen(&Candidate { official, ..Candidate::default() }))
            }
            Choice::Place(place) => match place.among(found.candidates.iter().chain(&found.position)) {
                Some(offered) => Some(offered),
                None => place.among(&look_up(place)?),
            },
        };
        let is_confirmed = position.as_ref().zip(found.position.as_ref()).is_some_and(|(a, b)| a.id == b.id);
        Ok(Location {
            base_date: found.base_date,
            corrected_parse: found.corrected_parse.clone().filter(|_| is_confirmed),
            ..position.map_or_else(|| back_to_review(found), trusted_at)
        })
    }
}

fn trusted_at(position: Position) -> Location {
    let position = Some(Position { score: 1.0, confidence: 1.0, ..position });
    Location { position, reason: None, is_decided: true, ..Location::nowhere(Reason::NotFound) }
}

/// The decision may have overruled the place that the geocoder trusts, so that place becomes a mere candidate.
fn back_to_review(found: &Location) -> Location {
    if found.is_trusted() {
        let candidates = found.position.iter().cloned().collect();
        Location { candidates, ..Location::nowhere(Reason::PlaceGone) }
    } else {
        Location { reason: Some(Reason::PlaceGone), ..found.clone() }
    }
}

impl ChosenPlace {
    /// The BAN's ids start with their commune's code. Those of a local base may not.
    pub fn citycode(&self) -> Option<Citycode> {
        Citycode::new(self.id.split('_').next()?)
    }

    /// An id is not enough: a hamlet shares that of its largest street, a long street has a part for each postcode,
    /// and a rebuilt base can give an id to another street.
    fn among<'a>(&self, positions: impl IntoIterator<Item = &'a Position>) -> Option<Position> {
        let letters = |text: &str| plain_words(text).replace(' ', "");
        let label = letters(&self.label);
        let name = |position: &Position| match position.kind {
            Kind::Municipality => letters(&position.town),
            _ => letters(&format!("{}{}", position.number, position.street)),
        };
        let is_chosen = |position: &&Position| {
            position.id == self.id && (label.is_empty() || label.starts_with(&name(position)))
        };
        let likeness = |position: &&Position| {
            (position.kind != Kind::Locality, label.contains(&position.postcode), name(position).len())
        };
        positions.into_iter().filter(is_chosen).max_by_key(likeness).cloned()
    }
}
