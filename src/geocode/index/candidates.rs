//! The index's towns, streets and houses, as candidates.

use super::error::IndexError;
use super::format::StreetFields;
use super::positions::{self, Estimate, degrees};
use super::reader::{Directory, IndexedHouse, IndexedTown, StreetPart};
use crate::country::france::Citycode;
use crate::geocode::candidate::Candidate;
use crate::geocode::official::{Kind, OfficialPlace};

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
    let postcode = town.postcodes().find(|&code| Some(code) == postcode).or(town.postcodes().next());
    Ok(Candidate {
        official: OfficialPlace { postcode: postcode.unwrap_or_default(), ..OfficialPlace::of_town(&town) },
        id: town.citycode.into(),
        radius: TOWN_MARGIN + positions::spread(degrees(town.centre), points.into_iter()),
        ..Candidate::default()
    })
}

/// The street whose `parts` these are. Its position is not yet its own.
pub fn street<'a>(town: &IndexedTown<'a>, parts: &[StreetPart<'a>]) -> Candidate<'a> {
    let ends = parts.iter().flat_map(|part| [part.houses.first(), part.houses.last()]).flatten();
    let numbers = ends.map(|house| house.number());
    let street_numbers = numbers.clone().min().zip(numbers.max()).map(|(lowest, highest)| lowest..=highest);
    let kind = if street_numbers.is_some() { Kind::Street } else { Kind::Locality };
    let street = Candidate {
        official: OfficialPlace { kind, ..OfficialPlace::of_town(town) },
        id: parts[0].fields.id.into(),
        street_normal_form: parts[0].normal_form,
        street_numbers,
        ..Candidate::default()
    };
    in_part(street, &parts[0])
}

pub fn at_house<'a>(street: Candidate<'a>, part: &StreetPart<'a>, house: &IndexedHouse<'a>) -> Candidate<'a> {
    let street = in_part(street, part);
    let official = street.official.at(Kind::HouseNumber, degrees(house.position));
    Candidate {
        official,
        id: part.house_id(house).into(),
        radius: official.usual_radius(),
        number: Some(house.number),
        suffix: house.suffix,
        ..street
    }
}

pub fn at_estimate<'a>(street: Candidate<'a>, parts: &[StreetPart<'a>], estimate: Estimate) -> Candidate<'a> {
    let street = in_part(street, &parts[estimate.part]);
    let radius = if street.kind == Kind::Locality { street.usual_radius() } else { estimate.radius };
    Candidate { official: street.official.at(street.kind, estimate.position), radius, ..street }
}

pub fn in_part<'a>(street: Candidate<'a>, part: &StreetPart<'a>) -> Candidate<'a> {
    Candidate { official: street.official.in_part(part), hamlet: part.fields.hamlet, ..street }
}

impl<'a> OfficialPlace<'a> {
    /// Its centre, with no postcode.
    pub(super) fn of_town(town: &IndexedTown<'a>) -> Self {
        let names =
            Self { town: town.name, citycode: town.citycode, district: town.district, ..Self::default() };
        names.at(Kind::Municipality, degrees(town.centre))
    }

    pub(super) fn in_part(self, part: &StreetPart<'a>) -> Self {
        let StreetFields { name, postcode, former_town, former_citycode, .. } = part.fields;
        Self { street: name, postcode, former_town, former_citycode, ..self }
    }

    pub(super) fn at(self, kind: Kind, [lat, lon]: [f64; 2]) -> Self {
        Self { kind, lat, lon, ..self }
    }
}
