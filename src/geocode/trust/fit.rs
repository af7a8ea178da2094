//! How one candidate fits an address, how it compares with a rival, and what it changes.

use super::street::NumberFit;
use super::{TownFit, Wanted};
use crate::country::france::names::{Likeness, compare_streets};
use crate::country::france::normalize;
use crate::country::france::places::has_unique_street_names;
use crate::country::label::{NOM_VOIE, NUMERO};
use crate::geocode::candidate::{Candidate, Kind};
use crate::geocode::{Change, Location, Position, Reason};

/// Two entries of one commune with the same name are one street, if they are within so many degrees (about 1 km).
const SAME_STREET_DEGREES: f64 = 0.012;

/// A candidate that could be the address.
#[derive(Clone, Copy)]
pub struct Fit<'a> {
    pub candidate: &'a Candidate<'a>,
    pub town: TownFit,
    street: Likeness,
    /// The word that was taken for a typo. If it is a real word, the candidate does not fit after all.
    pub typo: Option<&'a str>,
    pub number: NumberFit,
}

/// What the text says in favour of a fit, strongest first. The score plays no part: between places with the same name
/// it tells only which is bigger, or has more house numbers.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Evidence {
    names_former_town: bool,
    has_house_in_only_such_street: bool,
    district_points: u8,
    town: TownFit,
    street: Likeness,
    has_cedex_number: bool,
}

impl<'a> Fit<'a> {
    /// Fails with the first part that does not fit.
    pub fn of_street(wanted: &Wanted<'a>, candidate: &'a Candidate) -> Result<Self, Reason> {
        if !wanted.is_in_department(candidate) {
            return Err(Reason::OtherDepartment);
        }
        let town = wanted.town_fit(candidate).filter(|_| !wanted.names_another_former_town(candidate));
        let town = town.ok_or(Reason::OtherTown)?;
        if candidate.kind == Kind::Municipality {
            return Err(Reason::TownOnly);
        }
        let street = wanted.street_match(candidate).ok_or(Reason::OtherStreet)?;
        let number = wanted.number_fit(candidate).ok_or(Reason::OtherNumber)?;
        Ok(Self { candidate, town, street: street.likeness, typo: street.typo, number })
    }

    /// For the centre of a town.
    pub fn of_centre(wanted: &Wanted, candidate: &'a Candidate) -> Option<Self> {
        let town = wanted.town_fit(candidate)?;
        Some(Self { candidate, town, street: Likeness::Same, typo: None, number: NumberFit::Same })
    }

    pub fn evidence(&self, wanted: &Wanted) -> Evidence {
        Evidence {
            names_former_town: wanted.names_former_town(self.candidate),
            has_house_in_only_such_street: self.candidate.number.is_some()
                && self.street == Likeness::Same
                && self.candidate.city().is_some_and(has_unique_street_names),
            district_points: wanted.district_points(self.candidate),
            town: self.town,
            street: self.street,
            has_cedex_number: self.candidate.is_in_arrondissement(wanted.cedex_number()),
        }
    }

    pub fn is_tied_with(&self, rival: &Fit, wanted: &Wanted) -> bool {
        self.evidence(wanted) == rival.evidence(wanted) && !self.is_same_street_as(rival, wanted)
    }

    /// A base can list a street twice: with two spellings, or once for each of its postcodes.
    fn is_same_street_as(&self, rival: &Fit, wanted: &Wanted) -> bool {
        let [a, b] = [self.candidate, rival.candidate];
        let is_close = (a.lat - b.lat).hypot(a.lon - b.lon) < SAME_STREET_DEGREES;
        let [name_a, name_b] = [a.street, b.street].map(|name| normalize(NOM_VOIE, name));
        let has_same_name = compare_streets(&name_a, &name_b, wanted.gazetteer)
            .is_some_and(|matched| matched.likeness == Likeness::Same);
        a.citycode == b.citycode && a.former_town == b.former_town && has_same_name && is_close
    }

    /// With a `reason`, the address is not trusted, and this is its town's centre.
    pub fn location(&self, wanted: &Wanted, reason: Option<Reason>) -> Location {
        let candidate = self.candidate;
        let mut position = Position::from(candidate);
        let is_centre = candidate.kind == Kind::Municipality;
        // A commune has several postcodes, and a cedex code is never a street's own.
        let has_postcode = wanted.postcode.is_none_or(|postcode| postcode == candidate.postcode)
            || ((is_centre || wanted.is_cedex) && wanted.postcode_serves_exactly(candidate))
            || (wanted.is_cedex && wanted.places_served().next().is_none());
        if let Some(postcode) = wanted.postcode.filter(|_| is_centre && has_postcode && !wanted.is_cedex) {
            postcode.clone_into(&mut position.postcode);
        }
        if reason.is_some() {
            position.score = 0.0;
        }
        let is_in_other_arrondissement = wanted.arrondissement.is_some()
            && candidate.is_in_an_arrondissement()
            && !candidate.is_in_arrondissement(wanted.arrondissement);
        let has_no_house = wanted.parse.field(NUMERO).is_some() && candidate.number.is_none();
        let changes = [
            (Change::Number, has_no_house),
            (
                Change::Suffix,
                self.number == NumberFit::OtherSuffix || (has_no_house && wanted.suffix.is_some()),
            ),
            (Change::Street, self.street != Likeness::Same || (is_centre && wanted.street.is_some())),
            (Change::Postcode, !has_postcode || wanted.has_other_malformed_postcode(candidate.postcode)),
            (Change::Town, self.town != TownFit::Same || is_in_other_arrondissement),
        ];
        let changes = changes.into_iter().filter_map(|(change, applies)| applies.then_some(change)).collect();
        Location {
            position: Some(position),
            reason,
            changes,
            candidates: Vec::new(),
            is_decided: false,
            base_date: None,
        }
    }
}
