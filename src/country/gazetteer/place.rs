//! What the gazetteer says of a town.

use serde::{Deserialize, Serialize};

use crate::country::Country;
use crate::country::france::Citycode;

/// Somewhere that a name or a postcode stands for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub country: Country,
    /// In France: the present commune's, or an arrondissement's for its own postcodes.
    pub citycode: Option<Citycode>,
    pub kind: PlaceKind,
}

impl Place {
    /// The commune's code, also for an arrondissement.
    pub fn city(self) -> Option<Citycode> {
        self.citycode.map(Citycode::city)
    }
}

/// What kind of name a place goes by.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum PlaceKind {
    Current,
    /// That of a commune that was merged or renamed.
    Former,
    /// One that the post uses, such as `La Défense`.
    Postal,
}

/// A place's class of population.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Size {
    Village,
    /// From 2,000 people.
    Town,
    /// From 20,000.
    City,
}

impl Size {
    pub(super) const ALL: [Self; 3] = [Self::Village, Self::Town, Self::City];
}
