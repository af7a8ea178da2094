//! Which of the index's towns an address may be in. Towns are given by their numbers.

use super::keys::{TownKey, typo_keys};
use super::reader::Directory;
use crate::country::france::Citycode;
use crate::country::france::departments::department_of_citycode;
use crate::country::france::main_words::town_beginnings;
use crate::country::gazetteer::{Place, PlaceKind, Size};
use crate::geocode::wanted::{MOST_WORDS_IN_A_TOWN, Wanted};

/// Those that agree with all that the text says of its town. Most addresses need no other.
pub fn likely_towns(directory: &Directory, wanted: &Wanted) -> Vec<u32> {
    if let Some(code) = wanted.citycode.or(wanted.postcode_as_citycode) {
        return with_stated_citycode(directory, code).collect();
    }
    let mut towns =
        settled_town(directory, wanted).map_or_else(|| named_towns(directory, wanted), |town| vec![town]);
    for village in villages(directory, wanted).chain(misspelt_villages(directory, wanted)) {
        if !towns.contains(&village) {
            towns.push(village);
        }
    }
    towns
}

/// The parser has mostly found the commune already, from its town and postcode.
fn settled_town(directory: &Directory, wanted: &Wanted) -> Option<u32> {
    let code = wanted.parse.citycode().filter(|_| wanted.town.is_some() && wanted.postcode.is_some())?;
    let is_whole_city = code.arrondissement(1).is_some();
    directory.with_citycode(code.as_str()).filter(|_| !is_whole_city && !wanted.is_cedex)
}

fn named_towns(directory: &Directory, wanted: &Wanted) -> Vec<u32> {
    let named = wanted.town.map(|town| directory.filed_under(&TownKey::Name.of(town)));
    let with_postcode = wanted.postcode.map(|code| directory.filed_under(&TownKey::Postcode.of(code)));
    let mut towns = named.or(with_postcode).unwrap_or_default().to_vec();
    match with_postcode {
        Some(with_postcode) => towns.retain(|town| with_postcode.contains(town)),
        None => towns.retain(|&town| is_in_department(directory, wanted, town)),
    }
    if let Some(number) = wanted.arrondissement {
        let is_elsewhere =
            |code: Citycode| code.city().arrondissement(number).is_some_and(|asked| asked != code);
        towns.retain(|&town| !Citycode::new(directory.citycode(town)).is_some_and(is_elsewhere));
    }
    towns
}

/// The commune with this code, its arrondissements, or the commune that it was merged into.
pub fn with_stated_citycode(directory: &Directory, code: Citycode) -> impl Iterator<Item = u32> {
    let merged = directory.filed_under(&TownKey::FormerCitycode.of(code.as_str()));
    let is_present = directory.with_citycode(code.as_str()).is_some();
    directory.with_arrondissements(code).chain(merged.iter().copied().filter(move |_| !is_present))
}

/// The communes that the text names beside its town, in that town's department.
fn villages(directory: &Directory, wanted: &Wanted) -> impl Iterator<Item = u32> {
    let is_nearby = |code: &Citycode| {
        wanted
            .places_named()
            .filter_map(|place| place.citycode)
            .any(|town| town.department() == code.department())
    };
    let named = wanted.localities.iter().filter_map(move |locality| match wanted.postcode {
        Some(postcode) => locality.commune_in(postcode, wanted.gazetteer),
        None => wanted.gazetteer.communes_named(&locality.name).find(|(code, _)| is_nearby(code)),
    });
    named.filter_map(|(code, _)| directory.with_citycode(code.as_str()))
}

/// The communes with the text's postcode whose name may be mistyped beside its town.
fn misspelt_villages(directory: &Directory, wanted: &Wanted) -> impl Iterator<Item = u32> {
    wanted.separate_localities().flat_map(move |locality| {
        let with_postcode = wanted.postcode.map(|code| directory.filed_under(&TownKey::Postcode.of(code)));
        // Most towns share their postcode with no village, and then no key is made.
        let sharing = with_postcode.filter(|towns| towns.len() > 1);
        sharing.into_iter().flat_map(move |towns| {
            let keys = typo_keys(&locality.name).into_iter().chain([TownKey::Sound.of(&locality.name)]);
            keys.flat_map(|key| directory.filed_under(&key)).copied().filter(|town| towns.contains(town))
        })
    })
}

/// Those that the address is in if its town is mistyped, shortened or goes by another name, or its postcode is a cedex
/// code or wrong. None of them is in `likely`.
pub fn other_towns(directory: &Directory, wanted: &Wanted, likely: &[u32]) -> Vec<u32> {
    let number_of = |place: Place| directory.with_citycode(place.citycode?.as_str());
    // `Rennes Cedex` also serves the communes around Rennes, and plain `35000 Rennes` does not.
    let is_meant = |place: &Place| place.kind != PlaceKind::Postal || wanted.is_cedex || likely.is_empty();
    let mut towns: Vec<_> = wanted.places_named().filter(is_meant).filter_map(number_of).collect();
    if let Some(name) = wanted.town {
        towns.extend(directory.filed_under(&TownKey::Name.of(name)));
        if likely.is_empty() && !towns.iter().any(|&town| is_in_department(directory, wanted, town)) {
            // `Annecy (Cran-Gevrier)` begins with its town.
            let beginnings =
                town_beginnings(name).take(MOST_WORDS_IN_A_TOWN).map(|words| TownKey::Name.of(words));
            let keys = [TownKey::Sound.of(name), TownKey::Beginning.of(name)];
            let keys = keys.into_iter().chain(typo_keys(name)).chain(beginnings);
            let alike = keys.flat_map(|key| directory.filed_under(&key));
            towns.extend(alike.filter(|&&town| is_in_department(directory, wanted, town)));
        }
        // A namesake in another department is only worth showing when there is nothing else.
        if !likely.is_empty() || towns.iter().any(|&town| is_in_department(directory, wanted, town)) {
            towns.retain(|&town| is_in_department(directory, wanted, town));
        }
    }
    if let Some(postcode) = wanted.postcode.filter(|_| likely.is_empty() || wanted.town.is_none()) {
        towns.extend(directory.filed_under(&TownKey::Postcode.of(postcode)));
        towns.extend(wanted.places_served().filter_map(number_of));
    }
    add_whole_cities(directory, likely, &mut towns);
    towns.sort_unstable();
    towns.dedup();
    towns.retain(|town| !likely.contains(town));
    towns
}

/// Whether the text points to communes, or to a department, of which the index holds nothing.
pub fn lacks_town(directory: &Directory, wanted: &Wanted) -> bool {
    match &wanted.communes()[..] {
        [] => wanted.department.is_some_and(|code| !directory.has_department(code)),
        communes => communes.iter().all(|code| directory.with_citycode(code.as_str()).is_none()),
    }
}

/// Whether only its name points to the commune that was `found`, and the index lacks a namesake that is as likely: a
/// larger one, or another that is no village. With an index of the Charente, `Valence` is still more likely in the Drôme.
pub fn lacks_likely_namesake(directory: &Directory, wanted: &Wanted, found: &str) -> bool {
    let (Some(name), None, None) = (wanted.town, wanted.department, wanted.citycode) else { return false };
    let namesakes = wanted.gazetteer.communes_named(name).enumerate();
    let Some((own_rank, (_, own_size))) = namesakes.clone().find(|(_, (code, _))| code.as_str() == found)
    else {
        return false;
    };
    let mut as_likely =
        namesakes.filter(|&(rank, (_, size))| rank < own_rank || (size == own_size && size > Size::Village));
    as_likely.any(|(_, (code, _))| directory.with_citycode(code.as_str()).is_none())
}

/// A street of Paris, Lyon or Marseille may be in any of the city's arrondissements.
fn add_whole_cities(directory: &Directory, likely: &[u32], towns: &mut Vec<u32>) {
    let codes = likely.iter().chain(&*towns).filter_map(|&town| Citycode::new(directory.citycode(town)));
    let mut cities: Vec<_> =
        codes.map(Citycode::city).filter(|city| city.arrondissement(1).is_some()).collect();
    cities.sort_unstable();
    cities.dedup();
    for city in cities {
        towns.extend(directory.with_arrondissements(city));
    }
}

fn is_in_department(directory: &Directory, wanted: &Wanted, town: u32) -> bool {
    wanted.department.is_none() || wanted.department == department_of_citycode(directory.citycode(town))
}
