//! Finds the candidates for an address: the town, then the street among that town's own, then the number.

use super::error::IndexError;
use super::keys::street_key;
use super::reader::{Directory, House, Street, Town};
use super::score::{MISMATCH, TOWN_ONLY, number_factor, rounded, street_factor, town_factor};
use super::similar::similar_streets;
use super::towns::other_towns;
use crate::country::france::Citycode;
use crate::country::france::places::same_suffix;
use crate::geocode::candidate::{Candidate, Kind};
use crate::geocode::trust::Wanted;

/// Candidates that are not the address are kept only to be shown.
const SHOWN_MISMATCHES: usize = 3;
const LEAST_SHOWN_SCORE: f64 = 0.3;

/// Best first, then the centres of the towns if the address may not be trusted.
pub fn candidates<'a>(
    directory: &Directory<'a>,
    wanted: &Wanted,
    likely: &[u32],
    cutoff: f64,
) -> Result<Vec<Candidate<'a>>, IndexError> {
    let mut search = Search { directory, wanted, found: Vec::new(), has_same_street: false };
    let asked = wanted.street.map(|street| (street, street_key(street)));
    if let Some((_, key)) = asked {
        search.add_streets(key, likely)?;
        if search.sole_match().is_some_and(|only| only.score == 1.0) {
            return Ok(search.found);
        }
    }
    let is_in_likely_town = search.has_same_street;
    let others = other_towns(directory, wanted, likely);
    let towns = [likely, &others].concat();
    if let Some((street, key)) = asked {
        search.add_streets(key, &others)?;
        if !(is_in_likely_town || likely.is_empty() && search.has_same_street) {
            for similar in similar_streets(directory, street, likely, &others)? {
                search.add_streets(similar, &towns)?;
            }
        }
    }
    search.keep_best();
    if search.sole_match().is_none_or(|only| only.score < cutoff) {
        search.add_centres(&towns);
    }
    Ok(search.found)
}

struct Search<'s, 'a> {
    directory: &'s Directory<'a>,
    wanted: &'s Wanted<'s>,
    found: Vec<Candidate<'a>>,
    /// Whether a street was found in the right town, under the name that was asked for.
    has_same_street: bool,
}

impl<'a> Search<'_, 'a> {
    /// The only candidate that can be the address, if the parse leaves no doubt either.
    fn sole_match(&self) -> Option<&Candidate<'a>> {
        let mut matches = self.found.iter().filter(|candidate| candidate.score > MISMATCH);
        matches.next().filter(|_| matches.next().is_none() && !self.wanted.is_unsure)
    }

    fn add_streets(&mut self, key: u32, towns: &[u32]) -> Result<(), IndexError> {
        for &town in towns {
            let streets = self.directory.streets(town)?;
            let mut parts = streets.with_key(key).map(|number| streets.get(number)).peekable();
            while let Some(mut best) = parts.next() {
                let street = (best.fields.id, best.fields.name);
                while let Some(part) = parts.next_if(|part| (part.fields.id, part.fields.name) == street) {
                    if self.rank(&part) > self.rank(&best) {
                        best = part;
                    }
                }
                self.add_street(&self.directory.town(town), &best);
            }
        }
        Ok(())
    }

    /// Of the parts of one street, the one with the house is best, then the one with the postcode.
    fn rank(&self, part: &Street<'a>) -> (Option<bool>, bool) {
        let has_suffix = self.house(part).map(|house| self.has_suffix(&house));
        (has_suffix, self.wanted.postcode == Some(part.fields.postcode))
    }

    /// The house with the number and the suffix, or else with the bare number.
    fn house(&self, street: &Street<'a>) -> Option<House<'a>> {
        let houses = street.houses_numbered(self.wanted.number?);
        let suffix = self.wanted.suffix.unwrap_or_default();
        (houses.clone().find(|house| house.suffix.eq_ignore_ascii_case(suffix)))
            .or_else(|| houses.clone().find(|house| self.has_suffix(house)))
            .or_else(|| houses.clone().find(|house| house.suffix.is_empty()))
    }

    fn has_suffix(&self, house: &House) -> bool {
        same_suffix(self.wanted.suffix.unwrap_or_default(), house.suffix)
    }

    fn add_street(&mut self, town: &Town<'a>, street: &Street<'a>) {
        let house = self.house(street);
        let position = house.map_or(street.centre, |house| house.position);
        let mut candidate = Candidate {
            id: house.map_or(street.fields.id.into(), |house| street.house_id(&house).into()),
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
            ..centre_of(town)
        };
        let street_factor = street_factor(self.wanted, &candidate, street.normal_form, self.directory);
        let town_factor = town_factor(self.wanted, &candidate);
        candidate.score = rounded(street_factor * town_factor * number_factor(self.wanted, &candidate));
        self.has_same_street |= street_factor == 1.0 && town_factor > MISMATCH;
        self.found.push(candidate);
    }

    fn keep_best(&mut self) {
        self.found.sort_by(|a, b| b.score.total_cmp(&a.score));
        self.found.retain(|candidate| candidate.score >= LEAST_SHOWN_SCORE);
        let matches = self.found.partition_point(|candidate| candidate.score > MISMATCH);
        self.found.truncate(if matches == 0 { SHOWN_MISMATCHES } else { matches });
    }

    fn add_centres(&mut self, towns: &[u32]) {
        let wanted = self.wanted;
        let factor = if wanted.street.is_some() || wanted.number.is_some() { TOWN_ONLY } else { 1.0 };
        let codes =
            towns.iter().filter_map(|&town| Some((town, Citycode::new(self.directory.citycode(town))?)));
        let city = codes.clone().find(|&(_, code)| code != code.city()).map(|(_, code)| code.city());
        let arrondissements = city.map(|city| wanted.arrondissements(city)).unwrap_or_default();
        let first = self.found.len();
        for (town, _) in codes.filter(|&(_, code)| code == code.city() || arrondissements.contains(&code)) {
            let town = self.directory.town(town);
            let postcode =
                town.postcodes().find(|&code| Some(code) == wanted.postcode).or(town.postcodes().next());
            let mut centre = Candidate { postcode: postcode.unwrap_or_default(), ..centre_of(&town) };
            centre.score = rounded(factor * town_factor(wanted, &centre));
            self.found.push(centre);
        }
        self.found[first..].sort_by(|a, b| b.score.total_cmp(&a.score));
    }
}

fn centre_of<'a>(town: &Town<'a>) -> Candidate<'a> {
    Candidate {
        id: town.citycode.into(),
        kind: Kind::Municipality,
        lat: town.centre.lat_degrees(),
        lon: town.centre.lon_degrees(),
        town: town.name,
        citycode: town.citycode,
        district: town.district,
        ..Candidate::default()
    }
}
