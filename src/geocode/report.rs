//! Sums up a run, in one self-contained page. The template escapes all that it is given.

use std::collections::BTreeMap;

use askama::Template;

use super::answer::Geocoded;
use super::doubt::Doubt;
use super::query::raw_query;
use super::survey::Findings;
use crate::files::Row;

const BINS: usize = 20;
const EXAMPLES_PER_DOUBT: usize = 25;

#[derive(Template)]
#[template(path = "report.html")]
pub struct Report {
    input: String,
    geocoder: String,
    cutoff: f64,
    rows: usize,
    pub trusted: usize,
    scores: Histogram,
    raw_scores: Option<Histogram>,
    doubts: BTreeMap<Doubt, Group>,
}

#[derive(Default)]
struct Histogram {
    bins: [usize; BINS],
    found: usize,
    from_cutoff: usize,
}

#[derive(Default)]
struct Group {
    rows: usize,
    /// The highest scores first, since those are the ones that would pass for right.
    examples: Vec<Example>,
}

struct Example {
    number: usize,
    text: String,
    query: String,
    /// The hit's label, or the error.
    outcome: String,
    score: Option<f64>,
}

impl Report {
    pub fn new(input: String, geocoder: String, cutoff: f64, compares_raw: bool) -> Self {
        let raw_scores = compares_raw.then(Histogram::default);
        Self {
            input,
            geocoder,
            cutoff,
            rows: 0,
            trusted: 0,
            scores: Histogram::default(),
            raw_scores,
            doubts: BTreeMap::new(),
        }
    }

    pub fn add(&mut self, row: Row, answer: &Geocoded, findings: &Findings) -> anyhow::Result<()> {
        let (parsed, score) = (&answer.parsed, answer.place().map(|place| place.score));
        self.rows += 1;
        self.scores.add(score, self.cutoff);
        if let Some((scores, query)) =
            self.raw_scores.as_mut().zip(parsed.address.as_ref().and(raw_query(row.text())))
        {
            scores.add(findings.get(query)?.ok().and_then(|hits| Some(hits.first()?.score)), self.cutoff);
        }
        let Some(doubt) = answer.doubt else {
            self.trusted += 1;
            return Ok(());
        };
        let Group { rows, examples } = self.doubts.entry(doubt).or_default();
        *rows += 1;
        let rank = examples.partition_point(|example| example.score >= score);
        if rank < EXAMPLES_PER_DOUBT {
            let outcome = answer
                .place()
                .map(|place| &place.label)
                .or(parsed.error.as_ref().map(|error| &error.message));
            let query = parsed.address.as_ref().map(|address| address.query.clone()).unwrap_or_default();
            let text = row.text().chars().take(300).collect();
            examples.insert(
                rank,
                Example {
                    number: row.line(),
                    text,
                    query,
                    outcome: outcome.cloned().unwrap_or_default(),
                    score,
                },
            );
            examples.truncate(EXAMPLES_PER_DOUBT);
        }
        Ok(())
    }

    pub fn html(&self) -> askama::Result<String> {
        self.render()
    }

    fn percent(&self, rows: &usize) -> String {
        format!("{:.1}%", 100.0 * *rows as f64 / self.rows.max(1) as f64)
    }

    /// Rounded down, so that none seems to reach a cutoff that it misses.
    fn two_decimals(&self, score: &f64) -> String {
        format!("{:.2}", (score * 100.0 + 1e-9).floor() / 100.0)
    }

    fn histograms(&self) -> Vec<(&str, &Histogram)> {
        [("Parsed first", &self.scores)]
            .into_iter()
            .chain(self.raw_scores.iter().map(|raw| ("Raw text", raw)))
            .collect()
    }

    /// Of a bar, in the chart's units. Both charts have one scale.
    fn height(&self, rows: &usize) -> f64 {
        let tallest = self.histograms().iter().flat_map(|(_, histogram)| histogram.bins).fold(1, usize::max);
        (160.0 * *rows as f64 / tallest as f64).ceil()
    }
}

impl Histogram {
    fn add(&mut self, score: Option<f64>, cutoff: f64) {
        let Some(score) = score else { return };
        self.bins[((score * BINS as f64) as usize).min(BINS - 1)] += 1;
        self.found += 1;
        self.from_cutoff += usize::from(score >= cutoff);
    }
}
