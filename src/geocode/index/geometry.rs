//! Distances on the Earth, from a point that a caller gives to the points and boxes of an index.

use super::format::{Bounds, Point};

/// The mean radius, in metres.
const EARTH_RADIUS: f64 = 6_371_008.8;
/// In metres. Up to this distance, [`DistanceOrigin::least_square`] is never too large.
pub const MAX_RADIUS: f64 = 10_000.0;

/// A point on the Earth, in the degrees of WGS 84.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Coordinates {
    lat: f64,
    lon: f64,
}

impl Coordinates {
    /// `None` unless `lat` is from -90 to 90, and `lon` from -180 to 180.
    pub fn new(lat: f64, lon: f64) -> Option<Self> {
        (lat.abs() <= 90.0 && lon.abs() <= 180.0).then_some(Self { lat, lon })
    }
}

/// A point that many distances are measured from.
pub struct DistanceOrigin {
    coordinates: Coordinates,
    lat_cosine: f64,
    /// Longitude and latitude in the units of a [`Point`].
    units: [f64; 2],
    /// The least length of a unit of each, within [`MAX_RADIUS`].
    metres_per_unit: [f64; 2],
}

impl DistanceOrigin {
    pub fn new(coordinates: Coordinates) -> Self {
        /// An arc is a little shorter than the straight line of a flat map.
        const MARGIN: f64 = 0.9999;
        let lat = coordinates.lat.to_radians();
        let along_meridian = MARGIN * EARTH_RADIUS * Point::PER_DEGREE.recip().to_radians();
        let along_parallel = along_meridian * (lat.abs() + MAX_RADIUS / EARTH_RADIUS).cos().max(0.0);
        Self {
            coordinates,
            lat_cosine: lat.cos(),
            units: [coordinates.lon, coordinates.lat].map(|degrees| degrees * Point::PER_DEGREE),
            metres_per_unit: [along_parallel, along_meridian],
        }
    }

    /// In metres, along a great circle.
    pub fn distance(&self, point: Point) -> f64 {
        let haversine = |degrees: f64| (degrees.to_radians() / 2.0).sin().powi(2);
        let cosines = self.lat_cosine * point.lat_degrees().to_radians().cos();
        let sum = haversine(point.lat_degrees() - self.coordinates.lat)
            + cosines * haversine(point.lon_degrees() - self.coordinates.lon);
        2.0 * EARTH_RADIUS * sum.sqrt().min(1.0).asin()
    }

    /// The square of a distance that no point of `bounds` is nearer than. It is far quicker than [`Self::distance`].
    #[inline]
    pub fn least_square(&self, bounds: Bounds) -> f64 {
        let gap = |axis: usize, min: i32, max: i32| {
            let origin = self.units[axis];
            (f64::from(min) - origin).max(origin - f64::from(max)).max(0.0) * self.metres_per_unit[axis]
        };
        gap(0, bounds.min.lon, bounds.max.lon).powi(2) + gap(1, bounds.min.lat, bounds.max.lat).powi(2)
    }
}
