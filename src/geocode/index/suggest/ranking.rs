//! Ranks the documents that match, and reads the best ones from their towns' blocks.

use std::collections::BinaryHeap;

use super::documents::{Document, Documents};
use super::likeness::likeness;
use super::shortlist::Shortlist;
use super::term::{Term, terms};
use super::typed::{MAX_CHARACTERS, Typed};
use crate::country::france::places::same_suffix;
use crate::geocode::index::error::IndexError;
use crate::geocode::index::feature::Feature;
use crate::geocode::index::geometry::{Coordinates, DistanceOrigin};
use crate::geocode::index::lookup::{AllowedTowns, DEFAULT_MAX_STEPS, Filters, Found, MAX_LIMIT, StepBudget};
use crate::geocode::index::reader::{Directory, IndexedHouse, StreetPart};
use crate::geocode::official::Kind;

/// What importance and nearness can add to a likeness of 1.
const IMPORTANCE_WEIGHT: f64 = 0.1;
const NEARNESS_WEIGHT: f64 = 0.15;
/// In metres: the distance at which nearness is halved.
const HALF_NEARNESS: f64 = 10_000.0;
/// For a place that lacks the typed number, its suffix, or the typed postcode.
const NO_NUMBER_FACTOR: f64 = 0.85;
const OTHER_SUFFIX_FACTOR: f64 = 0.96;
const OTHER_POSTCODE_FACTOR: f64 = 0.97;
const LEAST_LIKENESS: f32 = 0.4;
/// For comparing a document, besides one step for each pair of a term and a word.
const DOCUMENT_STEPS: usize = 8;
/// For reading a street from its block, besides each of its parts.
const RESULT_STEPS: usize = 300;
/// A street's and its town's, for planning.
const USUAL_WORDS: usize = 8;
/// Pairs of a term and a word that one step compares.
const PAIRS_PER_STEP: usize = 4;

/// How [`Geocoder::suggest`](crate::geocode::Geocoder::suggest) searches.
#[derive(Debug, Clone)]
pub struct SuggestOptions {
    /// 5 by default, and [`MAX_LIMIT`] at most.
    pub limit: usize,
    /// Whether the last word may be cut short, unless a space follows it. True by default.
    pub autocomplete: bool,
    /// Places near this point come first.
    pub near: Option<Coordinates>,
    /// If its `kinds` leave out [`Kind::HouseNumber`], a typed number is ignored.
    pub filters: Filters,
    pub max_steps: usize,
}

impl Default for SuggestOptions {
    fn default() -> Self {
        Self {
            limit: 5,
            autocomplete: true,
            near: None,
            filters: Filters::default(),
            max_steps: DEFAULT_MAX_STEPS,
        }
    }
}

/// A document that matches the text.
struct MatchedDocument {
    number: u32,
    document: Document,
    likeness: f64,
    names_the_place: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Strictness {
    /// Every main word of the text is in the document.
    Exact,
    /// Words may have a typo, or be absent.
    Tolerant,
}

struct SuggestionSearch<'r, 'a> {
    directory: &'r Directory<'a>,
    documents: Documents<'a>,
    typed: &'r Typed,
    filters: &'r Filters,
    towns: AllowedTowns,
    origin: Option<DistanceOrigin>,
}

pub fn suggestions<'a>(
    directory: &Directory<'a>,
    text: &str,
    options: &SuggestOptions,
) -> Result<Found<'a>, IndexError> {
    let documents = Documents::new(directory.file)?;
    let mut budget = StepBudget::new(options.max_steps);
    let limit = options.limit.min(MAX_LIMIT);
    if limit == 0 || !budget.spend(StepBudget::READ_STEPS + 5 * text.len().min(MAX_CHARACTERS)) {
        return Ok(budget.found(Vec::new()));
    }
    let mut typed = Typed::new(text);
    typed.is_cut &= options.autocomplete;
    typed.number = typed.number.filter(|_| options.filters.allows_kind(Kind::HouseNumber));
    let ranking = SuggestionSearch {
        directory,
        documents,
        typed: &typed,
        filters: &options.filters,
        towns: options.filters.allowed_towns(directory, &mut budget),
        origin: options.near.map(DistanceOrigin::new),
    };
    // Searching must not use up the steps that reading its results takes.
    let reserve = budget.left / 8;
    budget.left -= reserve;
    let matched = ranking.search(limit, &mut budget);
    budget.left += reserve;
    let features = ranking.best(&matched, limit, &mut budget)?;
    Ok(budget.found(features))
}

impl<'a> SuggestionSearch<'_, 'a> {
    fn search(&self, limit: usize, budget: &mut StepBudget) -> Vec<MatchedDocument> {
        let mut terms = terms(self.typed, &self.documents, budget);
        let mut matched = self.matching(&terms, Strictness::Exact, budget);
        if matched.len() < limit && !matched.iter().any(|matched| matched.names_the_place) {
            terms.iter_mut().for_each(|term| term.allow_a_typo(&self.documents, budget));
            let mut more = self.matching(&terms, Strictness::Tolerant, budget);
            more.retain(|new| matched.binary_search_by_key(&new.number, |old| old.number).is_err());
            matched.extend(more);
        }
        matched
    }

    /// In the order of their numbers.
    fn matching(
        &self,
        terms: &[Term],
        strictness: Strictness,
        budget: &mut StepBudget,
    ) -> Vec<MatchedDocument> {
        let is_unknown = |term: &Term| term.is_main() && term.words().iter().all(|words| words.is_empty());
        if strictness == Strictness::Exact && terms.iter().any(is_unknown) {
            return Vec::new();
        }
        let steps = |words: usize| DOCUMENT_STEPS + terms.len() * words / PAIRS_PER_STEP;
        let main_terms = terms.iter().filter(|term| term.is_main()).count();
        // If one word is wrong, the right document still has one of the two rarest.
        let (rarest, most_missing) = match strictness {
            Strictness::Exact => (1, 0),
            Strictness::Tolerant => (2, main_terms / 2),
        };
        let shortlist =
            Shortlist { documents: &self.documents, towns: &self.towns, origin: self.origin.as_ref() };
        let most = budget.left / 2 / steps(USUAL_WORDS);
        let mut matched = Vec::new();
        for number in shortlist.choose(terms, rarest, most, budget) {
            let Some(&document) = self.documents.all.get(number as usize) else { continue };
            let town = self.documents.of_town(document.town).start;
            if !budget
                .spend(steps(self.documents.words_of(number).len() + self.documents.words_of(town).len()))
            {
                break;
            }
            if !self.is_allowed(&document) {
                continue;
            }
            let likeness = likeness(terms, &self.documents, number, &document);
            if likeness.missing_terms <= most_missing && likeness.value >= LEAST_LIKENESS {
                let names_the_place = likeness.names_the_place;
                matched.push(MatchedDocument {
                    number,
                    document,
                    likeness: likeness.value.into(),
                    names_the_place,
                });
            }
        }
        matched
    }

    fn is_allowed(&self, document: &Document) -> bool {
        let kind = match document.numbers_end {
            _ if document.is_town() => Kind::Municipality,
            0 => Kind::Locality,
            _ => Kind::Street,
        };
        (self.filters.allows_kind(kind) || self.may_have_the_house(document))
            && self.towns.contains(document.town)
    }

    fn may_have_the_house(&self, document: &Document) -> bool {
        self.typed.number.is_some_and(|number| document.may_have(number))
    }

    /// Reads documents from the most promising down, until no other can beat those that were read.
    fn best(
        &self,
        matched: &[MatchedDocument],
        limit: usize,
        budget: &mut StepBudget,
    ) -> Result<Vec<Feature<'a>>, IndexError> {
        // The bits of positive floats sort as they do. Of equals, the earlier document comes first.
        let promise = |(index, matched)| (self.highest_score(matched).to_bits(), std::cmp::Reverse(index));
        let mut queue: BinaryHeap<_> = matched.iter().enumerate().map(promise).collect();
        let mut best = Vec::<Feature>::new();
        while let Some((highest, std::cmp::Reverse(index))) = queue.pop() {
            if best.get(limit - 1).is_some_and(|last| last.score >= f64::from_bits(highest)) {
                break;
            }
            if !budget.spend(RESULT_STEPS + limit) {
                break;
            }
            if let Some(feature) = self.feature(&matched[index], budget)? {
                // The base has some streets under two ids.
                let is_same = |other: &Feature| other.reads_the_same(&feature);
                let rank = best.partition_point(|other| other.score >= feature.score);
                if best[..rank].iter().any(is_same) {
                    continue;
                }
                best.retain(|other| !is_same(other));
                best.insert(rank, feature);
                best.truncate(limit);
            }
        }
        Ok(best)
    }

    fn highest_score(&self, matched: &MatchedDocument) -> f64 {
        let document = &matched.document;
        let lacks_number = self.typed.number.is_some() && !self.may_have_the_house(document);
        let bounds = self.documents.town_bounds.get(document.town as usize);
        let distance =
            self.origin.as_ref().zip(bounds).map(|(origin, &bounds)| origin.least_square(bounds).sqrt());
        score(matched, if lacks_number { NO_NUMBER_FACTOR } else { 1.0 }, distance)
    }

    /// `None` if the filters leave it out.
    fn feature(
        &self,
        matched: &MatchedDocument,
        budget: &mut StepBudget,
    ) -> Result<Option<Feature<'a>>, IndexError> {
        let document = &matched.document;
        let best = if document.is_town() {
            let is_wanted =
                |code: &str| self.filters.allows_postcode(code) && self.postcode_factor(code) == 1.0;
            let mut town = Feature::of_town(self.directory, document.town, is_wanted);
            if !self.filters.allows_postcode(town.postcode) {
                town = Feature::of_town(self.directory, document.town, |code| {
                    self.filters.allows_postcode(code)
                });
            }
            Some((self.number_factor(None), town))
        } else {
            self.best_part(document, budget)?
        };
        Ok(best.filter(|(_, feature)| self.filters.allows_kind(feature.kind)).map(|(factor, mut feature)| {
            feature.distance = self.origin.as_ref().map(|origin| origin.distance(feature.point()));
            feature.score = score(matched, factor, feature.distance);
            feature
        }))
    }

    /// The house or the part of the street that agrees best with the text, after the factor that it earns.
    fn best_part(
        &self,
        document: &Document,
        budget: &mut StepBudget,
    ) -> Result<Option<(f64, Feature<'a>)>, IndexError> {
        let streets = self.directory.streets(document.town)?;
        if document.street as usize >= streets.count() {
            return Err(self.directory.file.damaged());
        }
        let mut best = None;
        for number in
            streets.whole(document.street as usize).take_while(|_| budget.spend(self.filters.street_steps()))
        {
            let part = streets.get(number);
            let house = self.house(&part);
            let factor = self.number_factor(house) * self.postcode_factor(part.fields.postcode);
            if self.filters.allows_postcode(part.fields.postcode)
                && best.is_none_or(|(best, _)| factor > best)
            {
                best =
                    Some((factor, Feature::of_street(self.directory, document.town, (number, part), house)));
            }
        }
        Ok(best)
    }

    /// The one with the typed suffix, or else the first with the number.
    fn house(&self, street: &StreetPart<'a>) -> Option<IndexedHouse<'a>> {
        let suffix = &self.typed.suffix;
        let houses = street.houses_numbered(self.typed.number?);
        houses.min_by_key(|house| {
            (!house.suffix.eq_ignore_ascii_case(suffix), !same_suffix(house.suffix, suffix))
        })
    }

    fn number_factor(&self, house: Option<IndexedHouse>) -> f64 {
        match house {
            Some(house) if !same_suffix(house.suffix, &self.typed.suffix) => OTHER_SUFFIX_FACTOR,
            None if self.typed.number.is_some() => NO_NUMBER_FACTOR,
            _ => 1.0,
        }
    }

    fn postcode_factor(&self, postcode: &str) -> f64 {
        if self.typed.postcode().is_some_and(|typed| typed != postcode) { OTHER_POSTCODE_FACTOR } else { 1.0 }
    }
}

fn score(matched: &MatchedDocument, factor: f64, distance: Option<f64>) -> f64 {
    let sum = matched.likeness * factor + IMPORTANCE_WEIGHT * f64::from(matched.document.importance);
    match distance {
        None => sum / (1.0 + IMPORTANCE_WEIGHT),
        Some(distance) => {
            let nearness = HALF_NEARNESS / (HALF_NEARNESS + distance);
            (sum + NEARNESS_WEIGHT * nearness) / (1.0 + IMPORTANCE_WEIGHT + NEARNESS_WEIGHT)
        }
    }
}
