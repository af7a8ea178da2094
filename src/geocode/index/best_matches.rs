//! One list for a text that may be whole or partly typed, in which the score says whether to trust a place.

use super::error::IndexError;
use super::feature::Feature;
use super::geocoder::Geocoder;
use super::geometry::DistanceOrigin;
use super::lookup::{Found, StepBudget};
use super::suggest::SuggestOptions;
use crate::geocode::judge::DEFAULT_CUTOFF;
use crate::geocode::location::Location;
use crate::geocode::official::Kind;

/// Scales the score of a place that is not trusted. It is then under the cutoff, even once rounded to two decimals.
const UNTRUSTED_FACTOR: f64 = DEFAULT_CUTOFF - 0.01;

impl Geocoder {
    /// The trusted place of `location` with its own score, then the suggestions for `text`, then the places that
    /// `location` rejects. All but a trusted place score under the cutoff, and scores never rise along the list.
    pub(crate) fn best_matches(
        &self,
        location: &Location,
        text: Option<&str>,
        options: &SuggestOptions,
    ) -> Result<Found<'_>, IndexError> {
        let mut budget = StepBudget::new(options.max_steps);
        let mut geocoded = self.geocoded(location, options, &mut budget)?;
        let mut features = if location.is_trusted() { std::mem::take(&mut geocoded) } else { Vec::new() };
        let mut suggested = Vec::new();
        if let Some(text) = text.filter(|_| features.len() < options.limit) {
            let found = self.suggest(text, &SuggestOptions { max_steps: budget.left, ..options.clone() })?;
            budget.spend(found.steps);
            budget.is_complete &= found.is_complete;
            suggested = found.features;
        }
        for feature in suggested.into_iter().chain(geocoded) {
            if features.len() < options.limit && !features.iter().any(|other| other.reads_the_same(&feature))
            {
                let highest = features.last().map_or(1.0, |last| last.score);
                features.push(feature.with_score((UNTRUSTED_FACTOR * feature.score).min(highest)));
            }
        }
        Ok(budget.found(features))
    }

    /// Those of the location's places that pass the filters.
    fn geocoded(
        &self,
        location: &Location,
        options: &SuggestOptions,
        budget: &mut StepBudget,
    ) -> Result<Vec<Feature<'_>>, IndexError> {
        let directory = self.file.directory()?;
        let filters = &options.filters;
        let towns = filters.allowed_towns(&directory, budget);
        let mut features = Vec::new();
        for position in location.candidates.iter().chain(&location.position) {
            if features.len() == options.limit {
                break;
            }
            let Some(mut feature) = Feature::at(&directory, position)? else { continue };
            if !filters.allows_kind(Kind::HouseNumber) {
                feature = feature.without_house(&directory);
            }
            feature.distance = options.near.map(|near| DistanceOrigin::new(near).distance(feature.point()));
            if filters.allows_kind(feature.kind)
                && filters.allows_postcode(feature.postcode)
                && towns.contains(feature.town_number)
            {
                features.push(feature);
            }
        }
        Ok(features)
    }
}
