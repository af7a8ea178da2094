//! The counts of a run. They cover every row, even past the most that the page lists.

use serde::Serialize;

use super::rows::ReportedRow;
use crate::geocode::location::Location;
use crate::geocode::official::Kind;
use crate::geocode::reason::Reason;

const BINS: usize = 10;

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ReportSummary {
    rows: usize,
    outcomes: Outcomes,
    /// The trusted rows that have changes.
    changed: usize,
    /// Before any decision.
    scores: Histogram,
    raw_scores: Histogram,
}

/// Each row counts in exactly one.
#[derive(Default, Serialize)]
struct Outcomes {
    house: usize,
    street: usize,
    town: usize,
    decided: usize,
    review: usize,
    rejected: usize,
}

#[derive(Default, Serialize)]
struct Histogram {
    bins: [Bin; BINS],
    unscored: Bin,
}

#[derive(Default, Serialize)]
struct Bin {
    accepted: usize,
    refused: usize,
}

impl ReportSummary {
    pub fn count(&mut self, row: &ReportedRow, location: &Location, cutoff: f64) {
        self.rows += 1;
        self.outcomes.count(location);
        self.changed += usize::from(location.is_trusted() && !location.changes.is_empty());
        self.scores.count(row.found.best_score(), row.found.is_trusted());
        self.raw_scores.count(row.raw_score, row.raw_score.is_some_and(|score| score >= cutoff));
    }
}

impl Outcomes {
    fn count(&mut self, location: &Location) {
        let outcome = match (location.reason, location.position.as_ref().map(|position| position.kind)) {
            (Some(Reason::Rejected), _) => &mut self.rejected,
            (Some(_), _) => &mut self.review,
            _ if location.is_decided => &mut self.decided,
            (None, Some(Kind::HouseNumber)) => &mut self.house,
            (None, Some(Kind::Municipality)) => &mut self.town,
            (None, _) => &mut self.street,
        };
        *outcome += 1;
    }
}

impl Histogram {
    fn count(&mut self, score: Option<f64>, is_accepted: bool) {
        let bin = match score {
            Some(score) => &mut self.bins[((score * BINS as f64) as usize).min(BINS - 1)],
            None => &mut self.unscored,
        };
        if is_accepted {
            bin.accepted += 1;
        } else {
            bin.refused += 1;
        }
    }
}
