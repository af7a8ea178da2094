//! Ranks the candidates for one street line, and gives each the probability that it is the place meant.
//!
//! In order:
//!
//! 1. Candidates with a veto are ruled out.
//! 2. Each of the others is revised [`in_view_of_each_other`].
//! 3. A street that the base lists several times keeps its best entry, and a candidate that the text [`rules_out`] in
//!    favour of another is dropped.
//! 4. The weights rank the rest. The best is trusted if it is likely enough, and no rival [`casts_doubt`] on it.

use std::cmp::Ordering;
use std::ops::RangeInclusive;

use crate::country::france::names::{Gap, StreetMatch, StreetName, compare_streets};
use crate::country::france::places::has_unique_street_names;
use crate::geocode::compare::{
    Comparison, Context, LocalityMatch, NumberLevel, PostcodeLevel, TRUSTED_CONFIDENCE,
};
use crate::geocode::reason::Reason;

/// Two entries of one commune with the same name are one street if they are this near, in metres.
const SAME_STREET_DISTANCE: f64 = 1200.0;

pub struct Ranking<'a> {
    /// Those that could be the address, best first, with one for each street.
    pub contenders: Vec<Comparison<'a>>,
    /// Those with a veto, most alike first.
    pub ruled_out: Vec<Comparison<'a>>,
}

impl<'a> Ranking<'a> {
    pub fn new(comparisons: Vec<Comparison<'a>>) -> Self {
        let (mut contenders, mut ruled_out): (Vec<_>, Vec<_>) =
            comparisons.into_iter().partition(|comparison| comparison.veto().is_none());
        if contenders.len() > 1 {
            contenders = without_losers(in_view_of_each_other(contenders));
        }
        if contenders.is_empty() {
            // The scores have three decimals.
            ruled_out.sort_by_cached_key(|comparison| (-1000.0 * comparison.score()) as i32);
        }
        Self { contenders, ruled_out }
    }

    /// The contenders and a place that the base lacks share a probability of 1.
    pub fn confidence(&self, contender: &Comparison) -> f64 {
        let odds = |comparison: &Comparison| comparison.log_odds.exp();
        odds(contender) / (1.0 + self.contenders.iter().map(odds).sum::<f64>())
    }

    /// The best contender, or why it is not trusted.
    pub fn verdict(&self) -> Result<&Comparison<'a>, Reason> {
        let [best, rivals @ ..] = &self.contenders[..] else {
            return Err(self.ruled_out.first().map_or(Reason::NotFound, Comparison::weakest_part));
        };
        if !best.is_believable() {
            return Err(best.weakest_part());
        }
        let is_tied = rivals.iter().any(|rival| casts_doubt(rival, best));
        if is_tied || self.confidence(best) < TRUSTED_CONFIDENCE { Err(Reason::Tie) } else { Ok(best) }
    }
}

/// Adds to each comparison what only the other candidates can show.
fn in_view_of_each_other(mut contenders: Vec<Comparison>) -> Vec<Comparison> {
    let length = |comparison: &Comparison| comparison.street.as_ref().map_or(0, |street| street.bytes.len());
    let is_extended = |comparison: &&Comparison| {
        let is_whole = comparison.street.as_ref().is_some_and(|street| street.missing <= Gap::Optional);
        is_whole && comparison.line.is_some_and(|line| length(comparison) > line.bytes.len())
    };
    let longest = contenders.iter().filter(is_extended).map(length).max().unwrap_or_default();
    let has_the_words =
        |comparison: &Comparison| comparison.street.as_ref().is_some_and(StreetMatch::has_same_words);
    for index in 0..contenders.len() {
        let own = &contenders[index];
        let others = || contenders.iter().filter(|other| other.candidate.city() == own.candidate.city());
        let context = Context {
            leaves_words_over: length(own) < longest,
            runs_into_postcode: own.place.postcode > PostcodeLevel::NotGiven
                && others()
                    .any(|other| other.place.postcode == PostcodeLevel::Same && is_same_street(own, other)),
            has_shared_name: !own.has_exact_street()
                && others().any(|other| has_the_words(other) && !has_same_name(own, other)),
        };
        contenders[index].revise(context);
    }
    contenders
}

/// Sorts the contenders, and leaves out each that another makes needless.
fn without_losers(mut contenders: Vec<Comparison>) -> Vec<Comparison> {
    let has_same_suffix = |comparison: &Comparison| {
        comparison
            .house
            .as_ref()
            .is_some_and(|house| house.suffix.eq_ignore_ascii_case(comparison.candidate.suffix))
    };
    // `b` is also short for `bis`, and some streets have both.
    contenders
        .sort_by(|a, b| b.log_odds.total_cmp(&a.log_odds).then(has_same_suffix(b).cmp(&has_same_suffix(a))));
    let mut is_kept = vec![true; contenders.len()];
    for beats in [has_the_house_on_the_same_street, rules_out] {
        for (index, loser) in contenders.iter().enumerate() {
            is_kept[index] &=
                !contenders.iter().zip(&is_kept).any(|(other, &is_kept)| is_kept && beats(other, loser));
        }
    }
    let mut kept = Vec::<Comparison>::new();
    for (contender, _) in contenders.into_iter().zip(is_kept).filter(|&(_, is_kept)| is_kept) {
        match kept.iter_mut().find(|better| is_same_street(better, &contender)) {
            None => kept.push(contender),
            // With no number, the place may be in either part.
            Some(better) if better.house.is_none() => {
                let reach = better.candidate.metres_to(&contender.candidate) + contender.candidate.radius;
                better.candidate.radius = better.candidate.radius.max(reach);
            }
            Some(_) => {}
        }
    }
    kept
}

fn has_the_house_on_the_same_street(a: &Comparison, b: &Comparison) -> bool {
    a.number.is_found() && a.number < b.number && is_same_street(a, b)
}

/// Whether `a` is in the locality that the text names and `b` is its twin, or `a` is at least as good in every part.
fn rules_out(a: &Comparison, b: &Comparison) -> bool {
    let [a_name, b_name] =
        [a, b].map(|comparison| comparison.street.as_ref().map(|street| street.differences()));
    let has_better_name = a.has_exact_street() && a_name < b_name;
    if a_name == b_name
        && a.place.locality == LocalityMatch::Named
        && b.place.locality != LocalityMatch::Named
    {
        return true;
    }
    let has_number_as_well = a.number.is_found() || !b.number.is_found();
    let is_better = match a.place.rank().cmp(&b.place.rank()) {
        Ordering::Less => has_better_name || a_name == b_name,
        Ordering::Equal => has_better_name,
        Ordering::Greater => false,
    };
    is_better && has_number_as_well
}

/// Whether a person would hesitate between the two, whatever their weights.
fn casts_doubt(rival: &Comparison, best: &Comparison) -> bool {
    let Some(street) = &rival.street else { return false };
    // That only one twin has the number does not settle it, since bases lack many numbers.
    let is_twin = rival.place.rank() <= best.place.rank() && has_same_name(rival, best);
    // A wrong street type is as likely as a wrong postcode: `5 rue Pasteur 75015` is not in the 11th.
    let has_the_postcode = rival.place.rank() < best.place.rank() && !best.runs_into_postcode();
    // `55 rue Saint-Honoré` may be short for the `Rue du Faubourg Saint-Honoré`, which has that number.
    let lacks_a_part =
        best.place.is_elsewhere() || (best.number == NumberLevel::Beyond && street.missing >= Gap::Start);
    let has_every_part = rival.number.is_found() && !rival.place.is_elsewhere() && street.extra < Gap::End;
    is_twin || (has_the_postcode && street.has_same_words()) || (lacks_a_part && has_every_part)
}

fn has_same_name(a: &Comparison, b: &Comparison) -> bool {
    let names = || [a, b].map(|comparison| StreetName::new(comparison.candidate.street));
    a.candidate.street == b.candidate.street || {
        let [a_name, b_name] = names();
        compare_streets(&a_name, &b_name, a.wanted.gazetteer, |_| false)
            .is_some_and(|matched| matched.is_exact())
    }
}

/// A base can list a street more than once: with two spellings, or for each postcode or former commune that it runs
/// through.
fn is_same_street(a: &Comparison, b: &Comparison) -> bool {
    let (one, other) = (&a.candidate, &b.candidate);
    let Some(city) = one.city().filter(|&city| Some(city) == other.city()) else { return false };
    let is_near = one.metres_to(other) < SAME_STREET_DISTANCE;
    let is_in_one_place = one.citycode == other.citycode && one.former_town == other.former_town && is_near;
    // Twins both start at 1. A road's numbers go on from one part to the next.
    let has_one_numbering = match (&one.street_numbers, &other.street_numbers) {
        (Some(first), Some(second)) => is_numbered_on(first, second) || is_numbered_on(second, first),
        _ => false,
    };
    let has_two_houses = one.number.is_some() && other.number.is_some();
    let runs_through_paris = has_unique_street_names(city) && (is_near || !has_two_houses);
    let has_house = one.number.is_some() || other.number.is_some();
    (is_in_one_place || runs_through_paris || (has_one_numbering && has_house)) && has_same_name(a, b)
}

fn is_numbered_on(first: &RangeInclusive<u32>, second: &RangeInclusive<u32>) -> bool {
    /// Lower numbers may start a street of their own.
    const LEAST_NUMBER_OF_A_LATER_PART: u32 = 100;
    first.end() < second.start() && *second.start() >= LEAST_NUMBER_OF_A_LATER_PART
}
