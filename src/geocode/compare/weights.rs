//! What each level of agreement says for or against a candidate.
//!
//! A candidate's weights add up to the logarithm of the odds that it is the place meant, rather than one that the base
//! lacks. `weights.jsonl` has a line for each level, and `facteur fit-geocoder` writes it. A level with no line weighs
//! nothing.

use std::sync::LazyLock;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::number::NumberLevel;
use super::place::{PostcodeLevel, TownLevel};
use crate::country::france::names::{Articles, Gap, Spelling, TypeMatch};
use crate::country::france::rarity::Rarity;
use crate::country::gazetteer::Size;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    /// Every candidate has it.
    Candidate,
    Town(TownLevel),
    Postcode(PostcodeLevel),
    StreetType(TypeMatch),
    Spelling(Spelling),
    Articles(Articles),
    Missing(Gap),
    Extra(Gap),
    Number(NumberLevel),
    /// The parser took the name for a building's or a venue's.
    Venue,
    UnsureParse,
    /// A numbered road with no house number. It runs for miles, and the base knows only its built-up stretches.
    NumberedRoadAlone,
    /// `route de Rodez`, with no number, for `Avenue de Rodez`: the avenue ends where the road begins.
    RoadForAStreet,
    // The rest say how likely it is that a corrected name matches by chance.
    SeveralWords,
    /// For a name with a slip at most. No other street is a slip away from a rare name.
    RarityAfterSlip(Rarity),
    /// Both the name and the postcode would be wrong: `rue Colette 75013` for the `Rue Collette` of the 17th.
    CorrectedElsewhere,
    /// The names share one word, which is misspelt: `rue des Fausses Braies` for `Rue des Fossés`.
    MisspeltPart,
    /// The text has one common word of a longer name: `rue du Port` for `Rue Port Arthur`.
    CommonPart,
    /// A name that most towns have, and a number that most streets have: `2 boulevard Carnot` for `2 Rue Carnot`.
    CommonNameOfOtherType,
    /// A square and a street that are named after one person mostly lie side by side.
    PersonWithNoNumber,
    /// The `Rue du Pontet` is in `Pontet`, where the `Route du Pontet` may only lead to it.
    StreetOfAHamlet,
    // These are for a name that may be another street's.
    Rarity(Rarity),
    /// The town has several streets of that name, and none as the text writes it.
    SharedName,
    UnconfirmedByPostcode,
    UnconfirmedByHouse(Size),
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Weight {
    pub level: Level,
    /// What we would guess with no data. The fit moves away from it only as far as its rows show.
    pub prior: f64,
    pub weight: f64,
}

pub fn weights() -> impl Iterator<Item = Weight> {
    include_str!("weights.jsonl")
        .lines()
        .map(|line| serde_json::from_str(line).expect("the tests read the same file"))
}

pub fn log_odds(levels: impl Iterator<Item = Level>) -> f64 {
    static WEIGHTS: LazyLock<HashMap<Level, f64>> =
        LazyLock::new(|| weights().map(|line| (line.level, line.weight)).collect());
    levels.filter_map(|level| WEIGHTS.get(&level)).sum()
}

pub fn probability(log_odds: f64) -> f64 {
    1.0 / (1.0 + (-log_odds).exp())
}

/// A confidence as users get it, in thousandths. Rounding up would call some things certain.
pub fn rounded_down(confidence: f64) -> f64 {
    (confidence * 1000.0).floor() / 1000.0
}
