//! Applies a person's decisions, looking up by id the places that they chose.

use super::error::IndexError;
use super::geocoder::Geocoder;
use super::reader::{Directory, House, Street};
use crate::geocode::candidate::{Candidate, Kind};
use crate::geocode::decisions::ChosenPlace;
use crate::geocode::{Decisions, Location, Position};

impl Geocoder {
    /// What `decisions` say of `text`, or else the location that was `found` for it. Fails only if the index is damaged.
    pub fn decide(&self, decisions: &Decisions, text: &str, found: Location) -> Result<Location, IndexError> {
        match decisions.about(text) {
            Some(decision) => decision.apply(&found, |place| self.look_up(place, &found)),
            None => Ok(found),
        }
    }

    /// The places with this id, in the town that the id names, or else in the towns that were `found`.
    pub(crate) fn look_up(&self, place: &ChosenPlace, found: &Location) -> Result<Vec<Position>, IndexError> {
        let directory = self.file.directory()?;
        let own_code = place.citycode();
        let found_codes = found.position.iter().chain(&found.candidates).map(|position| &*position.citycode);
        let codes = own_code.iter().map(|code| code.as_str()).chain(found_codes);
        for town in codes.filter_map(|code| directory.with_citycode(code)) {
            let places = places_with_id(&directory, town, &place.id)?;
            if !places.is_empty() {
                return Ok(places.iter().map(Position::from).collect());
            }
        }
        Ok(Vec::new())
    }
}

fn places_with_id<'a>(
    directory: &Directory<'a>,
    town_number: u32,
    id: &'a str,
) -> Result<Vec<Candidate<'a>>, IndexError> {
    let town = directory.town(town_number);
    let centre = Candidate {
        id: id.into(),
        kind: Kind::Municipality,
        lat: town.centre.lat_degrees(),
        lon: town.centre.lon_degrees(),
        postcode: town.postcodes().next().unwrap_or_default(),
        town: town.name,
        citycode: town.citycode,
        district: town.district,
        ..Candidate::default()
    };
    if id == town.citycode {
        return Ok(vec![centre]);
    }
    let streets = directory.streets(town_number)?;
    let streets = (0..streets.count()).map(|number| streets.get(number));
    // A house's id usually starts with its street's, which spares reading every house of the town.
    let (likely, others): (Vec<_>, Vec<_>) = streets.partition(|street| id.starts_with(street.fields.id));
    let places_in = |streets: &[Street<'a>]| -> Vec<_> {
        streets.iter().filter_map(|street| place_in_street(street, id, &centre)).collect()
    };
    let places = places_in(&likely);
    Ok(if places.is_empty() { places_in(&others) } else { places })
}

fn place_in_street<'a>(street: &Street<'a>, id: &str, town: &Candidate<'a>) -> Option<Candidate<'a>> {
    let house = if street.fields.id == id { None } else { Some(house_with_id(street, id)?) };
    let position = house.map_or(street.centre, |house| house.position);
    Some(Candidate {
        kind: match house {
            Some(_) => Kind::HouseNumber,
            None if street.houses.is_empty() => Kind::Locality,
            None => Kind::Street,
        },
        lat: position.lat_degrees(),
        lon: position.lon_degrees(),
        number: house.map(|house| house.number),
        suffix: house.map_or("", |house| house.suffix),
        street: street.fields.name,
        postcode: street.fields.postcode,
        former_town: street.fields.former_town,
        former_citycode: street.fields.former_citycode,
        ..town.clone()
    })
}

fn house_with_id<'a>(street: &Street<'a>, id: &str) -> Option<House<'a>> {
    (0..street.houses.len())
        .filter_map(|index| street.house(index))
        .find(|house| street.house_id(house) == id)
}
