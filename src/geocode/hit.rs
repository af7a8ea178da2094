//! What a geocoder finds.

use serde::{Deserialize, Serialize};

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
    /// With its house number, if it has one.
    pub name: Option<String>,
    pub street: Option<String>,
    pub housenumber: Option<String>,
}

/// From GeoJSON, best first.
pub fn hits(json: &[u8]) -> Option<Vec<Hit>> {
    #[derive(Deserialize)]
    struct Collection {
        features: Vec<Feature>,
    }

    #[derive(Deserialize)]
    struct Feature {
        properties: Hit,
        geometry: Point,
    }

    #[derive(Deserialize)]
    struct Point {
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
