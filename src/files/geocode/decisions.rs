//! The decisions that a run is given, and what to tell the user of their use.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::answer::Geocoded;
use super::paths::open_decisions;
use crate::geocode::{Decisions, Reason};

/// What the page saves the decisions as, when the run was given none.
pub const DEFAULT_DECISIONS: &str = "decisions.csv";
const MOST_LINES_LISTED: usize = 20;

/// A run's part in a review: the decisions so far, and the command that will apply the next ones.
pub struct Review {
    pub(super) decisions: Decisions,
    path: Option<PathBuf>,
    pub(super) next_command: String,
}

#[derive(Default)]
pub(super) struct DecisionCounts {
    rows: usize,
    /// Of the decisions file.
    used_lines: BTreeSet<usize>,
    lines_with_place_gone: BTreeSet<usize>,
}

impl Review {
    /// `output` and `report` are what the run will write.
    pub fn open(
        path: Option<&Path>,
        output: Option<&Path>,
        report: Option<&Path>,
        next_command: String,
    ) -> anyhow::Result<Self> {
        let decisions =
            path.map(|path| open_decisions(path, output, report)).transpose()?.unwrap_or_default();
        Ok(Self { decisions, path: path.map(Path::to_owned), next_command })
    }

    pub(super) fn file_name(&self) -> String {
        let name = self.path.as_deref().and_then(Path::file_name);
        name.map_or(DEFAULT_DECISIONS.into(), |name| name.to_string_lossy().into_owned())
    }
}

impl DecisionCounts {
    pub fn count(&mut self, answer: &Geocoded) {
        let Some(line) = answer.decision_line else { return };
        self.rows += usize::from(answer.location.is_decided);
        self.used_lines.insert(line);
        if answer.location.reason == Some(Reason::PlaceGone) {
            self.lines_with_place_gone.insert(line);
        }
    }

    /// They give lines, and no address.
    pub fn remarks(&self, review: &Review) -> Vec<String> {
        let Some(path) = &review.path else { return Vec::new() };
        let mut remarks = vec![format!("rows settled by a decision: {}", self.rows)];
        let unused = review.decisions.count() - self.used_lines.len();
        if unused > 0 {
            remarks.push(format!("decisions whose address is not in this list: {unused}"));
        }
        let gone = &self.lines_with_place_gone;
        if !gone.is_empty() {
            let lines: Vec<_> = gone.iter().take(MOST_LINES_LISTED).map(usize::to_string).collect();
            remarks.push(format!(
                "decisions whose place has left the base: {}, on line {}{} of {}; their rows are to review again",
                gone.len(),
                lines.join(", "),
                if gone.len() > lines.len() { " and others" } else { "" },
                path.display()
            ));
        }
        remarks
    }
}
