//! How a house number agrees with a candidate's.

use serde::{Deserialize, Serialize};

use crate::country::france::places::same_suffix;
use crate::geocode::candidate::Candidate;
use crate::house::House;

/// Most streets have the numbers below it, so that having one says little.
const LEAST_TELLING_NUMBER: u32 = 20;

/// From best to worst.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum NumberLevel {
    SameAndHigh,
    Same,
    /// One of the two has a suffix, or a second one, that the other lacks.
    OtherSuffix,
    NotGiven,
    /// The street lacks it, and has lower and higher ones.
    Between,
    /// The street lacks it, and nothing is known of its other numbers.
    Missing,
    /// The street's numbers stop before it, or start after it.
    Beyond,
    /// The candidate is another house.
    Other,
}

impl NumberLevel {
    pub fn new(house: Option<&House>, candidate: &Candidate) -> Self {
        match (house, candidate.number, &candidate.street_numbers) {
            (None, None, _) => Self::NotGiven,
            (Some(house), Some(number), _) if house.number == number => {
                Self::of_house(house, candidate.suffix)
            }
            (_, Some(_), _) => Self::Other,
            (Some(house), None, Some(numbers)) if numbers.contains(&house.number) => Self::Between,
            (Some(_), None, Some(_)) => Self::Beyond,
            (Some(_), None, None) => Self::Missing,
        }
    }

    /// `12` is near enough to `12bis`, and `12ter` is not.
    fn of_house(house: &House, suffix: &str) -> Self {
        if same_suffix(house.suffix, suffix) {
            if house.number >= LEAST_TELLING_NUMBER { Self::SameAndHigh } else { Self::Same }
        } else if house.suffix.is_empty() || suffix.is_empty() || house.is_door_of(suffix) {
            Self::OtherSuffix
        } else {
            Self::Other
        }
    }

    pub fn is_found(self) -> bool {
        self <= Self::OtherSuffix
    }

    pub fn is_missing(self) -> bool {
        matches!(self, Self::Between | Self::Missing | Self::Beyond)
    }
}
