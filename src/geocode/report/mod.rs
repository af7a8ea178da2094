//! Sums up a run in one self-contained page.
//!
//! The template escapes all that it is given. The rows to review follow it as JSON, which its script shows as text.

mod map;

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufWriter, Seek, Write};

use askama::Template;
use serde::Serialize;

use self::map::Map;
use super::temporary::temporary_file;
use super::{Kind, Location, Position, Reason};

const BINS: usize = 20;
/// Of the tallest bar, in the chart's units.
const BAR_HEIGHT: f64 = 160.0;

pub struct Report {
    page: Page,
    /// The rows to review, in JSON. They wait on disk, since there may be millions.
    review: BufWriter<File>,
}

/// What the report shows of a row that is not trusted, besides its [`Location`].
#[derive(Serialize)]
pub struct RowToReview {
    /// In the input.
    pub line: usize,
    pub first_column: String,
    pub text: String,
    pub query: String,
    pub error: Option<String>,
    /// The best candidate's, rounded as in the output.
    pub score: Option<f64>,
}

#[derive(Default, Template)]
#[template(path = "report.html")]
struct Page {
    input: String,
    geocoder: String,
    cutoff: f64,
    /// Lets the page's own script run, and no other.
    nonce: u128,
    rows: usize,
    houses: usize,
    streets: usize,
    towns: usize,
    corrected: usize,
    reasons: BTreeMap<Reason, usize>,
    scores: [Bin; BINS],
    raw_scores: Option<[Bin; BINS]>,
    map: Map,
}

#[derive(Default, Clone, Copy)]
struct Bin {
    accepted: usize,
    refused: usize,
}

struct Histogram<'a> {
    title: &'static str,
    /// What the rows in green are.
    criterion: &'static str,
    bins: &'a [Bin; BINS],
}

impl Report {
    pub fn new(input: &str, geocoder: &str, cutoff: f64, compares_raw: bool) -> io::Result<Self> {
        let page = Page {
            input: input.to_owned(),
            geocoder: geocoder.to_owned(),
            cutoff,
            nonce: rand::random(),
            raw_scores: compares_raw.then(Default::default),
            ..Page::default()
        };
        Ok(Self { page, review: BufWriter::new(temporary_file()?) })
    }

    /// Counts a row. `raw_score` is that of its text, sent without being parsed.
    pub fn count(&mut self, location: &Location, raw_score: Option<f64>) {
        let page = &mut self.page;
        page.rows += 1;
        if let Some(position) = &location.position {
            page.map.add(position, location.is_trusted());
        }
        if let Some(score) = location.best_score() {
            add_score(&mut page.scores, score, location.is_trusted());
        }
        if let Some((bins, score)) = page.raw_scores.as_mut().zip(raw_score) {
            add_score(bins, score, score >= page.cutoff);
        }
        let count = match (location.reason, location.position.as_ref().map(|position| position.kind)) {
            (Some(reason), _) => page.reasons.entry(reason).or_default(),
            (None, Some(Kind::HouseNumber)) => &mut page.houses,
            (None, Some(Kind::Street | Kind::Locality)) => &mut page.streets,
            (None, _) => &mut page.towns,
        };
        *count += 1;
        page.corrected += usize::from(location.is_trusted() && !location.changes.is_empty());
    }

    /// Lists a row that is not trusted.
    pub fn list(
        &mut self,
        row: &RowToReview,
        location: &Location,
        output_line: Option<usize>,
    ) -> io::Result<()> {
        let json = serde_json::json!({
            "row": row,
            "output_line": output_line,
            "reason": location.reason,
            "placed_at": location.position.as_ref().map(|position| &position.label),
            "candidates": location.candidates.iter().map(Position::distinct_label).collect::<Vec<_>>(),
        });
        // Only a `<` can end the element that holds the JSON.
        writeln!(self.review, "{}", json.to_string().replace('<', "\\u003c"))
    }

    pub fn write(self, output: &mut impl Write) -> io::Result<()> {
        self.page.write_into(output)?;
        let mut review = self.review.into_inner()?;
        review.rewind()?;
        output.write_all(b"\n<script type=\"application/x-ndjson\" id=\"rows\">\n")?;
        io::copy(&mut review, output)?;
        output.write_all(b"</script>\n</html>\n")
    }
}

fn add_score(bins: &mut [Bin; BINS], score: f64, is_accepted: bool) {
    let bin = &mut bins[((score * BINS as f64) as usize).min(BINS - 1)];
    *if is_accepted { &mut bin.accepted } else { &mut bin.refused } += 1;
}

impl Page {
    fn trusted(&self) -> usize {
        self.houses + self.streets + self.towns
    }

    fn percent(&self, rows: &usize) -> String {
        format!("{:.1}%", 100.0 * *rows as f64 / self.rows.max(1) as f64)
    }

    fn histograms(&self) -> Vec<Histogram<'_>> {
        let parsed = Histogram { title: "Best candidate's score", criterion: "trusted", bins: &self.scores };
        let raw = |bins| Histogram { title: "Raw text's score", criterion: "at the cutoff or above", bins };
        [parsed].into_iter().chain(self.raw_scores.as_ref().map(raw)).collect()
    }

    /// Of a bar. Both charts have one scale.
    fn height(&self, rows: &usize) -> f64 {
        let bins = self.scores.iter().chain(self.raw_scores.iter().flatten());
        let tallest = bins.map(|bin| bin.accepted + bin.refused).fold(1, usize::max);
        (BAR_HEIGHT * *rows as f64 / tallest as f64).ceil()
    }
}

impl Histogram<'_> {
    fn accepted(&self) -> usize {
        self.bins.iter().map(|bin| bin.accepted).sum()
    }
}
