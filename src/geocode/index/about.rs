//! What a geocoder tells of its base, and of a position that it gave.

use super::error::IndexError;
use super::feature::Feature;
use super::format::{Bounds, Section};
use super::geocoder::Geocoder;
use crate::geocode::date::Date;
use crate::geocode::{Location, Position};

impl Geocoder {
    /// The date of the base, which its licence asks users to give. `None` if the index was built without one.
    pub fn base_date(&self) -> Option<Date> {
        self.file.date
    }

    pub(super) fn dated(&self, location: Location) -> Location {
        Location { base_date: self.base_date(), ..location }
    }

    /// Fails as [`suggest`](Self::suggest) and [`reverse`](Self::reverse) would, if the index is of format 1.
    pub fn check_lookups(&self) -> Result<(), IndexError> {
        self.file.section::<Bounds>(Section::TownBounds).map(drop)
    }

    /// A position with all its further properties. `None` if it did not come from this index.
    pub fn feature(&self, position: &Position) -> Result<Option<Feature<'_>>, IndexError> {
        Feature::at(&self.file.directory()?, position)
    }
}
