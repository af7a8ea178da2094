//! Reads the geocoder's comparison more strictly than geocoding does. The next house, or a square with the street's
//! name, is a fair position, and is not the same address.

use serde::{Serialize, Serializer};

use super::entry::ListedAddress;
use crate::country::france::names::{
    Gap, Spelling, StreetMatch, StreetName, TownMatch, TypeMatch, compare_streets, compare_towns,
};
use crate::country::france::places::has_unique_street_names;
use crate::geocode::compare::weights::{Level, log_odds, probability, rounded_down};
use crate::geocode::compare::{Comparison, NumberLevel, PostcodeLevel, TRUSTED_CONFIDENCE, TownLevel};
use crate::geocode::wanted::Wanted;

/// How two texts compare.
#[derive(Debug, Clone, PartialEq)]
pub struct Likeness {
    /// From 0, where a part rules it out, to under 1.
    pub confidence: f64,
    pub differences: Vec<Difference>,
}

/// A part that two rows have otherwise. Short forms, case and accents are no difference.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Difference {
    Number,
    Suffix,
    Street,
    PostBox,
    Postcode,
    Town,
    Building,
    Flat,
    Addressee,
}

impl Difference {
    pub fn name(self) -> &'static str {
        match self {
            Self::Number => "number",
            Self::Suffix => "suffix",
            Self::Street => "street",
            Self::PostBox => "box",
            Self::Postcode => "postcode",
            Self::Town => "town",
            Self::Building => "building",
            Self::Flat => "flat",
            Self::Addressee => "addressee",
        }
    }
}

impl Serialize for Difference {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

impl Likeness {
    /// `own` is the entry of `wanted`.
    pub(super) fn new(wanted: &Wanted, own: &ListedAddress, other: &ListedAddress) -> Self {
        if own == other {
            return Self::of_equals(own);
        }
        let comparison = compare(wanted, own, other);
        let has_same_street =
            own.street == other.street || comparison.as_ref().is_some_and(Comparison::has_exact_street);
        let confidence = match (own.in_base, other.in_base) {
            _ if are_two_boxes(own, other) => 0.0,
            (Some(a), Some(b)) if a.place != b.place => 0.0,
            (Some(a), Some(b)) => {
                f64::from(a.confidence_in_thousandths.min(b.confidence_in_thousandths)) / 1000.0
            }
            _ if own.street.is_empty() && is_same_box(own, other) => Self::of_equals(own).confidence,
            _ => comparison
                .filter(|comparison| may_be_one_address(comparison, own, other))
                .map_or(0.0, |comparison| {
                    rounded_down(probability(log_odds(comparison.levels()) - vagueness(own, other)))
                }),
        };
        let parts = [
            (Difference::Number, own.number != other.number),
            (Difference::Suffix, own.suffix != other.suffix),
            (Difference::Street, !has_same_street),
            (Difference::PostBox, own.post_box != other.post_box),
            (Difference::Postcode, own.postcode != other.postcode),
            (Difference::Town, compare_towns(&own.town, &other.town) != Some(TownMatch::Same)),
        ];
        let differences = parts.into_iter().filter_map(|(part, differs)| differs.then_some(part)).collect();
        Self { confidence, differences }
    }

    pub(super) fn of_equals(entry: &ListedAddress) -> Self {
        let levels = [
            Some(Level::Candidate),
            entry.number.is_none().then_some(Level::Number(NumberLevel::NotGiven)),
            (!entry.has_place()).then_some(Level::Town(TownLevel::Unknown)),
        ];
        Self {
            confidence: rounded_down(probability(log_odds(levels.into_iter().flatten()))),
            differences: Vec::new(),
        }
    }

    /// For a text with no address.
    pub(super) fn none() -> Self {
        Self { confidence: 0.0, differences: Vec::new() }
    }

    pub fn is_same(&self) -> bool {
        self.confidence >= TRUSTED_CONFIDENCE
    }
}

/// What the log odds lose where a row, such as one with only `Saint-Denis`, could be in more communes than the other.
fn vagueness(a: &ListedAddress, b: &ListedAddress) -> f64 {
    let [a, b] = [a, b].map(|entry| (entry.communes.len().max(1) as f64).ln());
    (a - b).abs()
}

/// A box's number means something only in its own post office.
fn is_same_box(a: &ListedAddress, b: &ListedAddress) -> bool {
    let is_same_office = match &*a.postcode {
        "" => (&a.town, a.cedex_number) == (&b.town, b.cedex_number),
        postcode => *b.postcode == *postcode,
    };
    a.post_box == b.post_box && a.country == b.country && is_same_office
}

/// With no number, the box is the address, and the street or the zone is shared with many.
fn are_two_boxes(a: &ListedAddress, b: &ListedAddress) -> bool {
    a.number.is_none() && !a.post_box.is_empty() && !b.post_box.is_empty() && a.post_box != b.post_box
}

fn compare<'a>(
    wanted: &'a Wanted<'a>,
    own: &ListedAddress,
    other: &'a ListedAddress,
) -> Option<Comparison<'a>> {
    let (line, _) = wanted.main_line()?;
    let commune = other.communes.iter().find(|code| own.communes.contains(code));
    let mut comparison = Comparison::of_street(wanted, line, other.candidate(commune), |street, _| street);
    if !comparison.has_exact_street() {
        // The comparison trusts the candidate's spelling, and here either row may have the typo or the extra words.
        let [own_name, other_name] = [own, other].map(|entry| StreetName::new(&entry.street));
        let backward = compare_streets(&other_name, &own_name, wanted.gazetteer, |_| false);
        let both = [comparison.street.take(), backward].into_iter().flatten();
        let has_contrast = |street: &StreetMatch| street.missing.max(street.extra) == Gap::Contrast;
        comparison.street = both.min_by_key(|street| {
            (!has_contrast(street), !may_be_one_street(street), street.spelling, street.missing)
        });
    }
    if own.is_abroad || other.is_abroad {
        comparison.place.is_in_department = true;
        (comparison.place.town, comparison.place.postcode) = compare_places_abroad(own, other);
    } else if commune.is_none() && !own.communes.is_empty() && !other.communes.is_empty() {
        comparison.place.town = TownLevel::Other;
    }
    Some(comparison)
}

/// The gazetteer has no communes there, and a city may have two streets of one name, so postcodes must not differ.
fn compare_places_abroad(a: &ListedAddress, b: &ListedAddress) -> (TownLevel, PostcodeLevel) {
    let has_postcodes = !a.postcode.is_empty() && !b.postcode.is_empty();
    let is_apart = a.country.zip(b.country).is_some_and(|(a, b)| a != b)
        || (has_postcodes && a.postcode != b.postcode)
        || !(a.communes.is_empty() && b.communes.is_empty());
    let town = match compare_towns(&a.town, &b.town) {
        _ if is_apart => TownLevel::Other,
        Some(TownMatch::Same) => TownLevel::Same,
        _ if !has_postcodes => TownLevel::Other,
        _ if a.town.is_empty() || b.town.is_empty() => TownLevel::NotGiven,
        Some(_) => TownLevel::Near,
        // A town's name in another language mostly starts alike, as `Brussel` and `Bruxelles` do.
        None if a.town.get(..2) == b.town.get(..2) => TownLevel::Unknown,
        None => TownLevel::Other,
    };
    (town, if has_postcodes { PostcodeLevel::Same } else { PostcodeLevel::NotGiven })
}

fn may_be_one_address(comparison: &Comparison, a: &ListedAddress, b: &ListedAddress) -> bool {
    let Some(street) = &comparison.street else { return false };
    let has_two_localities =
        !a.locality.is_empty() && !b.locality.is_empty() && compare_towns(&a.locality, &b.locality).is_none();
    // With no number to confirm it, a name has to be whole, and its commune sure.
    let is_confirmed = a.number.is_some()
        || !(has_two_localities || street.may_be_another_name() || a.communes != b.communes);
    // Only a base could show that the city has no second street of that name.
    let may_be_namesakes =
        matches!(comparison.place.postcode, PostcodeLevel::OfCommune | PostcodeLevel::OtherArrondissement)
            && [a, b].iter().all(|entry| entry.has_street_postcode)
            && !a.communes.iter().copied().any(has_unique_street_names);
    let is_abroad = a.is_abroad || b.is_abroad;
    comparison.veto().is_none()
        && (a.number, &a.suffix, a.has_place()) == (b.number, &b.suffix, b.has_place())
        && may_be_one_street(street)
        && is_confirmed
        && !may_be_namesakes
        && (!is_abroad || may_be_one_street_abroad(street, a, b))
}

fn may_be_one_street(street: &StreetMatch) -> bool {
    street.street_type < TypeMatch::OtherWay
        && street.spelling < Spelling::OtherWord
        && street.missing.max(street.extra) < Gap::Start
}

/// The comparison knows only French street types, and would take `viale` for a slip from `via`.
fn may_be_one_street_abroad(street: &StreetMatch, a: &ListedAddress, b: &ListedAddress) -> bool {
    let [first_a, first_b] = [a, b].map(|entry| entry.street.split_once(' ').map(|(first, _)| first));
    !street.may_be_another_name() && (street.has_same_words() || first_a == first_b)
}
