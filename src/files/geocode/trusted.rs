//! How many rows of a run are trusted, by how precisely they are placed.

use std::fmt;

use crate::geocode::{Kind, Location};

#[derive(Default)]
pub struct TrustedCounts {
    houses: usize,
    /// With the hamlets.
    streets: usize,
    towns: usize,
}

impl TrustedCounts {
    pub fn count(&mut self, location: &Location) {
        match location.position.as_ref().filter(|_| location.is_trusted()).map(|position| position.kind) {
            Some(Kind::HouseNumber | Kind::Point) => self.houses += 1,
            Some(Kind::Street | Kind::Locality) => self.streets += 1,
            Some(Kind::Municipality) => self.towns += 1,
            None => {}
        }
    }
}

impl fmt::Display for TrustedCounts {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Self { houses, streets, towns } = self;
        let all = houses + streets + towns;
        write!(
            formatter,
            "{all} are trusted: {houses} at a house, {streets} in a street, {towns} at a town's centre"
        )
    }
}
