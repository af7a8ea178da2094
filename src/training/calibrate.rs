//! Fits a model's confidence to labelled rows, and checks the fit on rows that it did not see.

use super::labelled::LabelledRow;
use super::score::Score;
use crate::model::Calibration;
use crate::parser::Parser;

pub const FOLDS: usize = 5;

/// A confidence, and whether the full parse was right.
pub type ParseOutcome = (f32, bool);

#[derive(Debug, thiserror::Error)]
#[error("the rows do not show how confidence and errors go together; add more, hard ones too")]
pub struct TooFewErrors;

pub struct Fit {
    pub calibration: Calibration,
    /// Each row's outcome, calibrated by a fit that did not see it.
    pub cross_validated: Vec<ParseOutcome>,
    /// The rows that could not be parsed, and so were left out.
    pub failed_rows: usize,
}

/// `parser` must give the model's own, uncalibrated probabilities.
pub fn fit(parser: &Parser, rows: &[LabelledRow]) -> Result<Fit, TooFewErrors> {
    let addresses = parser.parse_batch(&rows.iter().map(|row| &row.text).collect::<Vec<_>>());
    let parsed = rows.iter().zip(addresses).filter_map(|(row, address)| Some((row, address.ok()?)));
    let outcomes: Vec<ParseOutcome> = parsed
        .map(|(row, address)| (address.confidence, Score::default().add(row, &address).is_empty()))
        .collect();
    Ok(Fit {
        calibration: Calibration::fit(&outcomes).ok_or(TooFewErrors)?,
        cross_validated: cross_validated(&outcomes).ok_or(TooFewErrors)?,
        failed_rows: rows.len() - outcomes.len(),
    })
}

fn cross_validated(outcomes: &[ParseOutcome]) -> Option<Vec<ParseOutcome>> {
    let fit_without = |fold: usize| {
        let others = outcomes.iter().enumerate().filter(|(row, _)| row % FOLDS != fold);
        Calibration::fit(&others.map(|(_, &outcome)| outcome).collect::<Vec<_>>())
    };
    let fits: Vec<_> = (0..FOLDS).map(fit_without).collect::<Option<_>>()?;
    let paired = outcomes.iter().zip(fits.iter().cycle());
    Some(paired.map(|(&(probability, is_right), fit)| (fit.apply(probability), is_right)).collect())
}
