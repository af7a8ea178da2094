//! What addok finds. Journals store hits as they are here, so a new field must be optional.

use serde::{Deserialize, Serialize};

use crate::country::france::places::without_arrondissement;
use crate::geocode::candidate::Candidate;
use crate::geocode::official::{Kind, OfficialPlace};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Hit {
    pub id: String,
    pub label: String,
    /// `housenumber`, `street`, `locality` or `municipality`.
    #[serde(rename = "type")]
    pub kind: String,
    pub score: f64,
    /// Longitude and latitude.
    #[serde(default)]
    pub position: [f64; 2],
    pub citycode: Option<String>,
    pub postcode: Option<String>,
    pub city: Option<String>,
    /// The former commune, within a merged one.
    pub oldcity: Option<String>,
    pub oldcitycode: Option<String>,
    /// With its house number, if it has one.
    pub name: Option<String>,
    pub street: Option<String>,
    pub housenumber: Option<String>,
}

impl Hit {
    pub fn candidate(&self) -> Candidate<'_> {
        let kinds = [Kind::HouseNumber, Kind::Locality, Kind::Municipality];
        let kind = kinds.into_iter().find(|kind| kind.name() == self.kind).unwrap_or(Kind::Street);
        let is_town = kind == Kind::Municipality;
        let house = self.housenumber.as_deref().unwrap_or_default();
        let suffix = house.trim_start_matches(|c: char| c.is_ascii_digit());
        let name = self.name.as_deref().unwrap_or(&self.label);
        let street = self.street.as_deref().unwrap_or(name.strip_prefix(house).unwrap_or(name));
        // A merged commune's twin streets are told apart by a former commune in brackets.
        let (street, bracketed) = street.split_once('(').unwrap_or((street, ""));
        let town = self.city.as_deref().unwrap_or(if is_town { name } else { "" });
        let official = OfficialPlace {
            kind,
            lat: self.position[1],
            lon: self.position[0],
            street: if is_town { "" } else { street.trim() },
            postcode: self.postcode.as_deref().unwrap_or_default(),
            town: without_arrondissement(town),
            citycode: self.citycode.as_deref().unwrap_or_default(),
            former_town: self.oldcity.as_deref().unwrap_or(bracketed.trim_end_matches(')')),
            former_citycode: self.oldcitycode.as_deref().unwrap_or_default(),
            district: "",
        };
        Candidate {
            official,
            id: self.id.as_str().into(),
            label: &self.label,
            radius: official.usual_radius(),
            number: house[..house.len() - suffix.len()].parse().ok(),
            suffix: suffix.trim(),
            ..Candidate::default()
        }
    }
}

/// From GeoJSON, best first.
pub fn hits(json: &[u8]) -> Option<Vec<Hit>> {
    #[derive(Deserialize)]
    struct Collection {
        features: Vec<HitFeature>,
    }

    #[derive(Deserialize)]
    struct HitFeature {
        properties: Hit,
        geometry: HitGeometry,
    }

    #[derive(Deserialize)]
    struct HitGeometry {
        coordinates: [f64; 2],
    }

    let Collection { features } = serde_json::from_slice(json).ok()?;
    Some(
        features
            .into_iter()
            .map(|found| Hit { position: found.geometry.coordinates, ..found.properties })
            .collect(),
    )
}
