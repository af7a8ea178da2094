//! Reverse geocoding: the places nearest to a point.
//!
//! `runs` builds the spatial index, and `nearest` searches it.

mod nearest;
pub mod runs;

use self::nearest::nearest;
use super::error::IndexError;
use super::geocoder::Geocoder;
use super::geometry::Coordinates;
use super::lookup::Found;

pub use self::nearest::ReverseOptions;

impl Geocoder {
    /// The addresses nearest to `point`, nearest first. A score is 1 less the distance over 10 km.
    ///
    /// ```no_run
    /// use facteur::geocode::{Coordinates, Geocoder, ReverseOptions};
    ///
    /// let geocoder = Geocoder::open("france.index")?;
    /// let point = Coordinates::new(48.84413, 2.30879).ok_or("not on the Earth")?;
    /// for feature in geocoder.reverse(point, &ReverseOptions::default())?.features {
    ///     println!("{} is {:?} m away", feature.label(), feature.distance);
    /// }
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn reverse(&self, point: Coordinates, options: &ReverseOptions) -> Result<Found<'_>, IndexError> {
        nearest(&self.file.directory()?, point, options)
    }
}
