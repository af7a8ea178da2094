//! Times suggestions and reverse look-ups in process, for `lookups.py`.
//!
//! `time-lookups INDEX` reads a query on each line, as JSON. For each it prints the ids found, the steps taken, and the
//! seconds that the look-up and its labels took.

use std::hint::black_box;
use std::io::{self, BufWriter, Write};
use std::time::Instant;

use anyhow::Context;
use facteur::geocode::{Coordinates, Feature, Filters, Geocoder, Kind, ReverseOptions, SuggestOptions};
use serde::Deserialize;
use serde_json::json;

/// With no text, it is a reverse look-up.
#[derive(Deserialize)]
struct Query {
    text: Option<String>,
    /// Latitude and longitude.
    point: Option<(f64, f64)>,
    limit: usize,
    #[serde(default)]
    kinds: Vec<Kind>,
    #[serde(default)]
    departments: Vec<String>,
}

fn main() -> anyhow::Result<()> {
    let geocoder =
        Geocoder::load(std::env::args().nth(1).context("usage: time-lookups INDEX < queries.jsonl")?)?;
    let queries = serde_json::Deserializer::from_reader(io::stdin().lock()).into_iter::<Query>();
    let mut timed = Vec::new();
    for Query { text, point, limit, kinds, departments } in queries.collect::<Result<Vec<_>, _>>()? {
        let near = point.and_then(|(lat, lon)| Coordinates::new(lat, lon));
        let filters = Filters { kinds, departments, ..Filters::default() };
        let start = Instant::now();
        let found = match text {
            Some(text) => {
                geocoder.suggest(&text, &SuggestOptions { limit, near, filters, ..Default::default() })?
            }
            None => geocoder.reverse(
                near.context("no point")?,
                &ReverseOptions { limit, filters, ..Default::default() },
            )?,
        };
        found.features.iter().for_each(|feature| drop(black_box(feature.label())));
        let seconds = start.elapsed().as_secs_f64();
        timed.push((found.features.iter().map(Feature::id).collect::<Vec<_>>(), found.steps, seconds));
    }
    let mut output = BufWriter::new(io::stdout().lock());
    for (ids, steps, seconds) in timed {
        writeln!(output, "{}", json!({ "ids": ids, "steps": steps, "seconds": seconds }))?;
    }
    Ok(output.flush()?)
}
