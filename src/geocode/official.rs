//! What the base says of any place. A candidate and a feature each add their own fields to it.

use serde::{Deserialize, Serialize};

use super::distance::metres;
use crate::country::france::Citycode;

/// How precise a position is.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    HouseNumber,
    #[default]
    Street,
    /// A hamlet, or another named place that is not a street.
    Locality,
    /// The centre of a commune or of an arrondissement.
    Municipality,
    /// A position that a person typed, in a decision.
    #[serde(skip_deserializing)]
    Point,
}

impl Kind {
    /// Its name in the output, which is the BAN's.
    pub fn name(self) -> &'static str {
        match self {
            Self::HouseNumber => "housenumber",
            Self::Street => "street",
            Self::Locality => "locality",
            Self::Municipality => "municipality",
            Self::Point => "point",
        }
    }
}

/// A place as the BAN spells it. What does not apply, or is not known, is empty.
#[derive(Debug, Clone, Copy, Default)]
#[non_exhaustive]
pub struct OfficialPlace<'a> {
    pub kind: Kind,
    pub lat: f64,
    pub lon: f64,
    /// Or the lieu-dit's name. Without a former commune in brackets.
    pub street: &'a str,
    pub postcode: &'a str,
    /// The present commune: `Paris`, and not `Paris 15e Arrondissement`.
    pub town: &'a str,
    /// The INSEE code of the present commune, or of the arrondissement.
    pub citycode: &'a str,
    /// The arrondissement, as in `Paris 15e Arrondissement`.
    pub district: &'a str,
    /// The former commune, within a merged one.
    pub former_town: &'a str,
    pub former_citycode: &'a str,
}

impl OfficialPlace<'_> {
    /// `12bis Rue Lecourbe`, `Rue Lecourbe` or `Paris 15e Arrondissement`. `house` may be empty.
    pub(super) fn name_with(&self, mut house: String) -> String {
        let name =
            [self.street, self.district].into_iter().find(|name| !name.is_empty()).unwrap_or(self.town);
        house.reserve(name.len() + self.postcode.len() + self.town.len() + 3);
        house.push_str(if house.is_empty() { "" } else { " " });
        house + name
    }

    /// Its name, then its postcode and town unless it is a town.
    pub(super) fn label_with(&self, house: String) -> String {
        let mut label = self.name_with(house);
        if self.kind != Kind::Municipality {
            let parts = [self.postcode, self.town].into_iter().filter(|part| !part.is_empty());
            label.extend(parts.flat_map(|part| [" ", part]));
        }
        label
    }

    pub(super) fn code(&self) -> Option<Citycode> {
        Citycode::new(self.citycode)
    }

    /// The commune's code, also for a place in an arrondissement.
    pub(super) fn city(&self) -> Option<Citycode> {
        self.code().map(Citycode::city)
    }

    /// As its own, its city's or its former commune's.
    pub(super) fn has_citycode(&self, code: Citycode) -> bool {
        [self.code(), self.city(), Citycode::new(self.former_citycode)].contains(&Some(code))
    }

    pub(super) fn is_in_an_arrondissement(&self) -> bool {
        self.city() != self.code()
    }

    pub(super) fn metres_to(&self, other: &Self) -> f64 {
        metres([self.lat, self.lon], [other.lat, other.lon])
    }

    /// The radius of a place of its kind, when nothing is known of its extent.
    pub(super) fn usual_radius(&self) -> f64 {
        match self.kind {
            // Buildings there stand on the street.
            Kind::HouseNumber if self.is_in_an_arrondissement() => 35.0,
            Kind::HouseNumber => 100.0,
            Kind::Street => 400.0,
            Kind::Locality => 700.0,
            Kind::Municipality => 3000.0,
            Kind::Point => 0.0,
        }
    }

    pub(super) fn is_in_arrondissement(&self, number: Option<u32>) -> bool {
        let code = number.and_then(|number| self.city()?.arrondissement(number));
        code.is_some_and(|code| code.as_str() == self.citycode)
    }
}

/// As in `12bis` and `12 1`.
pub fn house_number(number: u32, suffix: &str) -> String {
    let space = if suffix.starts_with(|c: char| c.is_ascii_digit()) { " " } else { "" };
    [itoa::Buffer::new().format(number), space, suffix].concat()
}
