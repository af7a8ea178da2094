//! Lets the base choose among the readings of a text that the parser hesitated on.

use super::error::IndexError;
use crate::country::label::{CODE_POSTAL, NOM_COMMUNE, NOM_VOIE, NUMERO};
use crate::geocode::{Change, Kind, Location, Position, Reason};
use crate::parser::Parse;

pub const MOST_READINGS: usize = 4;
/// From this confidence up, no other reading is worth a second forward pass.
const SURE_CONFIDENCE: f32 = 0.9;
/// A reading less likely than this is not taken, even if the base has such an address.
const LEAST_CONFIDENCE: f32 = 0.02;
/// For a reading that cuts a name short. Many a town has a `rue du Marché` and no `rue du Marché Popincourt`.
const LEAST_CONFIDENCE_OF_A_CUT: f32 = 0.25;

/// Whether another reading could do better than `location`, which is that of the `first`.
pub fn are_worth_trying(first: Parse, location: &Location) -> bool {
    let could_be_better = match location.reason {
        None => location.changes.contains(&Change::Number),
        Some(reason) => !matches!(reason, Reason::Tie | Reason::Abroad),
    };
    could_be_better && first.confidence() < SURE_CONFIDENCE && !holds_several_addresses(first)
}

/// Where the likeliest reading that the base holds is, unless another one leads somewhere else.
pub fn settle<'a>(
    first: Parse,
    readings: impl Iterator<Item = Parse<'a>>,
    locate: impl Fn(Parse) -> Result<Location, IndexError>,
) -> Result<Option<Location>, IndexError> {
    let mut settled = None::<Location>;
    for reading in readings.filter(|&reading| is_plausible(first, reading)) {
        let location = locate(reading)?;
        let is_held = location.is_trusted() && !corrects_a_reread_part(first, reading, &location);
        let Some(position) = location.position.as_ref().filter(|_| is_held) else { continue };
        let likelier =
            settled.as_ref().and_then(|settled| Some((settled.position.as_ref()?, &settled.changes)));
        match likelier {
            None if position.kind != Kind::Municipality => settled = Some(location),
            Some((likelier, _)) if !agree(likelier, position) => return Ok(None),
            // The likelier reading's number is not in the street, and this one's is.
            Some((_, changes)) if changes.contains(&Change::Number) && position.kind == Kind::HouseNumber => {
                settled = Some(location);
            }
            _ => {}
        }
    }
    Ok(settled)
}

fn is_plausible(first: Parse, reading: Parse) -> bool {
    let drops_a_part = [NUMERO, NOM_VOIE, CODE_POSTAL, NOM_COMMUNE]
        .into_iter()
        .any(|label| first.field(label).is_some() && reading.field(label).is_none());
    // A street that is not in its commune is often in some other one.
    let leaves_the_commune = !first.citycode().is_empty() && reading.citycode() != first.citycode();
    let cuts_a_name = [NOM_VOIE, NOM_COMMUNE].into_iter().any(|label| {
        value(first, label)
            .zip(value(reading, label))
            .is_some_and(|(whole, part)| whole != part && whole.starts_with(part))
    });
    let least = if cuts_a_name { LEAST_CONFIDENCE_OF_A_CUT } else { LEAST_CONFIDENCE };
    reading.confidence() >= least && !drops_a_part && !leaves_the_commune && !holds_several_addresses(reading)
}

/// Some name is near almost any words, so what is read otherwise must be in the base as it is written.
fn corrects_a_reread_part(first: Parse, reading: Parse, location: &Location) -> bool {
    [(NOM_VOIE, Change::Street), (NOM_COMMUNE, Change::Town)].into_iter().any(|(label, change)| {
        value(first, label) != value(reading, label) && location.changes.contains(&change)
    })
}

/// Whether the two are one place, or a house and its street, or one number with and without a suffix.
fn agree(a: &Position, b: &Position) -> bool {
    let is_within = |part: &Position, whole: &Position| {
        part.id.strip_prefix(&whole.id).is_some_and(|rest| rest.is_empty() || rest.starts_with('_'))
    };
    is_within(a, b) || is_within(b, a)
}

/// The base cannot say which of two streets or numbers was meant.
fn holds_several_addresses(parse: Parse) -> bool {
    [NUMERO, NOM_VOIE].into_iter().any(|label| parse.spans().filter(|span| span.label == label).count() > 1)
}

fn value<'a>(parse: Parse<'a>, label: &str) -> Option<&'a str> {
    parse.field(label).map(|field| field.normalized)
}
