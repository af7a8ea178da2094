//! Whether a candidate is in the town that was asked for, and in which part of it.

use super::{Wanted, is_plain_form_of};
use crate::country::Country;
use crate::country::france::cells::is_postcode;
use crate::country::france::departments::{department_of_citycode, department_of_postcode};
use crate::country::france::names::{TownMatch, compare_towns};
use crate::country::france::{Citycode, normalize};
use crate::country::gazetteer::{Place, PlaceKind};
use crate::country::label::{NOM_COMMUNE, NOM_VOIE};
use crate::geocode::candidate::Candidate;

const MOST_WORDS_IN_A_TOWN: usize = 9;

/// How the town that was asked for is a candidate's, from worst to best.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum TownFit {
    /// It goes on with other words.
    Extended,
    /// It is misspelt or shortened.
    Near,
    /// The gazetteer has it as a former or postal name, such as La Défense.
    OtherName,
    Same,
}

impl Wanted<'_> {
    pub fn is_in_department(&self, candidate: &Candidate) -> bool {
        let Some(wanted) = self.department else { return true };
        let found = [department_of_postcode(candidate.postcode), department_of_citycode(candidate.citycode)];
        found.contains(&Some(wanted)) || found == [None, None] || self.postcode_serves(candidate)
    }

    pub fn town_fit(&self, candidate: &Candidate) -> Option<TownFit> {
        let Some(asked) = self.town else {
            return (self.postcode.is_none() || self.postcode_serves(candidate)).then_some(TownFit::Same);
        };
        if is_plain_form_of(asked, candidate.town) {
            return Some(TownFit::Same);
        }
        let matches = [candidate.town, candidate.former_town].map(|name| {
            if name.is_empty() { None } else { compare_towns(asked, &normalize(NOM_COMMUNE, name)) }
        });
        if matches.contains(&Some(TownMatch::Same)) {
            return Some(TownFit::Same);
        }
        if self.is_other_name_of(asked, candidate) {
            return Some(TownFit::OtherName);
        }

        // A name that is only near is accepted unless it is another place's own. A postcode that serves the
        // candidate rules out the places that it does not serve.
        let is_served = self.postcode_serves(candidate);
        let mut namesakes = self.places_named().filter(|place| {
            !is_served || self.places_served().any(|served| city_of(&served) == city_of(place))
        });
        let near = matches.into_iter().flatten().next();
        match near {
            Some(TownMatch::Misspelt) => namesakes.next().is_none().then_some(TownFit::Near),
            Some(TownMatch::Shortened) => {
                let is_rival = |place: Place| place.kind == PlaceKind::Current;
                (!namesakes.any(is_rival)).then_some(TownFit::Near)
            }
            Some(TownMatch::Extended) => {
                (is_served && namesakes.next().is_none()).then_some(TownFit::Extended)
            }
            // As in `La Défense, 92925 Paris Cedex`.
            _ => {
                let is_named = self.lieu_dit.is_some_and(|name| self.is_other_name_of(name, candidate));
                (self.is_cedex && is_served && is_named).then_some(TownFit::OtherName)
            }
        }
    }

    fn is_other_name_of(&self, name: &str, candidate: &Candidate) -> bool {
        let Some(city) = candidate.city() else { return false };
        let places = self.gazetteer.named_plainly(name).filter(|place| place.country == Country::FRANCE);
        let its_own = places.clone().filter(|place| city_of(place) == Some(city));
        match its_own.map(|place| place.kind).min() {
            None => false,
            // The base has another name for the commune than the gazetteer has.
            Some(PlaceKind::Current) => true,
            Some(PlaceKind::Former) => candidate.former_town.is_empty(),
            // `Rennes Cedex` also serves the communes around Rennes, but only the code says which.
            Some(PlaceKind::Postal) if places.clone().any(|place| place.kind == PlaceKind::Current) => {
                let mut served = self
                    .postcode
                    .into_iter()
                    .flat_map(|code| self.gazetteer.named_in(name, Country::FRANCE, code));
                served.any(|place| city_of(&place) == Some(city))
            }
            Some(PlaceKind::Postal) => true,
        }
    }

    /// The lieu-dit beside the street, if it is one of the former communes of `city`.
    pub fn former_town_of(&self, city: Citycode) -> Option<&str> {
        let name = self.lieu_dit.filter(|_| self.street != self.lieu_dit)?;
        let is_former = |place: Place| place.kind == PlaceKind::Former && city_of(&place) == Some(city);
        self.gazetteer.named_plainly(name).any(is_former).then_some(name)
    }

    /// Whether the text names one former commune, and the candidate is in another.
    pub(super) fn names_another_former_town(&self, candidate: &Candidate) -> bool {
        !candidate.former_town.is_empty()
            && candidate.city().is_some_and(|city| self.former_town_of(city).is_some())
            && !self.names_former_town(candidate)
    }

    /// Whether the text has the candidate's former commune anywhere but in its street or its present commune.
    pub(super) fn names_former_town(&self, candidate: &Candidate) -> bool {
        if candidate.former_town.is_empty() {
            return false;
        }
        let [former, present] =
            [candidate.former_town, candidate.town].map(|name| normalize(NOM_COMMUNE, name));
        let text = self.words_outside(&[]);
        let in_present = occurrences(&former, &present) * occurrences(&present, &text);
        let in_street = occurrences(&former, &normalize(NOM_VOIE, candidate.street));
        let is_misspelt = |town| town != present && compare_towns(town, &former) == Some(TownMatch::Misspelt);
        occurrences(&former, &text) > in_present + in_street || self.town.is_some_and(is_misspelt)
    }

    /// Whether the text has a second postcode with its town, and the candidate is not there. An address line can
    /// disagree so with the postcode and town columns. A cedex code says only where the mail is sorted.
    pub(super) fn also_names_another_place(&self, candidate: &Candidate) -> bool {
        let text = self.parse.text();
        let is_second_postcode =
            |code: &&str| is_postcode(code) && Some(*code) != self.postcode && !self.gazetteer.is_cedex(code);
        let has_candidate = |place: &Place| {
            place.citycode == Citycode::new(candidate.citycode) || place.citycode == candidate.city()
        };
        text.split(|c: char| !c.is_ascii_digit()).filter(is_second_postcode).any(|code| {
            let after = normalize(NOM_COMMUNE, text.split_once(code).unwrap_or_default().1) + " ";
            let names = after.match_indices(' ').take(MOST_WORDS_IN_A_TOWN).map(|(end, _)| &after[..end]);
            let places: Vec<_> =
                names.flat_map(|name| self.gazetteer.named_in(name, Country::FRANCE, code)).collect();
            !places.is_empty() && !places.iter().any(has_candidate)
        })
    }

    /// Whether the postcode or cedex code is one of the candidate's commune.
    pub fn postcode_serves(&self, candidate: &Candidate) -> bool {
        self.postcode == Some(candidate.postcode)
            || self
                .places_served()
                .any(|place| city_of(&place).is_some_and(|city| Some(city) == candidate.city()))
    }

    /// Whether it is one of the candidate's commune or, in a city that has them, of its arrondissement.
    pub(super) fn postcode_serves_exactly(&self, candidate: &Candidate) -> bool {
        let citycode = Citycode::new(candidate.citycode);
        self.postcode == Some(candidate.postcode)
            || self.places_served().any(|place| place.citycode.is_some() && place.citycode == citycode)
    }

    /// A cedex code says only where the sorting office is.
    pub(super) fn names_another_arrondissement(&self, candidate: &Candidate) -> bool {
        let city = candidate.city().filter(|_| !self.is_cedex && candidate.is_in_an_arrondissement());
        let named = city.map(|city| self.arrondissements(city)).unwrap_or_default();
        !named.is_empty() && named.iter().all(|code| code.as_str() != candidate.citycode)
    }

    /// How well the postcode and the arrondissement point to the candidate. If they disagree, each place gets 1.
    pub(super) fn district_points(&self, candidate: &Candidate) -> u8 {
        let by_postcode = u8::from(self.postcode_serves_exactly(candidate));
        if candidate.is_in_an_arrondissement() {
            by_postcode + u8::from(candidate.is_in_arrondissement(self.arrondissement))
        } else {
            // All the postcodes of a merged commune serve it, and only one is the street's.
            by_postcode + u8::from(self.postcode == Some(candidate.postcode))
        }
    }
}

fn city_of(place: &Place) -> Option<Citycode> {
    place.citycode.map(Citycode::city)
}

/// Of whole words.
fn occurrences(name: &str, text: &str) -> usize {
    let is_whole = |&(start, _): &(usize, &str)| {
        let rest = &text[start + name.len()..];
        (start == 0 || text[..start].ends_with(' ')) && (rest.is_empty() || rest.starts_with(' '))
    };
    text.match_indices(name).filter(is_whole).count()
}
