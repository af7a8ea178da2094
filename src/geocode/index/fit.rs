//! Fits the comparison's weights to addresses whose true positions are known.
//!
//! Each row's contenders, and "none of them", share a probability of 1 as they do in a ranking. The weights are
//! those that give the most to the right outcomes, and stay near their priors where few rows have a say.

use anyhow::Context;
use serde::Deserialize;

use super::error::IndexError;
use super::geocoder::Geocoder;
use super::positions::degrees;
use super::reader::Directory;
use super::search::IndexSearch;
use crate::geocode::candidate::Candidate;
use crate::geocode::compare::Comparison;
use crate::geocode::compare::weights::{Weight, weights};
use crate::geocode::distance::metres;
use crate::geocode::wanted::Wanted;
use crate::parser::{Parser, Parses};

/// A candidate is right if its street passes within so many metres of the true position.
const RIGHT_WITHIN: f64 = 150.0;
/// How far a weight is expected to be from its prior.
const PRIOR_DEVIATION: f64 = 0.7;
/// How much a row counts when its street is taken out: as if a base lacked this share of the streets that people name,
/// besides those that it does lack.
const SHARE_OF_MISSING_STREETS: f64 = 0.04;
const STEPS: usize = 3000;
const LEARNING_RATE: f64 = 0.002;

#[derive(Deserialize)]
pub struct PlacedRow {
    text: String,
    lat: f64,
    lon: f64,
}

struct Contender {
    /// The indexes of its weights.
    levels: Vec<usize>,
    is_right: bool,
}

struct FitExample {
    contenders: Vec<Contender>,
    importance: f64,
}

/// The first of `bases` is whole. The others have had streets taken out, and show what a chance match looks like.
pub fn fit(parser: &Parser, bases: &[Geocoder], rows: &[PlacedRow]) -> anyhow::Result<Vec<Weight>> {
    let mut fitted: Vec<_> = weights().collect();
    let mut parses = Parses::default();
    parser.parse_into(rows.iter().map(|row| &row.text), &mut parses)?;
    let directories: Vec<_> = bases.iter().map(|base| base.file.directory()).collect::<Result<_, _>>()?;
    let (whole, thinned) = directories.split_first().context("there is no base")?;
    let contender = |comparison: &Comparison, is_right| {
        let levels =
            comparison.levels().filter_map(|level| fitted.iter().position(|line| line.level == level));
        Contender { levels: levels.collect(), is_right }
    };
    let mut examples = Vec::new();
    for (row, parse) in rows.iter().zip(parses.iter()) {
        let Ok(parse) = parse else { continue };
        let wanted = Wanted::new(parse, parser.gazetteer());
        let found = first_contenders(whole, &wanted)?;
        let mut contenders = Vec::new();
        for comparison in &found {
            contenders
                .push(contender(comparison, passes_near(whole, &comparison.candidate, [row.lat, row.lon])?));
        }
        let is_street_known =
            found.first().is_some_and(Comparison::has_exact_street) && contenders[0].is_right;
        examples.push(FitExample { contenders, importance: 1.0 });
        for base in thinned.iter().filter(|_| is_street_known) {
            let others = first_contenders(base, &wanted)?;
            // With the row's own street gone, any other is wrong, however near it is.
            if !others.iter().any(Comparison::has_exact_street) {
                let contenders = others.iter().map(|other| contender(other, false)).collect();
                examples.push(FitExample { contenders, importance: SHARE_OF_MISSING_STREETS });
            }
        }
    }
    let priors: Vec<_> = fitted.iter().map(|line| line.prior).collect();
    for (line, weight) in fitted.iter_mut().zip(maximise_likelihood(&examples, &priors)) {
        line.weight = (weight * 100.0).round() / 100.0;
    }
    Ok(fitted)
}

/// Those for the text's first street.
fn first_contenders<'a>(
    base: &'a Directory<'a>,
    wanted: &'a Wanted<'a>,
) -> Result<Vec<Comparison<'a>>, IndexError> {
    let rankings = IndexSearch::new(base, wanted).rankings()?;
    Ok(rankings.into_iter().next().map(|ranking| ranking.contenders).unwrap_or_default())
}

fn passes_near(directory: &Directory, candidate: &Candidate, position: [f64; 2]) -> Result<bool, IndexError> {
    let is_near = |point| metres(point, position) <= RIGHT_WITHIN;
    let Some(town) = directory.with_citycode(candidate.citycode) else { return Ok(false) };
    let streets = directory.streets(town)?;
    let parts = (0..streets.count()).map(|number| streets.get(number));
    let mut houses =
        parts.filter(|part| candidate.id.starts_with(part.fields.id)).flat_map(|part| part.houses);
    Ok(is_near([candidate.lat, candidate.lon]) || houses.any(|house| is_near(degrees(house.position))))
}

/// By gradient ascent.
fn maximise_likelihood(examples: &[FitExample], priors: &[f64]) -> Vec<f64> {
    let mut weights = priors.to_vec();
    for _ in 0..STEPS {
        let pull = |(prior, weight): (&f64, &f64)| (prior - weight) / PRIOR_DEVIATION.powi(2);
        let mut gradient: Vec<_> = priors.iter().zip(&weights).map(pull).collect();
        for FitExample { contenders, importance } in examples {
            let odds = |contender: &Contender| {
                contender.levels.iter().map(|&level| weights[level]).sum::<f64>().exp()
            };
            let total = 1.0 + contenders.iter().map(odds).sum::<f64>();
            let right: f64 = contenders.iter().filter(|contender| contender.is_right).map(odds).sum();
            for contender in contenders {
                let odds = odds(contender);
                let deserved = if contender.is_right { odds / right } else { 0.0 };
                contender
                    .levels
                    .iter()
                    .for_each(|&level| gradient[level] += importance * (deserved - odds / total));
            }
        }
        for ((weight, slope), &prior) in weights.iter_mut().zip(gradient).zip(priors) {
            // A difference never counts in a candidate's favour, whatever a few rows suggest.
            *weight = (*weight + LEARNING_RATE * slope).min(if prior < 0.0 { 0.0 } else { f64::INFINITY });
        }
    }
    weights
}
