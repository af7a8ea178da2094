//! Finds the commune that an address names.

use super::citycode::Citycode;
use crate::country::Country;
use crate::country::gazetteer::{Gazetteer, Place, PlaceKind};

/// The one commune that agrees with all the normal forms given, or its arrondissement where they say which.
pub fn settle_citycode(
    gazetteer: &Gazetteer,
    town: Option<&str>,
    postcode: Option<&str>,
    arrondissement: Option<&str>,
) -> Option<Citycode> {
    let code = match (town, postcode) {
        (Some(town), Some(postcode)) => only_commune(gazetteer.named_in(town, Country::FRANCE, postcode)),
        (Some(town), None) => only_commune(gazetteer.named_plainly(town)).map(Citycode::city),
        (None, Some(postcode)) => only_commune(gazetteer.served_by(Country::FRANCE, postcode)),
        (None, None) => None,
    }?;
    let Some(number) = arrondissement.and_then(|number| number.parse().ok()) else { return Some(code) };
    let city = code.city();
    match city.arrondissement(number) {
        Some(written) if code == city || code == written => Some(written),
        Some(_) => Some(city),
        None => Some(code),
    }
}

/// A commune's present name comes before the former and postal names of others.
fn only_commune(places: impl Iterator<Item = Place>) -> Option<Citycode> {
    // For each kind of name: nothing yet, or the commune so far, which is `None` once two differ.
    let mut by_present_name: Option<Option<Citycode>> = None;
    let mut by_other_name = None;
    for Place { citycode, kind, .. } in places {
        let Some(code) = citycode else { continue };
        let so_far = if kind == PlaceKind::Current { &mut by_present_name } else { &mut by_other_name };
        *so_far = Some(match *so_far {
            None => Some(code),
            Some(settled) => settled.and_then(|settled| common_code(settled, code)),
        });
    }
    by_present_name.or(by_other_name)?
}

/// The code of a place that holds both: two arrondissements have their city in common.
fn common_code(first: Citycode, second: Citycode) -> Option<Citycode> {
    if first == second { Some(first) } else { Some(first.city()).filter(|&city| city == second.city()) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_citycode_is_given_only_where_the_town_and_postcode_settle_it() {
        for (town, postcode, arrondissement, expected) in [
            ("brest", "", "", "29019"),
            ("", "29200", "", "29019"),
            ("saint denis", "", "", ""),
            ("saint denis", "97400", "", "97411"),
            ("brest", "14000", "", ""),
            ("xqzwk", "29200", "", ""),
            ("", "01400", "", ""),
            ("boulogne", "92100", "", "92012"),
            ("caen", "14076", "", "14118"),
            ("annecy le vieux", "74940", "", "74010"),
            ("ajaccio", "20000", "", "2A004"),
            ("paris", "", "", "75056"),
            ("paris", "75015", "", "75115"),
            ("lyon", "", "3", "69383"),
            ("paris", "75015", "12", "75056"),
        ] {
            let given = |text: &'static str| Some(text).filter(|text| !text.is_empty());
            let code =
                settle_citycode(Gazetteer::built_in(), given(town), given(postcode), given(arrondissement));
            assert_eq!(code.as_ref().map_or("", Citycode::as_str), expected, "{town} {postcode}");
        }
    }
}
