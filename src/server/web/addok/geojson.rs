//! The answer of `/search` and `/reverse`.

use serde::Serialize;

use crate::geocode::{Date, Feature, IndexError, Kind};
use crate::server::responses::WriteFound;

#[derive(Serialize)]
#[serde(tag = "type")]
struct FeatureCollection<'a> {
    version: &'static str,
    features: Vec<GeoFeature<'a>>,
    attribution: &'static str,
    licence: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    base_date: Option<Date>,
    #[serde(skip_serializing_if = "Option::is_none")]
    query: Option<&'a str>,
    limit: usize,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "Feature")]
struct GeoFeature<'a> {
    geometry: PointGeometry,
    properties: Properties<'a>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "Point")]
struct PointGeometry {
    coordinates: [f64; 2],
}

#[derive(Serialize)]
struct Properties<'a> {
    label: String,
    score: f64,
    id: String,
    #[serde(rename = "banId", skip_serializing_if = "Option::is_none")]
    ban_id: Option<String>,
    r#type: Kind,
    name: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    housenumber: String,
    #[serde(flatten)]
    own_name: OwnName<'a>,
    #[serde(skip_serializing_if = "str::is_empty")]
    postcode: &'a str,
    citycode: &'a str,
    city: &'a str,
    #[serde(skip_serializing_if = "str::is_empty")]
    district: &'a str,
    #[serde(skip_serializing_if = "str::is_empty")]
    oldcitycode: &'a str,
    #[serde(skip_serializing_if = "str::is_empty")]
    oldcity: &'a str,
    context: String,
    importance: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    x: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    y: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    distance: Option<u64>,
}

/// The name with no number, under a key that says what it names.
#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum OwnName<'a> {
    Street(&'a str),
    Locality(&'a str),
    Municipality(String),
}

/// The answer repeats `query` and `limit`.
pub fn writer(query: Option<String>, limit: usize) -> Box<WriteFound> {
    Box::new(move |found, geocoder, output| {
        let collection = FeatureCollection {
            version: "draft",
            features: found.features.iter().map(geo_feature).collect::<Result<_, _>>()?,
            attribution: "BAN",
            licence: "ETALAB-2.0",
            base_date: geocoder.base_date(),
            query: query.as_deref(),
            limit,
        };
        serde_json::to_writer(output, &collection).expect("strings and numbers are valid JSON");
        Ok(())
    })
}

fn geo_feature<'a>(feature: &Feature<'a>) -> Result<GeoFeature<'a>, IndexError> {
    let (x, y) = feature.projected().unzip();
    let properties = Properties {
        label: feature.label(),
        score: feature.score,
        id: feature.id(),
        ban_id: feature.ban_id()?,
        r#type: feature.kind,
        name: feature.name(),
        housenumber: feature.number(),
        own_name: match feature.kind {
            Kind::Municipality => OwnName::Municipality(feature.name()),
            Kind::Locality => OwnName::Locality(feature.street),
            _ => OwnName::Street(feature.street),
        },
        postcode: feature.postcode,
        citycode: feature.citycode,
        city: feature.town,
        district: feature.district,
        oldcitycode: feature.former_citycode,
        oldcity: feature.former_town,
        context: feature.context(),
        importance: feature.importance()?,
        x,
        y,
        distance: feature.distance.map(|metres| metres.round() as u64),
    };
    Ok(GeoFeature { geometry: PointGeometry { coordinates: [feature.lon, feature.lat] }, properties })
}
