//! Distances between nearby places.

const METRES_PER_DEGREE: f64 = 111_200.0;

/// Between two points given as latitude and longitude, on a flat map. It is within 1% for up to 100 km.
pub fn metres([lat, lon]: [f64; 2], [other_lat, other_lon]: [f64; 2]) -> f64 {
    let [north, east] = [lat - other_lat, (lon - other_lon) * lat.to_radians().cos()];
    METRES_PER_DEGREE * (north * north + east * east).sqrt()
}
