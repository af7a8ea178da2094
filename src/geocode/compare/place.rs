//! How the place that a text names agrees with a candidate's: its department, town, postcode and locality.

use serde::{Deserialize, Serialize};

use crate::country::Country;
use crate::country::france::departments::{department_of_citycode, department_of_postcode};
use crate::country::france::names::{TownMatch, compare_towns};
use crate::country::france::{Citycode, normalize};
use crate::country::gazetteer::{Place, PlaceKind, Size};
use crate::country::label::NOM_COMMUNE;
use crate::geocode::candidate::Candidate;
use crate::geocode::official::Kind;
use crate::geocode::wanted::{Locality, Wanted};
use crate::tagging::simplify;

/// Each level is listed from best to worst.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct PlaceAgreement {
    pub is_in_department: bool,
    pub town: TownLevel,
    pub postcode: PostcodeLevel,
    pub locality: LocalityMatch,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TownLevel {
    Same,
    /// It is the village that the text names before its post town.
    Village,
    /// The postcode alone leads to it.
    NotGiven,
    /// A former or postal name, such as La Défense.
    OtherName,
    /// Misspelt or shortened.
    Near,
    /// It goes on with other words.
    Extended,
    /// No place has that name, and the postcode serves this commune alone.
    Unknown,
    /// Another commune, whose sorting office has the text's cedex code.
    Neighbour,
    Other,
}

/// The arrondissement counts as a postcode.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PostcodeLevel {
    Same,
    NotGiven,
    /// Another of the commune's, or the cedex of another arrondissement.
    OfCommune,
    OtherArrondissement,
    Other,
}

/// The former commune or the hamlet.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum LocalityMatch {
    /// The text names it beside its town.
    Named,
    /// The text has it for its town, which may be short for the whole commune: `Cherbourg`.
    AsTown,
    NotGiven,
    /// The text names another former commune.
    Other,
}

impl PlaceAgreement {
    /// `localities` are those of the text that are no part of the candidate's name.
    pub fn new<'a>(
        wanted: &'a Wanted,
        candidate: &Candidate,
        localities: impl Iterator<Item = &'a Locality<'a>> + Clone,
    ) -> Self {
        let town = match localities.clone().find_map(|locality| village(wanted, locality, candidate)) {
            Some(village) if candidate.city() == Some(village) => TownLevel::Village,
            Some(_) => TownLevel::Other,
            None => compare_town(wanted, candidate),
        };
        let (town, locality) = if town == TownLevel::Other && is_misspelt_village(wanted, candidate) {
            (TownLevel::Near, LocalityMatch::Named)
        } else {
            (town, compare_locality(wanted, localities, candidate))
        };
        Self {
            is_in_department: is_in_department(wanted, candidate),
            town,
            postcode: compare_postcode(wanted, candidate),
            locality,
        }
    }

    pub fn is_possible(&self) -> bool {
        self.is_in_department && self.town != TownLevel::Other && self.locality != LocalityMatch::Other
    }

    /// Whether the candidate lies outside the area that the text points to.
    pub fn is_elsewhere(&self) -> bool {
        self.town == TownLevel::Neighbour || self.postcode >= PostcodeLevel::OtherArrondissement
    }

    pub fn rank(&self) -> PlaceRank {
        PlaceRank {
            is_outside_named_locality: self.locality != LocalityMatch::Named,
            is_neighbour: self.town == TownLevel::Neighbour,
            postcode: self.postcode,
            locality: self.locality,
            town: self.town,
        }
    }
}

/// What tells twin streets apart, from the strongest sign to the weakest. Lower is better.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct PlaceRank {
    is_outside_named_locality: bool,
    is_neighbour: bool,
    postcode: PostcodeLevel,
    locality: LocalityMatch,
    town: TownLevel,
}

/// The class of population of the candidate's commune.
pub fn size_of_town(wanted: &Wanted, candidate: &Candidate) -> Size {
    let mut namesakes = wanted.gazetteer.communes_named(&normalize(NOM_COMMUNE, candidate.town));
    namesakes.find(|&(code, _)| Some(code) == candidate.city()).map_or(Size::Town, |(_, size)| size)
}

fn is_in_department(wanted: &Wanted, candidate: &Candidate) -> bool {
    let Some(department) = wanted.department else { return true };
    let found = [department_of_postcode(candidate.postcode), department_of_citycode(candidate.citycode)];
    found.contains(&Some(department)) || found == [None, None] || is_served(wanted, candidate)
}

/// Whether the postcode or cedex code is one of the candidate's commune.
fn is_served(wanted: &Wanted, candidate: &Candidate) -> bool {
    let is_its_own = |code: Option<Citycode>| code.is_some() && code.map(Citycode::city) == candidate.city();
    wanted.postcode == Some(candidate.postcode)
        || wanted.places_served().any(|place| is_its_own(place.citycode))
        || is_its_own(wanted.postcode_as_citycode)
}

/// The commune that `locality` names, if it shares its postcode with the text's town and is no larger.
pub fn village(wanted: &Wanted, locality: &Locality, candidate: &Candidate) -> Option<Citycode> {
    let postcode = wanted.postcode.unwrap_or(candidate.postcode);
    let (village, size) = locality.commune_in(postcode, wanted.gazetteer)?;
    let post_town = match wanted.town {
        Some(town) => Some(wanted.gazetteer.communes_in(town, postcode).min_by_key(|&(.., kind)| kind)?),
        None => None,
    };
    let is_before_post_town =
        post_town.is_none_or(|(code, town_size, _)| code != village && size <= town_size);
    let is_its_hamlet = || is_plain_form_of(&locality.name, candidate.hamlet);
    (is_before_post_town && !is_its_hamlet()).then_some(village)
}

/// Whether the text misspells the candidate's commune between its street and its post town, as in `12 rue Haute,
/// Brochont, 21220 Gevrey-Chambertin`. Before the street, such a word is a surname.
fn is_misspelt_village(wanted: &Wanted, candidate: &Candidate) -> bool {
    let misspells_it = |locality: &Locality| {
        // The first letter must agree, or `M. Brochon` would be a slip for it.
        let town = normalize(NOM_COMMUNE, candidate.town);
        locality.name.get(..1) == town.get(..1)
            && compare_towns(&locality.name, &town) == Some(TownMatch::Misspelt)
            && wanted.lines.first().is_some_and(|line| locality.is_after(line))
    };
    wanted.citycode.is_none()
        && wanted.postcode == Some(candidate.postcode)
        && wanted.separate_localities().any(misspells_it)
}

fn compare_town(wanted: &Wanted, candidate: &Candidate) -> TownLevel {
    if wanted.citycode.is_some_and(|stated| !candidate.has_citycode(stated)) {
        return TownLevel::Other;
    }
    let Some(asked) = wanted.town else {
        return match wanted.postcode {
            _ if wanted.citycode.is_some() => TownLevel::Same,
            Some(_) if !is_served(wanted, candidate) => TownLevel::Other,
            _ => TownLevel::NotGiven,
        };
    };
    if is_plain_form_of(asked, candidate.town) {
        return TownLevel::Same;
    }
    let matches = [candidate.town, candidate.former_town].map(|name| compare_with_official(asked, name));
    if matches.contains(&Some(TownMatch::Same)) || is_town_and_locality(asked, candidate) {
        return TownLevel::Same;
    }
    if let Some(level) = compare_other_names(wanted, asked, candidate) {
        return level;
    }

    // A name that is only near is accepted unless it is another place's own. A postcode that serves the candidate
    // rules out the places that it does not serve.
    let is_served = is_served(wanted, candidate);
    let mut namesakes = wanted
        .places_named()
        .filter(|place| !is_served || wanted.places_served().any(|served| served.city() == place.city()));
    let is_only_commune_served = || wanted.places_served().all(|place| place.city() == candidate.city());
    // As in `La Défense, 92925 Paris Cedex`.
    let is_named_apart = || {
        let mut names = wanted.separate_localities();
        names.any(|locality| {
            compare_other_names(wanted, &locality.name, candidate) == Some(TownLevel::OtherName)
        })
    };
    match matches.into_iter().flatten().next() {
        Some(_) if wanted.citycode.is_some() => TownLevel::Near,
        Some(TownMatch::Misspelt) if namesakes.next().is_none() => TownLevel::Near,
        Some(TownMatch::Shortened) if !namesakes.any(|place| place.kind == PlaceKind::Current) => {
            TownLevel::Near
        }
        Some(TownMatch::Extended) if is_served && namesakes.next().is_none() => TownLevel::Extended,
        Some(_) => TownLevel::Other,
        None if is_served && wanted.is_cedex && is_named_apart() => TownLevel::OtherName,
        None if is_served && is_plain_form_of(asked, candidate.hamlet) && namesakes.next().is_none() => {
            TownLevel::OtherName
        }
        None if wanted.places_named().next().is_some() => TownLevel::Other,
        None if wanted.citycode.is_some() || (is_served && is_only_commune_served()) => TownLevel::Unknown,
        None => TownLevel::Other,
    }
}

/// `None` unless the gazetteer has `name` for the candidate's commune.
fn compare_other_names(wanted: &Wanted, name: &str, candidate: &Candidate) -> Option<TownLevel> {
    let city = candidate.city()?;
    let places = wanted.gazetteer.named_plainly(name).filter(|place| place.country == Country::FRANCE);
    let is_its_own = |place: &Place| place.city() == Some(city);
    match places.clone().filter(is_its_own).map(|place| place.kind).min()? {
        // The base has another name for the commune than the gazetteer has.
        PlaceKind::Current => Some(TownLevel::OtherName),
        PlaceKind::Former => candidate.former_town.is_empty().then_some(TownLevel::OtherName),
        // `Rennes Cedex` also serves the communes around Rennes, but only the code says which.
        PlaceKind::Postal if places.clone().any(|place| place.kind == PlaceKind::Current) => {
            let mut served = wanted.gazetteer.named_in(name, Country::FRANCE, wanted.postcode?);
            served.any(|place| is_its_own(&place)).then_some(TownLevel::Neighbour)
        }
        PlaceKind::Postal => Some(TownLevel::OtherName),
    }
}

fn compare_postcode(wanted: &Wanted, candidate: &Candidate) -> PostcodeLevel {
    if wanted.postcode == Some(candidate.postcode) {
        return PostcodeLevel::Same;
    }
    if let Some(city) = candidate.city().filter(|_| candidate.is_in_an_arrondissement()) {
        let mut named = wanted.arrondissements(city);
        if named.is_empty() {
            named.extend(wanted.cedex_number().and_then(|number| city.arrondissement(number)));
        }
        if named.iter().any(|code| code.as_str() == candidate.citycode) {
            return PostcodeLevel::Same;
        }
        if !named.is_empty() {
            // A cedex code says only where the sorting office is.
            return if wanted.is_cedex {
                PostcodeLevel::OfCommune
            } else {
                PostcodeLevel::OtherArrondissement
            };
        }
    }
    // A commune has several postcodes, a cedex code is never a street's own, and a Base Adresse Locale has none.
    let has_none_of_its_own =
        wanted.is_cedex || candidate.kind == Kind::Municipality || candidate.postcode.is_empty();
    let is_served = is_served(wanted, candidate);
    match wanted.postcode {
        None => PostcodeLevel::NotGiven,
        Some(_) if is_served && (has_none_of_its_own || wanted.postcode_as_citycode.is_some()) => {
            PostcodeLevel::Same
        }
        Some(_) if is_served => PostcodeLevel::OfCommune,
        // Nothing is known of the code that could disagree.
        Some(_)
            if has_none_of_its_own
                && candidate.kind != Kind::Municipality
                && wanted.places_served().next().is_none() =>
        {
            PostcodeLevel::NotGiven
        }
        Some(_) => PostcodeLevel::Other,
    }
}

fn compare_locality<'a>(
    wanted: &'a Wanted,
    localities: impl Iterator<Item = &'a Locality<'a>> + Clone,
    candidate: &Candidate,
) -> LocalityMatch {
    // The seat of a merged commune often has no former name, and shows only by its postcode.
    let has_other_postcode = wanted.postcode.is_some_and(|code| code != candidate.postcode)
        && !wanted.is_cedex
        && !candidate.postcode.is_empty()
        && candidate.kind != Kind::Municipality;
    let is_in_a_part = !candidate.former_town.is_empty() || has_other_postcode;
    if !is_in_a_part && candidate.hamlet.is_empty() {
        return LocalityMatch::NotGiven;
    }
    let names = localities.map(|locality| &*locality.name);
    let town = wanted.town.filter(|town| !is_plain_form_of(town, candidate.town));
    let is_its_own = |name: &str| is_its_locality(name, candidate);
    let is_a_former_town = |name: &str| {
        let mut places = wanted.gazetteer.named_plainly(name);
        places.any(|place| place.kind == PlaceKind::Former && place.city() == candidate.city())
    };
    let is_stated =
        |code: Citycode| code.as_str() == candidate.former_citycode && Some(code) != candidate.city();
    let is_beside_town = town.is_some_and(|town| is_town_and_locality(town, candidate));
    if names.clone().any(is_its_own) || is_beside_town || wanted.citycode.is_some_and(is_stated) {
        LocalityMatch::Named
    } else if is_in_a_part && names.clone().any(is_a_former_town) {
        LocalityMatch::Other
    } else if town.is_some_and(is_its_own) {
        LocalityMatch::AsTown
    } else {
        LocalityMatch::NotGiven
    }
}

fn is_its_locality(name: &str, candidate: &Candidate) -> bool {
    let short_name = candidate.former_town.split(['-', ' ']).next().unwrap_or_default();
    compare_with_official(name, candidate.former_town).is_some_and(|found| found != TownMatch::Extended)
        || (name.len() > "sainte".len()
            && compare_with_official(name, short_name) == Some(TownMatch::Misspelt))
        || compare_with_official(name, candidate.hamlet) == Some(TownMatch::Same)
}

/// As `annecy cran gevrier` is.
fn is_town_and_locality(name: &str, candidate: &Candidate) -> bool {
    name.match_indices(' ').any(|(space, _)| {
        is_plain_form_of(&name[..space], candidate.town) && is_its_locality(&name[space + 1..], candidate)
    })
}

/// Whether plain words name the candidate's commune, former commune or hamlet.
pub fn names_its_place(name: &str, candidate: &Candidate) -> bool {
    let is_named = |official| {
        matches!(compare_with_official(name, official), Some(TownMatch::Same | TownMatch::Shortened))
    };
    [candidate.town, candidate.former_town, candidate.hamlet].into_iter().any(is_named)
}

fn compare_with_official(asked: &str, official: &str) -> Option<TownMatch> {
    if official.is_empty() { None } else { compare_towns(asked, &normalize(NOM_COMMUNE, official)) }
}

/// Whether `official` is `plain` but for case, accents and punctuation. Most names are, and this allocates nothing.
pub fn is_plain_form_of(plain: &str, official: &str) -> bool {
    let mut letters = plain.chars().filter(|&character| character != ' ');
    let mut is_same = true;
    for character in official.chars() {
        simplify(character, |simple| is_same &= !simple.is_alphanumeric() || letters.next() == Some(simple));
        if !is_same {
            return false;
        }
    }
    letters.next().is_none()
}
