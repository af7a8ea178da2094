//! The one comparison of a candidate with a text.
//!
//! It gives a level of agreement for each part of the address: the `place`, the street's type and name, and the
//! `number`. All else follows from these levels:
//!
//! | | |
//! | --- | --- |
//! | [`Comparison::veto`] | The few levels that rule a candidate out |
//! | [`Comparison::log_odds`] | The sum of the levels' fitted `weights`, which gives the rank and the confidence |
//! | [`Comparison::changes`] | The parts that differ |
//! | [`Comparison::score`] | A factor for each part that differs |

mod number;
mod place;
pub mod weights;

use std::ops::Range;

use strsim::normalized_levenshtein;

pub use self::number::NumberLevel;
pub use self::place::{LocalityMatch, PlaceAgreement, PostcodeLevel, TownLevel, size_of_town};
use self::place::{is_plain_form_of, names_its_place, village};
use self::weights::Level;
use super::candidate::Candidate;
use super::location::Change;
use super::official::Kind;
use super::reason::Reason;
use super::wanted::{InText, StreetLine, Wanted};
use crate::country::france::departments::department_of_citycode;
use crate::country::france::names::{
    Gap, SharedWords, Spelling, StreetMatch, StreetName, TypeMatch, compare_streets,
};
use crate::country::france::normalize;
use crate::country::france::rarity::Rarity;
use crate::country::gazetteer::Size;
use crate::country::label::{CODE_POSTAL, NOM_COMMUNE, NOM_VOIE, NUMERO};
use crate::house::House;
use crate::parser::words_within;

/// The most that a candidate scores if it is not believed to be the address.
const MISMATCH: f64 = 0.65;
/// For a town's centre, when the text asks for more.
const TOWN_ONLY: f64 = 0.4;
const INCOMPLETE_STREET: f64 = 0.93;
const MISSPELT_STREET: f64 = 0.9;
const OTHER_STREET_TYPE: f64 = 0.92;
const CORRECTED_TOWN: f64 = 0.95;
const OTHER_POSTCODE: f64 = 0.95;
const MISSING_NUMBER: f64 = 0.95;
const OTHER_SUFFIX: f64 = 0.98;

/// From this probability up, a candidate is taken for the address.
pub const TRUSTED_CONFIDENCE: f64 = 0.85;

pub struct Comparison<'a> {
    pub wanted: &'a Wanted<'a>,
    pub candidate: Candidate<'a>,
    /// `None` for a town's centre.
    pub line: Option<&'a StreetLine<'a>>,
    pub place: PlaceAgreement,
    /// `None` for another street, or a town's centre.
    pub street: Option<StreetMatch>,
    /// The number that the text has for this street.
    pub house: Option<House<'a>>,
    pub number: NumberLevel,
    /// Those of its being the place meant, rather than one that the base lacks, with no regard to other candidates.
    pub log_odds: f64,
    context: Context,
}

/// What the other candidates show of one.
#[derive(Clone, Copy, Default)]
pub struct Context {
    /// The text spells out a longer name: `Rue du Marché Voie 3`, and not `Rue du Marché`.
    pub leaves_words_over: bool,
    /// Another part of its street has the text's postcode. People give that of either side.
    pub runs_into_postcode: bool,
    /// Another street has the same name with another type.
    pub has_shared_name: bool,
}

impl<'a> Comparison<'a> {
    /// `at_house` turns the street into the candidate for a house number, since which of the text's words are that
    /// number depends on where the name starts and ends.
    pub fn of_street(
        wanted: &'a Wanted<'a>,
        line: &'a StreetLine<'a>,
        street: Candidate<'a>,
        at_house: impl FnOnce(Candidate<'a>, Option<&House>) -> Candidate<'a>,
    ) -> Self {
        let matched = compare_street(wanted, line, &street);
        let bytes = matched.as_ref().map_or(&line.bytes, |matched| &matched.bytes);
        let localities = wanted.localities.iter().filter(|locality| locality.is_outside(bytes, line));
        let house = House::of(wanted.parse, bytes);
        let candidate = at_house(street, house.as_ref());
        let place = PlaceAgreement::new(wanted, &candidate, localities);
        let number = NumberLevel::new(house.as_ref(), &candidate);
        Self {
            wanted,
            candidate,
            line: Some(line),
            place,
            street: matched,
            house,
            number,
            log_odds: 0.0,
            context: Context::default(),
        }
        .weighed()
    }

    pub fn of_centre(wanted: &'a Wanted<'a>, candidate: Candidate<'a>) -> Self {
        let place = PlaceAgreement::new(wanted, &candidate, wanted.separate_localities());
        let house = wanted.lines.first().and_then(|line| House::of(wanted.parse, &line.bytes));
        let number =
            if wanted.parse.field(NUMERO).is_some() { NumberLevel::Missing } else { NumberLevel::Same };
        Self {
            wanted,
            candidate,
            line: None,
            place,
            street: None,
            house,
            number,
            log_odds: 0.0,
            context: Context::default(),
        }
        .weighed()
    }

    pub fn revise(&mut self, context: Context) {
        if let Some(street) = self.street.as_mut().filter(|_| context.leaves_words_over) {
            street.extra = street.extra.max(Gap::End);
        }
        if context.runs_into_postcode {
            self.place.postcode = PostcodeLevel::OfCommune;
        }
        self.context = context;
        self.log_odds = weights::log_odds(self.levels());
    }

    pub fn runs_into_postcode(&self) -> bool {
        self.context.runs_into_postcode
    }

    fn weighed(mut self) -> Self {
        self.log_odds = weights::log_odds(self.levels());
        self
    }

    pub fn levels(&self) -> impl Iterator<Item = Level> {
        let mut levels = Vec::with_capacity(16);
        levels.extend([Level::Candidate, Level::Town(self.place.town), Level::Postcode(self.place.postcode)]);
        levels.push(Level::Number(self.number));
        levels.extend(self.wanted.is_unsure().then_some(Level::UnsureParse));
        let (Some(line), Some(street)) = (self.line, &self.street) else { return levels.into_iter() };
        levels.extend([
            Level::StreetType(street.street_type),
            Level::Spelling(street.spelling),
            Level::Articles(street.articles),
            Level::Missing(street.missing),
            Level::Extra(street.extra),
        ]);
        levels.extend(line.is_venue().then_some(Level::Venue));
        if self.house.is_none() {
            // The parser may have left the road's number out of its name.
            let is_numbered = [&*line.normal_form, self.candidate.street].into_iter().any(is_numbered_road);
            levels.extend(is_numbered.then_some(Level::NumberedRoadAlone));
            let is_road = street.street_type >= TypeMatch::OtherWay && line.normal_form.starts_with("route ");
            levels.extend(is_road.then_some(Level::RoadForAStreet));
        }
        if !street.is_exact() || self.place.is_elsewhere() {
            // A name that is in the base as it is written has not been cut into words yet.
            let shared =
                street.shared.unwrap_or_else(|| line.name().shared_with_itself(self.wanted.gazetteer));
            self.add_levels_of_chance(street, shared, &mut levels);
        }
        levels.into_iter()
    }

    /// Those that say how likely it is that a corrected name, or one in another place, matches by chance.
    fn add_levels_of_chance(&self, street: &StreetMatch, shared: SharedWords, levels: &mut Vec<Level>) {
        let rarity = if street.may_be_another_name() { Level::Rarity } else { Level::RarityAfterSlip };
        levels.push(rarity(shared.rarity));
        let has_other_type = street.street_type >= TypeMatch::OtherWay;
        let is_everywhere = shared.rarity == Rarity::Everywhere;
        // People often get an article wrong, so that counts only if the number is missing too.
        let is_corrected =
            !street.has_same_words() || has_other_type || (!street.is_exact() && self.number.is_missing());
        let is_part = |gap| gap == Gap::FirstName || gap >= Gap::End;
        let is_misspelt_part =
            street.spelling >= Spelling::Typo && [street.missing, street.extra].into_iter().any(is_part);
        let has_telling_number = self.number == NumberLevel::SameAndHigh;
        let is_a_hamlet = street.street_type == TypeMatch::Hamlet && self.house.is_none();
        let is_a_rue = self.candidate.street.get(..4).is_some_and(|start| start.eq_ignore_ascii_case("rue "));
        let signs = [
            (Level::SeveralWords, shared.has_several_words),
            (Level::CorrectedElsewhere, is_corrected && self.place.is_elsewhere()),
            (Level::MisspeltPart, !shared.has_several_words && is_misspelt_part),
            (Level::CommonPart, !shared.has_several_words && is_everywhere && street.missing >= Gap::End),
            (Level::CommonNameOfOtherType, is_everywhere && has_other_type && !has_telling_number),
            (Level::PersonWithNoNumber, has_other_type && shared.name_a_person && self.house.is_none()),
            (Level::StreetOfAHamlet, is_a_hamlet && is_a_rue),
        ];
        levels.extend(signs.into_iter().filter_map(|(level, applies)| applies.then_some(level)));
        if street.may_be_another_name() {
            let has_postcode = matches!(self.place.postcode, PostcodeLevel::Same | PostcodeLevel::OfCommune);
            levels.extend(self.context.has_shared_name.then_some(Level::SharedName));
            levels.extend((!has_postcode).then_some(Level::UnconfirmedByPostcode));
            if !self.number.is_found() {
                levels.push(Level::UnconfirmedByHouse(size_of_town(self.wanted, &self.candidate)));
            }
        }
    }

    /// Why it cannot be the address, whatever else agrees.
    pub fn veto(&self) -> Option<Reason> {
        if !self.place.is_in_department {
            Some(Reason::OtherDepartment)
        } else if !self.place.is_possible() {
            Some(Reason::OtherTown)
        } else if self.line.is_none() {
            (!self.wanted.lines.is_empty()).then_some(Reason::TownOnly)
        } else if self.street.is_none() || self.could_be_any_name() {
            Some(Reason::OtherStreet)
        } else {
            (self.number == NumberLevel::Other).then_some(Reason::OtherNumber)
        }
    }

    /// With no number and no street type, `Victor Hugo` may be a person, and `Chantilly` the town that a road leads to.
    fn could_be_any_name(&self) -> bool {
        let (Some(line), Some(street), None) = (self.line, &self.street, &self.house) else { return false };
        let department = department_of_citycode(self.candidate.citycode);
        let is_a_commune = || {
            let mut communes = self.wanted.gazetteer.communes_named(&line.normal_form);
            communes.any(|(code, size)| {
                size > Size::Village || department_of_citycode(code.as_str()) == department
            })
        };
        street.street_type == TypeMatch::Missing
            || (street.street_type == TypeMatch::Hamlet && is_a_commune())
    }

    /// Whether it would be trusted if it had no rival.
    pub fn is_believable(&self) -> bool {
        self.veto().is_none() && weights::probability(self.log_odds) >= TRUSTED_CONFIDENCE
    }

    /// The part that most keeps it from being believed.
    pub fn weakest_part(&self) -> Reason {
        self.veto().unwrap_or_else(|| {
            let weight = |level: &Level| weights::log_odds([*level].into_iter());
            match self.levels().min_by(|a, b| weight(a).total_cmp(&weight(b))) {
                Some(Level::Town(_) | Level::Postcode(_)) if self.has_exact_street() => Reason::OtherTown,
                Some(Level::UnsureParse) => Reason::UnsureParse,
                Some(Level::Number(_)) if self.has_exact_street() => Reason::OtherNumber,
                _ => Reason::OtherStreet,
            }
        })
    }

    pub fn has_exact_street(&self) -> bool {
        self.street.as_ref().is_some_and(StreetMatch::is_exact)
    }

    /// Where the text names the village that the candidate is in, before its post town.
    pub fn village_bytes(&self) -> Option<Range<usize>> {
        let (line, street) =
            self.line.zip(self.street.as_ref()).filter(|_| self.place.town == TownLevel::Village)?;
        let mut localities =
            self.wanted.localities.iter().filter(|locality| locality.is_outside(&street.bytes, line));
        let named = localities.find(|locality| village(self.wanted, locality, &self.candidate).is_some())?;
        Some(match &named.place {
            InText::At(bytes) => bytes.clone(),
            InText::EndOfStreet => words_within(line.text, street.bytes.end..line.bytes.end),
        })
    }

    pub fn changes(&self) -> Vec<Change> {
        let (wanted, candidate) = (self.wanted, &self.candidate);
        let has_suffix = self.house.as_ref().is_some_and(|house| !house.suffix.is_empty());
        let drops_a_number = self.house.as_ref().is_some_and(|house| house.has_other_number);
        let has_other_type = |street: &StreetMatch| street.street_type >= TypeMatch::Hamlet;
        let is_in_other_arrondissement = wanted.arrondissement.is_some()
            && candidate.is_in_an_arrondissement()
            && !candidate.is_in_arrondissement(wanted.arrondissement);
        let has_other_town =
            !matches!(self.place.town, TownLevel::Same | TownLevel::Village | TownLevel::NotGiven);
        let changes = [
            (Change::Number, self.number.is_missing() || drops_a_number),
            (
                Change::Suffix,
                self.number == NumberLevel::OtherSuffix || (self.number.is_missing() && has_suffix),
            ),
            (Change::Street, !wanted.lines.is_empty() && !self.has_exact_street()),
            (Change::StreetType, self.street.as_ref().is_some_and(has_other_type)),
            (Change::Postcode, self.has_other_postcode()),
            (Change::Town, has_other_town || is_in_other_arrondissement),
        ];
        changes.into_iter().filter_map(|(change, applies)| applies.then_some(change)).collect()
    }

    fn has_other_postcode(&self) -> bool {
        let (wanted, candidate) = (self.wanted, &self.candidate);
        let Some(written) = wanted.parse.field(CODE_POSTAL) else { return false };
        if wanted.postcode.is_none() {
            // It is too short or too long to be one, and may be the department's number.
            return !candidate.postcode.is_empty() && !candidate.postcode.starts_with(written.normalized);
        }
        // The arrondissement can agree, and the postcode not.
        let is_of_other_arrondissement = wanted.arrondissement.is_some()
            && candidate.is_in_an_arrondissement()
            && wanted.places_served().any(|place| place.citycode.is_some_and(|code| code.city() != code))
            && wanted.postcode_as_citycode != candidate.code()
            && wanted.places_served().all(|place| place.citycode != candidate.code());
        self.place.postcode >= PostcodeLevel::OfCommune || is_of_other_arrondissement
    }

    /// How alike the text and the candidate are, from 0 to 1.
    ///
    /// It is 1 when nothing was corrected. Whatever was, it stays over the usual cutoff of 0.7 for a candidate that
    /// [is believable](Self::is_believable), and under it for any other.
    pub fn score(&self) -> f64 {
        let name = match (&self.street, self.line) {
            (Some(street), _) if street.is_exact() => 1.0,
            (Some(street), _) if street.spelling > Spelling::Variant || street.extra >= Gap::Detail => {
                MISSPELT_STREET
            }
            (Some(street), _) if street.has_same_words() && street.street_type >= TypeMatch::Hamlet => 1.0,
            (Some(_), _) => INCOMPLETE_STREET,
            (None, Some(line)) => match self.candidate.street_normal_form {
                "" => normalized_levenshtein(&line.normal_form, &normalize(NOM_VOIE, self.candidate.street)),
                normal_form => normalized_levenshtein(&line.normal_form, normal_form),
            },
            (None, None) if self.wanted.lines.is_empty() => 1.0,
            (None, None) => TOWN_ONLY / MISMATCH,
        };
        let factor = |change| match change {
            Change::Number if self.candidate.kind != Kind::Municipality => MISSING_NUMBER,
            Change::Suffix if self.number == NumberLevel::OtherSuffix => OTHER_SUFFIX,
            Change::StreetType => OTHER_STREET_TYPE,
            Change::Postcode => OTHER_POSTCODE,
            Change::Town if !self.place.is_possible() => MISMATCH,
            Change::Town => CORRECTED_TOWN,
            _ => 1.0,
        };
        let corrections: f64 = self.changes().into_iter().map(factor).product();
        let score = name * corrections * if self.is_believable() { 1.0 } else { MISMATCH };
        // More decimals would mean nothing.
        (score * 1000.0).round() / 1000.0
    }
}

fn is_numbered_road(name: &str) -> bool {
    name.contains(|c: char| c.is_ascii_digit()) && StreetName::new(name).is_road()
}

fn compare_street(wanted: &Wanted, line: &StreetLine, candidate: &Candidate) -> Option<StreetMatch> {
    if line.normal_form == candidate.street_normal_form
        || is_plain_form_of(&line.normal_form, candidate.street)
    {
        return Some(StreetMatch::exact(line.bytes.clone()));
    }
    let is_place = |words: &[&str]| names_its_place(&normalize(NOM_COMMUNE, &words.join(" ")), candidate);
    compare_streets(line.name(), &StreetName::new(candidate.street), wanted.gazetteer, is_place)
}
