//! The trust rules: which candidate is the address that was asked for, if any is.
//!
//! A candidate fits if its department, town, street and number all do. The best fit is trusted, unless another place
//! fits as well. An address that is not trusted gets the centre of its town at most.

mod fit;
mod street;
#[cfg(test)]
mod tests;
mod town;
mod wanted;

use std::cmp::Reverse;

use self::fit::Fit;
pub use self::town::TownFit;
pub use self::wanted::Wanted;
use super::candidate::{Candidate, Kind};
use super::{Location, Position, Reason};
use crate::tagging::simplify;

/// The most candidates that a result lists.
const LISTED_CANDIDATES: usize = 5;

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
        match Fit::of_street(wanted, candidate) {
            Ok(fit) => fits.push(fit),
            Err(reason) => first_fault = first_fault.or(Some(reason)),
        }
    }
    if fits.len() > 1 {
        fits.sort_by_cached_key(|fit| {
            Reverse((fit.evidence(wanted), fit.candidate.score >= cutoff, fit.number))
        });
    }
    // Only the best fits' typos are checked, since each check may cost a call.
    let Some(start) = fits.iter().position(|fit| !fit.typo.is_some_and(&mut is_street_word)) else {
        let reason = first_fault.filter(|_| fits.is_empty()).unwrap_or(Reason::OtherStreet);
        return reject(wanted, reason, fits.iter().map(|fit| fit.candidate).chain(candidates), candidates);
    };

    let best = &fits[start];
    let rivals = fits[start + 1..].iter().filter(|rival| best.is_tied_with(rival, wanted));
    let is_tied = rivals.clone().next().is_some();
    match doubt(wanted, best.candidate, cutoff, is_tied) {
        Some(reason) => {
            let listed = [best].into_iter().chain(rivals).map(|fit| fit.candidate);
            reject(wanted, reason, listed, candidates)
        }
        None => best.location(wanted, None),
    }
}

/// For a text with no street and no number.
fn judge_town(wanted: &Wanted, candidates: &[Candidate], cutoff: f64) -> Location {
    let centres = town_centres(wanted, candidates);
    let Some(best) = centres.first() else {
        let reason = Fit::of_street(wanted, &candidates[0]).err().unwrap_or(Reason::OtherTown);
        return reject(wanted, reason, candidates, candidates);
    };
    let arrondissements = best.candidate.city().map(|city| wanted.arrondissements(city)).unwrap_or_default();
    let is_as_precise = arrondissements.len() != 1 || best.candidate.is_in_an_arrondissement();
    let is_only_a_town = wanted.is_only_a_town(best.candidate.citycode);
    let reason = if !is_only_a_town || best.town == TownFit::Extended || !is_as_precise {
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

/// Why not to trust the best fit.
fn doubt(wanted: &Wanted, best: &Candidate, cutoff: f64, is_tied: bool) -> Option<Reason> {
    let doubts = [
        (Reason::NoTown, wanted.town.is_none() && wanted.postcode.is_none()),
        (Reason::Tie, is_tied),
        (Reason::LowScore, best.score < cutoff),
        (Reason::UnsureParse, wanted.is_unsure || wanted.also_names_another_place(best)),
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
    let centres = candidates.iter().filter(is_wanted).filter_map(|centre| Fit::of_centre(wanted, centre));
    let mut centres: Vec<_> = centres.collect();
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
