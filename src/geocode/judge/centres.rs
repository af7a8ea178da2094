//! The centre of the town that a text names: its position if it is only a town, and its fallback if it is not trusted.

use crate::geocode::compare::{Comparison, PostcodeLevel, TownLevel};
use crate::geocode::reason::Reason;
use crate::geocode::wanted::Wanted;

/// Those that agree best: one for each commune, at the arrondissement that the text points to if there is one.
pub fn best_centres<'c, 'a>(wanted: &Wanted, centres: &'c [Comparison<'a>]) -> Vec<&'c Comparison<'a>> {
    let is_wanted = |centre: &&Comparison| {
        let candidate = &centre.candidate;
        let is_its_arrondissement =
            |city| matches!(wanted.arrondissements(city)[..], [only] if Some(only) == candidate.code());
        wanted.has_place()
            && centre.place.is_possible()
            && (!candidate.is_in_an_arrondissement() || candidate.city().is_some_and(is_its_arrondissement))
    };
    let rank = |centre: &Comparison| {
        (
            centre.place.postcode == PostcodeLevel::Other,
            centre.place.town,
            !centre.candidate.is_in_an_arrondissement(),
        )
    };
    let mut centres: Vec<_> = centres.iter().filter(is_wanted).collect();
    let best = centres.iter().map(|centre| rank(centre)).min();
    centres.retain(|centre| Some(rank(centre)) == best);
    centres
}

/// The one of `best` that is the text's town, unless that has namesakes.
pub fn only_centre<'c, 'a>(wanted: &Wanted, best: &[&'c Comparison<'a>]) -> Option<&'c Comparison<'a>> {
    let &[centre] = best else { return None };
    (wanted.communes().len() <= 1 || centre.place.town == TownLevel::Village).then_some(centre)
}

/// For a text with no street: why the first of `best` is not to be trusted.
pub fn doubt(wanted: &Wanted, best: &[&Comparison]) -> Option<Reason> {
    let first = best.first()?;
    let arrondissements = first.candidate.city().map(|city| wanted.arrondissements(city)).unwrap_or_default();
    let is_as_precise = arrondissements.len() != 1 || first.candidate.is_in_an_arrondissement();
    if !wanted.is_only_a_town(first.candidate.citycode)
        || first.place.town >= TownLevel::Extended
        || !is_as_precise
    {
        Some(Reason::TownOnly)
    } else if only_centre(wanted, best).is_none() || arrondissements.len() > 1 {
        Some(Reason::Tie)
    } else if wanted.is_unsure() {
        Some(Reason::UnsureParse)
    } else {
        (!first.is_believable()).then_some(Reason::OtherTown)
    }
}
