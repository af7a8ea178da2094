//! Where to put what the base has no point for, and how far off that may be.
//!
//! Each radius holds nine true positions in ten. `benches/positions.py` measures that.

use super::format::{HouseRecord, Point};
use super::reader::StreetPart;
use crate::geocode::distance::metres;

/// In metres. What is said to be in a street is often a little off it.
const STREET_MARGIN: f64 = 100.0;
const INTERPOLATION_MARGIN: f64 = 20.0;
/// Of the distance between the two neighbours.
const INTERPOLATION_SHARE: f64 = 0.8;
const EXTRAPOLATION_MARGIN: f64 = 75.0;
const METRES_PER_NUMBER: f64 = 5.0;
/// Past the last house of one side, that house is the best guess for so many numbers. Then the other side's are.
const REACH_OF_A_LAST_HOUSE: u32 = 10;
/// Enough points to estimate how far a street or a town spreads.
const SAMPLED_POINTS: usize = 32;

pub struct Estimate {
    /// Latitude and longitude.
    pub position: [f64; 2],
    pub radius: f64,
    /// The index of the part of the street that it is in.
    pub part: usize,
}

#[derive(Clone, Copy)]
struct NeighbouringHouse {
    number: u32,
    position: [f64; 2],
    part: usize,
}

pub fn degrees(point: Point) -> [f64; 2] {
    [point.lat_degrees(), point.lon_degrees()]
}

/// For a street with no number: the middle of one of its parts.
pub fn middle_of(parts: &[StreetPart], part: usize) -> Estimate {
    let position = degrees(parts[part].centre);
    let others = parts.iter().filter(|other| other.fields.postcode == parts[part].fields.postcode);
    let points =
        others.flat_map(|other| sample(other.houses.len()).map(|house| other.houses[house].position));
    Estimate { position, radius: STREET_MARGIN + spread(position, points), part }
}

/// The distance from `centre` that holds nine of `points` in ten.
pub fn spread(centre: [f64; 2], points: impl Iterator<Item = Point>) -> f64 {
    let mut distances: Vec<_> = points.map(|point| metres(centre, degrees(point))).collect();
    let index = distances.len() * 9 / 10;
    if distances.is_empty() { 0.0 } else { *distances.select_nth_unstable_by(index, f64::total_cmp).1 }
}

/// So many of `count` things, evenly spaced, are enough for [`spread`].
pub fn sample(count: usize) -> impl Iterator<Item = usize> {
    (0..count).step_by(count.div_ceil(SAMPLED_POINTS).max(1))
}

/// For a number that the street lacks: between its neighbours on its own side. `None` if the street has no numbers.
pub fn interpolate(parts: &[StreetPart], number: u32) -> Option<Estimate> {
    let on_its_side = neighbours(parts, number, |house| house.number() % 2 == number % 2);
    let near_last_house = match on_its_side {
        [Some(last), None] | [None, Some(last)] => {
            Some(last).filter(|last| last.number.abs_diff(number) <= REACH_OF_A_LAST_HOUSE)
        }
        _ => None,
    };
    match (on_its_side, near_last_house) {
        ([Some(below), Some(above)], _) => Some(between(below, above, number, INTERPOLATION_MARGIN)),
        (_, Some(last)) => Some(past(parts, last, number)),
        _ => match neighbours(parts, number, |_| true) {
            [Some(below), Some(above)] => Some(between(below, above, number, EXTRAPOLATION_MARGIN)),
            [last, None] | [None, last] => Some(past(parts, last?, number)),
        },
    }
}

/// The nearest house at or below `number`, and the nearest at or above it.
fn neighbours(
    parts: &[StreetPart],
    number: u32,
    is_wanted: impl Fn(&&HouseRecord) -> bool + Copy,
) -> [Option<NeighbouringHouse>; 2] {
    let neighbour = |part, house: &HouseRecord| NeighbouringHouse {
        number: house.number(),
        position: degrees(house.position),
        part,
    };
    let below = parts.iter().enumerate().filter_map(|(part, street)| {
        let end = street.houses.partition_point(|house| house.number() <= number);
        Some(neighbour(part, street.houses[..end].iter().rfind(is_wanted)?))
    });
    let above = parts.iter().enumerate().filter_map(|(part, street)| {
        let start = street.houses.partition_point(|house| house.number() < number);
        Some(neighbour(part, street.houses[start..].iter().find(is_wanted)?))
    });
    [below.max_by_key(|house| house.number), above.min_by_key(|house| house.number)]
}

fn between(below: NeighbouringHouse, above: NeighbouringHouse, number: u32, margin: f64) -> Estimate {
    // In a malformed index, the houses may be out of order.
    let gap = above.number.abs_diff(below.number).max(1);
    let share = (f64::from(number.abs_diff(below.number)) / f64::from(gap)).min(1.0);
    // As precise as the base's own points, which have seven decimals.
    let along = |axis: usize| {
        ((below.position[axis] * (1.0 - share) + above.position[axis] * share) * 1e7).round() / 1e7
    };
    Estimate {
        position: [along(0), along(1)],
        radius: margin + INTERPOLATION_SHARE * metres(below.position, above.position),
        part: if share < 0.5 { below.part } else { above.part },
    }
}

/// At the street's last house. A number far past it may be a slip, and then means anywhere in the street.
fn past(parts: &[StreetPart], last: NeighbouringHouse, number: u32) -> Estimate {
    let by_numbers = METRES_PER_NUMBER * f64::from(last.number.abs_diff(number));
    let whole_street = 2.0 * middle_of(parts, last.part).radius;
    Estimate {
        position: last.position,
        radius: EXTRAPOLATION_MARGIN + by_numbers.min(whole_street),
        part: last.part,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neighbours_that_are_out_of_order_still_give_a_position_between_them() {
        let house = |number, lat| NeighbouringHouse { number, position: [lat, 2.0], part: 0 };
        for number in [1, 20, 99] {
            let [lat, _] = between(house(30, 48.0), house(10, 48.1), number, 0.0).position;
            assert!((48.0..=48.1).contains(&lat), "{number}: {lat}");
        }
    }
}
