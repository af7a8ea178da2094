//! The trust rules: which candidate is the address that was asked for, if any is.
//!
//! A candidate fits if its department, town, street and number all do. The best fit is trusted, unless another place
//! fits as well. An address that is not trusted gets the centre of its town at most.

mod street;
#[cfg(test)]
mod tests;
mod town;
mod wanted;

use std::cmp::Reverse;

use self::street::NumberFit;
pub use self::town::TownFit;
pub use self::wanted::Wanted;
use super::candidate::{Candidate, Kind};
use super::{Change, Location, Position, Reason};
use crate::country::france::names::Likeness;
use crate::country::france::places::has_unique_street_names;
use crate::tagging::simplify;

/// The most candidates that a result lists.
const LISTED_CANDIDATES: usize = 5;
/// Two entries of one commune with the same name are one street, if they are within so many degrees (about 1 km).
const SAME_STREET_DEGREES: f64 = 0.012;

/// A candidate that could be the address.
#[derive(Clone, Copy)]
struct Fit<'c> {
    candidate: &'c Candidate<'c>,
    town: TownFit,
    street: Likeness,
    number: NumberFit,
}

/// What the text says in favour of a fit, strongest first. The score plays no part: between places with the same name
/// it tells only which is bigger, or has more house numbers.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Evidence {
    names_former_town: bool,
    has_house_in_only_such_street: bool,
    district_points: u8,
    town: TownFit,
    street: Likeness,
    has_cedex_number: bool,
}

/// `candidates` are in order of score. `is_street_word` says whether any street of the base has this word, or these
/// words, in its name. It is called only when a match rests on a typo, since one real word is no typo of another.
pub fn judge(
    wanted: &Wanted,
    candidates: &[Candidate],
    cutoff: f64,
    mut is_street_word: impl FnMut(&str) -> bool,
) -> Location {
    if candidates.is_empty() {
        return Location::nowhere(Reason::NotFound);
    }
    if wanted.street.is_none() && wanted.number.is_none() {
        return judge_town(wanted, candidates, cutoff);
    }
    let mut fits = Vec::new();
    let mut first_fault = None;
    for candidate in candidates {
        match fit(wanted, candidate) {
            Ok((fit, typo)) => fits.push((fit, typo)),
            Err(reason) => _ = first_fault.get_or_insert(reason),
        }
    }
    // The dictionary is asked only about the best fits, since it may cost a call.
    if fits.len() > 1 {
        fits.sort_by_cached_key(|(fit, _)| {
            Reverse((fit.evidence(wanted), fit.candidate.score >= cutoff, fit.number))
        });
    }
    let Some(start) = fits.iter().position(|(_, typo)| !typo.is_some_and(&mut is_street_word)) else {
        let reason = first_fault.filter(|_| fits.is_empty()).unwrap_or(Reason::OtherStreet);
        return reject(
            wanted,
            reason,
            fits.iter().map(|(fit, _)| fit.candidate).chain(candidates),
            candidates,
        );
    };

    let best = fits[start].0;
    let rivals =
        fits[start + 1..].iter().map(|(fit, _)| fit).filter(|rival| best.is_tied_with(rival, wanted));
    let reason = doubt(wanted, best.candidate, cutoff, rivals.clone().next().is_some());
    match reason {
        Some(reason) => {
            let listed = [best.candidate].into_iter().chain(rivals.map(|rival| rival.candidate));
            reject(wanted, reason, listed, candidates)
        }
        None => best.location(wanted, None),
    }
}

/// For a text with no street and no number.
fn judge_town(wanted: &Wanted, candidates: &[Candidate], cutoff: f64) -> Location {
    let centres = town_centres(wanted, candidates);
    let Some(best) = centres.first() else {
        let reason = fit(wanted, &candidates[0]).err().unwrap_or(Reason::OtherTown);
        return reject(wanted, reason, candidates, candidates);
    };
    let arrondissements = best.candidate.city().map(|city| wanted.arrondissements(city)).unwrap_or_default();
    let is_as_precise = arrondissements.len() != 1 || best.candidate.is_in_an_arrondissement();
    let reason = if !wanted.is_only_a_town() || best.town == TownFit::Extended || !is_as_precise {
        Some(Reason::TownOnly)
    } else {
        let is_tied = centres.len() > 1 || wanted.communes().len() > 1 || arrondissements.len() > 1;
        doubt(wanted, best.candidate, cutoff, is_tied)
    };
    match reason {
        Some(reason) => reject(wanted, reason, centres.iter().map(|centre| centre.candidate), candidates),
        None => best.location(wanted, None),
    }
}

/// How the candidate fits, with the word that was taken for a typo, or the first part that does not fit.
fn fit<'c, 'w>(wanted: &Wanted<'w>, candidate: &'c Candidate) -> Result<(Fit<'c>, Option<&'w str>), Reason> {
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
    Ok((Fit { candidate, town, street: street.likeness, number }, street.typo))
}

/// Why not to trust the best fit.
fn doubt(wanted: &Wanted, best: &Candidate, cutoff: f64, is_tied: bool) -> Option<Reason> {
    let doubts = [
        (Reason::NoTown, wanted.town.is_none() && wanted.postcode.is_none()),
        (Reason::Tie, is_tied),
        (Reason::LowScore, best.score < cutoff),
        (Reason::UnsureParse, wanted.is_unsure),
    ];
    doubts.into_iter().find_map(|(reason, applies)| applies.then_some(reason))
}

/// The centres that fit best: one for each commune, at the arrondissement that the text points to if there is one.
fn town_centres<'c>(wanted: &Wanted, candidates: &'c [Candidate]) -> Vec<Fit<'c>> {
    if wanted.town.is_none() && wanted.postcode.is_none() {
        return Vec::new();
    }
    let is_wanted = |candidate: &&Candidate| {
        let is_its_arrondissement =
            |city| matches!(wanted.arrondissements(city)[..], [only] if only.as_str() == candidate.citycode);
        candidate.kind == Kind::Municipality
            && wanted.is_in_department(candidate)
            && (!candidate.is_in_an_arrondissement() || candidate.city().is_some_and(is_its_arrondissement))
    };
    let centre = |candidate| {
        Some(Fit {
            candidate,
            town: wanted.town_fit(candidate)?,
            street: Likeness::Same,
            number: NumberFit::Same,
        })
    };
    let mut centres: Vec<_> = candidates.iter().filter(is_wanted).filter_map(centre).collect();
    let rank = |fit: &Fit| {
        (wanted.postcode_serves(fit.candidate), fit.town, fit.candidate.is_in_an_arrondissement())
    };
    let best = centres.iter().map(rank).max();
    centres.retain(|fit| Some(rank(fit)) == best);
    centres
}

/// Lists the `rejected` candidates, and gives the town's centre if it is among `candidates` and has no namesake.
fn reject<'c>(
    wanted: &Wanted,
    reason: Reason,
    rejected: impl IntoIterator<Item = &'c Candidate<'c>>,
    candidates: &[Candidate],
) -> Location {
    let mut location = match town_centres(wanted, candidates)[..] {
        [centre] if wanted.communes().len() <= 1 => centre.location(wanted, Some(reason)),
        _ => Location::nowhere(reason),
    };
    let mut listed = Vec::<&Candidate>::new();
    for candidate in rejected {
        let is_the_position = location.position.as_ref().is_some_and(|position| position.id == candidate.id);
        let is_repeated =
            (is_the_position && !listed.is_empty()) || listed.iter().any(|seen| seen.id == candidate.id);
        if !is_repeated && listed.len() < LISTED_CANDIDATES {
            listed.push(candidate);
        }
    }
    location.candidates = listed.into_iter().map(Position::from).collect();
    location
}

impl Fit<'_> {
    fn evidence(&self, wanted: &Wanted) -> Evidence {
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

    fn is_tied_with(&self, rival: &Fit, wanted: &Wanted) -> bool {
        self.evidence(wanted) == rival.evidence(wanted) && !self.is_same_street_as(rival)
    }

    /// A base can list a street twice: with two spellings, or once for each of its postcodes.
    fn is_same_street_as(&self, rival: &Fit) -> bool {
        let [a, b] = [self.candidate, rival.candidate];
        let is_close = (a.lat - b.lat).hypot(a.lon - b.lon) < SAME_STREET_DEGREES;
        a.citycode == b.citycode
            && a.former_town == b.former_town
            && (self.street == Likeness::Same || a.street == b.street)
            && is_close
    }

    fn location(&self, wanted: &Wanted, reason: Option<Reason>) -> Location {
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
        let has_no_house = wanted.number.is_some() && candidate.number.is_none();
        let changes = [
            (Change::Number, has_no_house),
            (
                Change::Suffix,
                self.number == NumberFit::OtherSuffix || (has_no_house && wanted.suffix.is_some()),
            ),
            (Change::Street, self.street != Likeness::Same || (is_centre && wanted.street.is_some())),
            (Change::Postcode, !has_postcode),
            (Change::Town, self.town != TownFit::Same || is_in_other_arrondissement),
        ];
        let changes = changes.into_iter().filter_map(|(change, applies)| applies.then_some(change)).collect();
        Location { position: Some(position), reason, changes, candidates: Vec::new() }
    }
}

/// Whether `official` is `plain` but for case, accents and punctuation. Most names are, and this allocates nothing.
fn is_plain_form_of(plain: &str, official: &str) -> bool {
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
