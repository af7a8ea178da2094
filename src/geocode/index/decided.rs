//! Applies a person's decisions, looking up by id the places that they chose.

use super::candidates;
use super::error::IndexError;
use super::geocoder::Geocoder;
use super::positions::middle_of;
use super::reader::{Directory, IndexedHouse, IndexedTown, StreetPart};
use crate::geocode::candidate::Candidate;
use crate::geocode::decisions::{ChosenPlace, Decisions};
use crate::geocode::location::{Location, Position};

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
                return Ok(places.iter().map(Position::chosen).collect());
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
    if id == town.citycode {
        return Ok(vec![candidates::centre(directory, town_number, None)?]);
    }
    let streets = directory.streets(town_number)?;
    let streets = (0..streets.count()).map(|number| streets.get(number));
    // A house's id usually starts with its street's, which spares reading every house of the town.
    let (likely, others): (Vec<_>, Vec<_>) = streets.partition(|street| id.starts_with(street.fields.id));
    let places_in = |streets: &[StreetPart<'a>]| -> Vec<_> {
        streets.iter().filter_map(|street| place_in_street(street, id, &town)).collect()
    };
    let places = places_in(&likely);
    Ok(if places.is_empty() { places_in(&others) } else { places })
}

fn place_in_street<'a>(street: &StreetPart<'a>, id: &str, town: &IndexedTown<'a>) -> Option<Candidate<'a>> {
    let parts = std::slice::from_ref(street);
    let candidate = candidates::street(town, parts);
    Some(if street.fields.id == id {
        candidates::at_estimate(candidate, parts, middle_of(parts, 0))
    } else {
        candidates::at_house(candidate, street, &house_with_id(street, id)?)
    })
}

fn house_with_id<'a>(street: &StreetPart<'a>, id: &str) -> Option<IndexedHouse<'a>> {
    (0..street.houses.len())
        .filter_map(|index| street.house(index))
        .find(|house| street.house_id(house) == id)
}
