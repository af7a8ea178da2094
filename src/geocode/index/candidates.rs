//! The index's towns, streets and houses, as candidates.

use super::error::IndexError;
use super::positions::{self, Estimate, degrees};
use super::reader::{Directory, IndexedHouse, IndexedTown, StreetPart};
use crate::country::france::Citycode;
use crate::geocode::candidate::{Candidate, Kind};

/// In metres. A town with a single street still has fields around it.
const TOWN_MARGIN: f64 = 500.0;

/// It has `postcode` if that is one of the town's, and else the most used.
pub fn centre<'a>(
    directory: &Directory<'a>,
    number: u32,
    postcode: Option<&str>,
) -> Result<Candidate<'a>, IndexError> {
    let town = directory.town(number);
    let points: Vec<_> = match Citycode::new(town.citycode).filter(|code| code.arrondissement(1).is_some()) {
        Some(city) => directory.with_arrondissements(city).map(|part| directory.town(part).centre).collect(),
        None => {
            let streets = directory.streets(number)?;
            let first_houses =
                positions::sample(streets.count()).filter_map(|street| streets.houses(street).first());
            first_houses.map(|house| house.position).collect()
        }
    };
    let [lat, lon] = degrees(town.centre);
    let postcode = town.postcodes().find(|&code| Some(code) == postcode).or(town.postcodes().next());
    Ok(Candidate {
        id: town.citycode.into(),
        kind: Kind::Municipality,
        lat,
        lon,
        radius: TOWN_MARGIN + positions::spread([lat, lon], points.into_iter()),
        postcode: postcode.unwrap_or_default(),
        ..in_town(&town)
    })
}

/// The street whose `parts` these are, with no position yet.
pub fn street<'a>(town: &IndexedTown<'a>, parts: &[StreetPart<'a>]) -> Candidate<'a> {
    let ends = parts.iter().flat_map(|part| [part.houses.first(), part.houses.last()]).flatten();
    let numbers = ends.map(|house| house.number());
    let street_numbers = numbers.clone().min().zip(numbers.max()).map(|(lowest, highest)| lowest..=highest);
    let street = Candidate {
        id: parts[0].fields.id.into(),
        kind: if street_numbers.is_some() { Kind::Street } else { Kind::Locality },
        street: parts[0].fields.name,
        street_normal_form: parts[0].normal_form,
        street_numbers,
        ..in_town(town)
    };
    in_part(street, &parts[0])
}

pub fn at_house<'a>(street: Candidate<'a>, part: &StreetPart<'a>, house: &IndexedHouse<'a>) -> Candidate<'a> {
    let [lat, lon] = degrees(house.position);
    let candidate = Candidate {
        id: part.house_id(house).into(),
        kind: Kind::HouseNumber,
        lat,
        lon,
        number: Some(house.number),
        suffix: house.suffix,
        ..in_part(street, part)
    };
    Candidate { radius: candidate.usual_radius(), ..candidate }
}

pub fn at_estimate<'a>(street: Candidate<'a>, parts: &[StreetPart<'a>], estimate: Estimate) -> Candidate<'a> {
    let Estimate { position: [lat, lon], radius, part } = estimate;
    let radius = if street.kind == Kind::Locality { street.usual_radius() } else { radius };
    Candidate { lat, lon, radius, ..in_part(street, &parts[part]) }
}

pub fn in_part<'a>(street: Candidate<'a>, part: &StreetPart<'a>) -> Candidate<'a> {
    Candidate {
        postcode: part.fields.postcode,
        former_town: part.fields.former_town,
        former_citycode: part.fields.former_citycode,
        hamlet: part.fields.hamlet,
        ..street
    }
}

fn in_town<'a>(town: &IndexedTown<'a>) -> Candidate<'a> {
    Candidate { town: town.name, citycode: town.citycode, district: town.district, ..Candidate::default() }
}
