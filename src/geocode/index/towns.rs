//! Which of the index's towns an address may be in. Towns are given by their numbers.

use super::keys::{TownKey, typo_keys};
use super::reader::Directory;
use crate::country::france::Citycode;
use crate::country::france::departments::department_of_citycode;
use crate::country::gazetteer::{Place, PlaceKind};
use crate::geocode::trust::Wanted;

/// Those that agree with all that the text says of its town. Most addresses need no other.
pub fn likely_towns(directory: &Directory, wanted: &Wanted) -> Vec<u32> {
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
            let keys =
                [TownKey::Sound.of(name), TownKey::Beginning.of(name)].into_iter().chain(typo_keys(name));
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

/// Whether only its name points to the commune that was `found`, and the index lacks a much larger one of that name.
/// With an index of the Charente alone, `rue Victor Hugo, Valence` is still more likely in the Drôme.
pub fn lacks_larger_namesake(directory: &Directory, wanted: &Wanted, found: &str) -> bool {
    let (Some(name), None, Some(found)) = (wanted.town, wanted.department, Citycode::new(found)) else {
        return false;
    };
    wanted
        .gazetteer
        .larger_namesakes(name, found)
        .any(|code| directory.with_citycode(code.as_str()).is_none())
}

/// A street of Paris, Lyon or Marseille may be in any of the city's arrondissements.
fn add_whole_cities(directory: &Directory, likely: &[u32], towns: &mut Vec<u32>) {
    let codes = likely.iter().chain(&*towns).filter_map(|&town| Citycode::new(directory.citycode(town)));
    let mut cities: Vec<_> =
        codes.map(Citycode::city).filter(|city| city.arrondissement(1).is_some()).collect();
    cities.sort_unstable();
    cities.dedup();
    for city in cities {
        let parts = (1..).map_while(|number| city.arrondissement(number)).chain([city]);
        towns.extend(parts.filter_map(|code| directory.with_citycode(code.as_str())));
    }
}

fn is_in_department(directory: &Directory, wanted: &Wanted, town: u32) -> bool {
    wanted.department.is_none() || wanted.department == department_of_citycode(directory.citycode(town))
}
