//! Writes the report: one self-contained page in which to review a run.
//!
//! This side only gathers data: a `summary` of the run, and its `rows`. The page's script, in `templates/report`,
//! draws everything from them, and only ever shows them as text.

mod outline;
mod page;
mod rows;
mod summary;
mod table;

use std::io::{self, Write};

use serde::Serialize;

use self::outline::OUTLINES;
pub use self::rows::ReportedRow;
use self::rows::RowList;
use self::summary::ReportSummary;
use super::decisions::Decisions;
use super::location::Location;

/// What the page says of the run itself.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ReportedRun<'a> {
    /// The input's name, without its folder.
    pub input: String,
    /// The same for each run on one list. The browser keeps that list's unsaved decisions under it.
    pub list_key: u32,
    /// In milliseconds since 1970. It tells the browser which of two reports is the later.
    pub started_at: u64,
    pub geocoder: &'a str,
    pub cutoff: f64,
    pub compares_raw: bool,
    /// The page saves these again with its own, so that the file stays whole.
    pub decisions: &'a Decisions,
    /// The name to save them under.
    pub decisions_name: String,
    /// The command that applies them.
    pub next_command: &'a str,
}

pub struct Report<'a> {
    run: ReportedRun<'a>,
    summary: ReportSummary,
    rows: RowList,
}

impl<'a> Report<'a> {
    pub fn new(run: ReportedRun<'a>) -> Self {
        Self { run, summary: ReportSummary::default(), rows: RowList::default() }
    }

    /// `location` is the row's in the output, after any decision.
    pub fn add(&mut self, row: &ReportedRow, location: &Location) -> io::Result<()> {
        self.summary.count(row, location, self.run.cutoff);
        self.rows.add(row, location)
    }

    pub fn write(self, output: &mut impl Write) -> io::Result<()> {
        let data = serde_json::json!({
            "run": self.run,
            "summary": self.summary,
            "outlines": OUTLINES,
            "tables": self.rows.finish()?,
        });
        page::write(&data, output)
    }
}
