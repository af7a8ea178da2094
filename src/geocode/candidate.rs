//! A place that a back end proposes for an address. It is then compared with the text.

use std::borrow::Cow;
use std::ops::RangeInclusive;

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

/// Names are spelt as the BAN spells them. What does not apply, or is not known, is empty.
#[derive(Debug, Clone, Default)]
pub struct Candidate<'a> {
    pub id: Cow<'a, str>,
    /// If empty, [`Self::full_label`] builds it from the other fields.
    pub label: &'a str,
    pub kind: Kind,
    pub lat: f64,
    pub lon: f64,
    /// In metres. Nine true positions in ten lie within it.
    pub radius: f64,
    pub number: Option<u32>,
    pub suffix: &'a str,
    /// Or the locality's name. Without a former commune in brackets.
    pub street: &'a str,
    /// If the base has it at hand, which spares most comparisons their work.
    pub street_normal_form: &'a str,
    /// From the street's lowest number to its highest, if the base can tell.
    pub street_numbers: Option<RangeInclusive<u32>>,
    /// The lieu-dit that it is in.
    pub hamlet: &'a str,
    pub postcode: &'a str,
    /// The present commune: `Paris`, and not `Paris 15e Arrondissement`.
    pub town: &'a str,
    /// The present commune's INSEE code, or the arrondissement's.
    pub citycode: &'a str,
    /// The former commune, within a merged one.
    pub former_town: &'a str,
    pub former_citycode: &'a str,
    /// The arrondissement, as in `Paris 15e Arrondissement`.
    pub district: &'a str,
}

impl Candidate<'_> {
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

    /// As in `12bis`.
    pub(super) fn house_number(&self) -> String {
        self.number
            .map(|number| [itoa::Buffer::new().format(number), self.suffix].concat())
            .unwrap_or_default()
    }

    pub(super) fn full_label(&self) -> String {
        if !self.label.is_empty() {
            return self.label.to_owned();
        }
        if self.kind == Kind::Municipality {
            return if self.district.is_empty() { self.town } else { self.district }.to_owned();
        }
        let mut label = self.house_number();
        label.reserve(self.street.len() + self.postcode.len() + self.town.len() + 3);
        for part in [self.street, self.postcode, self.town].into_iter().filter(|part| !part.is_empty()) {
            label.extend([if label.is_empty() { "" } else { " " }, part]);
        }
        label
    }
}
