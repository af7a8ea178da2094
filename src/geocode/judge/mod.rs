//! Decides which candidate is the address that was asked for, if any is.
//!
//! `ranking` finds the likeliest candidate for each street of the text. It is trusted if it is likely enough, and the
//! text holds no other address. An address that is not trusted gets one of the `centres` at most.

mod centres;
mod ranking;
#[cfg(test)]
mod tests;

pub use self::ranking::Ranking;
use super::compare::{Comparison, PostcodeLevel};
use super::location::{Location, Position};
use super::reason::Reason;
use super::wanted::Wanted;
use crate::country::is_range;
use crate::country::label::{NOM_COMMUNE, NOM_VOIE, NUMERO, REP};
use crate::house::House;
use crate::parser::Correction;

/// The least score to trust, unless the caller says otherwise.
pub const DEFAULT_CUTOFF: f64 = 0.7;
/// The most rejected candidates that a result lists. A tie lists all its places.
const LISTED_CANDIDATES: usize = 5;
/// Of those that are another street, fewer are worth reading, and only if they are somewhat alike.
const LISTED_OTHER_STREETS: usize = 3;
const LEAST_LISTED_SCORE: f64 = 0.3;
/// In metres. Two addresses are a corner if they may be this near.
const CORNER_DISTANCE: f64 = 100.0;
/// A street with no number may meet the other anywhere along it, but that shows nothing of a very long one.
const MAX_CORNER_RADIUS: f64 = 500.0;

/// `rankings` has one for each of the text's street lines. `centres` is called only if a town's centre is needed.
pub fn judge<'a, Error>(
    wanted: &Wanted,
    rankings: &[Ranking<'a>],
    cutoff: f64,
    centres: impl FnOnce() -> Result<Vec<Comparison<'a>>, Error>,
) -> Result<Location, Error> {
    if rankings.is_empty() {
        return Ok(judge_town(wanted, &centres()?, cutoff));
    }
    let (ranking, verdict) = choose_street(wanted, rankings);
    let reason = match verdict {
        Ok(best) => match doubt(wanted, best, cutoff) {
            None => return Ok(trusted(best, ranking.confidence(best))),
            Some(reason) => reason,
        },
        Err(reason) => reason,
    };
    let centres = centres()?;
    let best_centres = centres::best_centres(wanted, &centres);
    let has_only_towns = reason == Reason::NotFound && !centres.is_empty();
    let reason = match reason {
        _ if !has_only_towns => reason,
        _ if best_centres.is_empty() => centres[0].weakest_part(),
        _ => Reason::TownOnly,
    };
    let mut candidates: Vec<_> = rankings.iter().flat_map(|ranking| listed(ranking, reason)).collect();
    if candidates.is_empty() {
        candidates.extend(best_centres.iter().map(|centre| position(centre, 0.0)));
    }
    Ok(untrusted(wanted, reason, &best_centres, candidates))
}

/// `12 rue Haute, angle rue Basse` gives the street that has the house. The text is refused if its other street is
/// found far from that one, or is not found and has a house number too.
fn choose_street<'r, 'a>(
    wanted: &Wanted,
    rankings: &'r [Ranking<'a>],
) -> (&'r Ranking<'a>, Result<&'r Comparison<'a>, Reason>) {
    let found = rankings
        .iter()
        .zip(&wanted.lines)
        .filter_map(|(ranking, line)| Some((ranking, line, ranking.verdict().ok()?)));
    let Some((ranking, line, best)) = found.min_by_key(|(.., best)| !best.number.is_found()) else {
        return (&rankings[0], rankings[0].verdict());
    };
    let name = best.street.as_ref().map_or(&line.bytes, |street| &street.bytes);
    // `chemin du Moulin, route de Gap` may be miles from that road's middle. A square or an estate is on its street.
    let first = &wanted.lines[0];
    let lacks_the_first = first.bytes.end <= name.start && rankings[0].verdict().is_err();
    if lacks_the_first && best.house.is_none() && first.name().is_a_way() {
        return (&rankings[0], rankings[0].verdict());
    }
    let mut others = rankings
        .iter()
        .zip(&wanted.lines)
        .filter(|(_, other)| !name.contains(&(other.bytes.end - 1)) && other.bytes != line.bytes);
    let is_elsewhere = others.any(|(other, line)| match other.verdict() {
        Ok(other) => {
            let reach =
                CORNER_DISTANCE + best.candidate.radius.max(other.candidate.radius).min(MAX_CORNER_RADIUS);
            best.candidate.metres_to(&other.candidate) > reach
        }
        Err(_) => House::of(wanted.parse, &line.bytes).is_some(),
    });
    (ranking, if is_elsewhere || !wanted.may_be_one_address() { Err(Reason::UnsureParse) } else { Ok(best) })
}

/// For a text with no street.
fn judge_town(wanted: &Wanted, centres: &[Comparison], cutoff: f64) -> Location {
    let best_centres = centres::best_centres(wanted, centres);
    let Some(&best) = best_centres.first() else {
        let reason =
            centres.first().map_or(Reason::NotFound, |centre| centre.veto().unwrap_or(Reason::OtherTown));
        let candidates = centres.iter().take(LISTED_CANDIDATES).map(|centre| position(centre, 0.0));
        return untrusted(wanted, reason, &[], candidates.collect());
    };
    let odds = best.log_odds.exp();
    let confidence = odds / (1.0 + odds * best_centres.len().max(wanted.communes().len()) as f64);
    match centres::doubt(wanted, &best_centres).or_else(|| doubt(wanted, best, cutoff)) {
        None => trusted(best, confidence),
        Some(reason) => {
            let confidence = if matches!(reason, Reason::Tie | Reason::LowScore) { confidence } else { 0.0 };
            let candidates = best_centres.iter().map(|centre| position(centre, confidence));
            untrusted(wanted, reason, &best_centres, candidates.collect())
        }
    }
}

/// Why not to trust the likeliest candidate after all.
fn doubt(wanted: &Wanted, best: &Comparison, cutoff: f64) -> Option<Reason> {
    if !wanted.has_place() {
        Some(Reason::NoTown)
    } else if best.score() < cutoff {
        Some(Reason::LowScore)
    } else {
        best.candidate
            .code()
            .is_some_and(|code| wanted.also_names_a_place_outside(code))
            .then_some(Reason::UnsureParse)
    }
}

fn trusted(best: &Comparison, confidence: f64) -> Location {
    let &Wanted { parse, gazetteer, .. } = best.wanted;
    let corrections = corrections(best);
    Location {
        position: Some(position(best, confidence)),
        reason: None,
        changes: best.changes(),
        candidates: Vec::new(),
        is_decided: false,
        base_date: None,
        corrected_parse: (!corrections.is_empty()).then(|| parse.corrected(&corrections, gazetteer).into()),
    }
}

fn untrusted(
    wanted: &Wanted,
    reason: Reason,
    best_centres: &[&Comparison],
    candidates: Vec<Position>,
) -> Location {
    let mut location = Location { candidates, ..Location::nowhere(reason) };
    if let Some(centre) = centres::only_centre(wanted, best_centres) {
        location.position = Some(Position { score: 0.0, ..position(centre, 0.0) });
        location.changes = centre.changes();
    }
    location
}

fn listed(ranking: &Ranking, reason: Reason) -> Vec<Position> {
    if ranking.contenders.is_empty() {
        let mut others: Vec<_> =
            ranking.ruled_out.iter().take(LISTED_OTHER_STREETS).map(|other| position(other, 0.0)).collect();
        others.retain(|other| other.score >= LEAST_LISTED_SCORE);
        return others;
    }
    let is_listed = |&(rank, contender): &(usize, &Comparison)| {
        rank < LISTED_CANDIDATES || (reason == Reason::Tie && contender.is_believable())
    };
    let contenders = ranking.contenders.iter().enumerate().filter(is_listed);
    contenders.map(|(_, contender)| position(contender, ranking.confidence(contender))).collect()
}

fn position(comparison: &Comparison, confidence: f64) -> Position {
    let mut position = Position::new(&comparison.candidate, comparison.score(), confidence);
    // A commune has several postcodes, and its centre takes the text's.
    let wanted = comparison.wanted;
    let is_its_own =
        comparison.line.is_none() && comparison.place.postcode == PostcodeLevel::Same && !wanted.is_cedex;
    if let Some(postcode) = wanted.postcode.filter(|_| is_its_own && wanted.postcode_as_citycode.is_none()) {
        let is_served = wanted.places_served().any(|place| place.citycode == comparison.candidate.code());
        if is_served {
            postcode.clone_into(&mut position.postcode);
        }
    }
    position
}

/// What makes the parse's fields agree with the place.
fn corrections(best: &Comparison) -> Vec<Correction> {
    let Some(street) = &best.street else { return Vec::new() };
    let parse = best.wanted.parse;
    let house = best.house.as_ref();
    let number = house.map(|house| house.number_bytes.clone());
    let mut parts = vec![(NUMERO, number.clone())];
    // A lieu-dit stays one.
    if best.line.is_some_and(|line| line.is_street() || line.is_venue()) {
        parts.push((NOM_VOIE, Some(street.bytes.clone())));
    }
    // A range keeps the suffixes of its numbers: `1bis-3` and `63-65ter`.
    if !number.is_some_and(|bytes| is_range(&parse.text()[bytes])) {
        parts.push((REP, house.map(|house| house.suffix_bytes.clone()).filter(|bytes| !bytes.is_empty())));
    }
    parts.extend(best.village_bytes().map(|bytes| (NOM_COMMUNE, Some(bytes))));
    let corrections = parts.into_iter().map(|(label, bytes)| Correction { label, bytes });
    corrections.filter(|correction| correction.changes(parse)).collect()
}
