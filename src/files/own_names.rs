//! The names of our own results, and how to recognise them when our output is read again.

use std::cmp::Reverse;

use super::answer::Answer;
use super::results::{ENVELOPE_COLUMNS, ENVELOPE_KEYS, PARSE_COLUMNS};
use crate::country::label;
use crate::parser::Parse;

/// What one of our columns gets when the input already has its name.
pub const CLASH_PREFIX: &str = "facteur_";
/// GeoParquet's column, which comes last.
pub const GEOMETRY: &str = "geometry";

/// Every model has these, in this order.
const FIRST_LABELS: [&str; 8] = [
    label::NUMERO,
    label::REP,
    label::NOM_VOIE,
    label::CODE_POSTAL,
    label::NOM_COMMUNE,
    label::CEDEX,
    label::ARRONDISSEMENT,
    label::BP,
];
/// The user may have put a few columns among ours.
const MAX_BLOCK_WIDTH: usize = FIRST_LABELS.len() + 4;
/// How many of `PARSE_COLUMNS` release 0.1 wrote.
const FIRST_PARSE_COLUMNS: usize = 3;
/// How many earlier runs with prefixes of their own are looked for.
const MAX_RUNS: usize = 32;

/// The names that a run adds.
#[derive(Clone)]
pub struct OwnNames {
    /// The user's, before each of them.
    pub prefix: String,
    answer_keys: &'static [&'static str],
    answer_columns: Vec<&'static str>,
    has_parse: bool,
}

impl OwnNames {
    pub fn of<A: Answer>(prefix: &str) -> Self {
        let answer_columns = A::COLUMNS.iter().map(|column| column.name).collect();
        Self { prefix: prefix.into(), answer_keys: A::KEYS, answer_columns, has_parse: A::HAS_PARSE }
    }

    /// For a table that gains these columns alone.
    pub fn of_columns(answer_columns: Vec<&'static str>) -> Self {
        Self { prefix: String::new(), answer_keys: &[], answer_columns, has_parse: false }
    }

    pub fn has_key(&self, key: &str) -> bool {
        let Some(key) = key.strip_prefix(&self.prefix) else { return false };
        ["text", "error"].contains(&key)
            || (self.has_parse && Parse::JSON_KEYS.contains(&key))
            || self.answer_keys.contains(&key)
            || (self.has_parse && ENVELOPE_KEYS.contains(&key))
    }

    /// The columns that an earlier run added and this one writes again.
    pub fn stale_columns(&self, names: &[String]) -> Vec<usize> {
        let find = |own: &str| find(names, &self.prefix, own);
        let mut stale = if self.has_parse { parse_block(names, &self.prefix) } else { Vec::new() };
        // Users have their own `latitude` and `longitude`. Those of `/search/csv` come just before its score.
        let has_our_point = find("latitude").is_some_and(|at| find("result_score") == Some(at + 1));
        let is_ours = |name: &str| has_our_point || !matches!(name, "latitude" | "longitude");
        let answers = self.answer_columns.iter().filter(|name| is_ours(name)).filter_map(|name| find(name));
        // Other geocoders write `geocode_lat` too, but not these.
        let is_telling = |name: &str| {
            ["_trusted", "_base_date", "_differences"].iter().any(|end| name.ends_with(end))
                || name == "result_status"
        };
        if self.answer_columns.iter().any(|name| is_telling(name) && find(name).is_some()) {
            stale.extend(answers);
            let geometry = find(GEOMETRY).filter(|&at| stale.iter().any(|before| before + 1 == at));
            stale.extend(geometry);
        } else if !stale.is_empty() {
            stale.extend(answers.filter(|&at| names[at].starts_with(CLASH_PREFIX)));
        }
        stale
    }

    /// Like `stale_columns`, for the keys of a JSON object, whose `error` may be ours.
    pub fn stale_keys(&self, keys: &[String], has_own_error: bool) -> Vec<usize> {
        let has = |own: &str| keys.iter().any(|key| key.strip_prefix(&self.prefix) == Some(own));
        let results =
            if self.has_parse { &["spans", "fields", "normalized", "confidence"] } else { self.answer_keys };
        let has_results = results.iter().all(|key| has(key));
        let has_error = if self.prefix.is_empty() { has_own_error } else { has("error") };
        if !(has("text") && (has_results || has_error)) {
            return Vec::new();
        }
        // `text` may be all that is left of the input.
        (0..keys.len()).filter(|&at| keys[at] != "text" && self.has_key(&keys[at])).collect()
    }
}

/// The parse's columns of all earlier runs, whatever their prefixes.
pub fn earlier_results(names: &[String]) -> Vec<usize> {
    let prefixes =
        names.iter().filter_map(|name| name.trim_start_matches(CLASH_PREFIX).strip_suffix("query"));
    prefixes.take(MAX_RUNS).flat_map(|prefix| parse_block(names, prefix)).collect()
}

/// Whether a column may be what the user has left of an earlier run's block, too little to be recognised.
pub fn may_be_left_over(names: &[String], index: usize) -> bool {
    let has = |own: &str| names.iter().any(|name| name == own);
    let has_run = (has("query") && has("confidence")) || has("geocode_trusted");
    has_run && FIRST_LABELS.contains(&names[index].as_str()) && parse_block(names, "").is_empty()
}

/// A name alone proves nothing, since users have their own `code_postal`. Ours come as a block.
fn parse_block(names: &[String], prefix: &str) -> Vec<usize> {
    let find = |own: &str| find(names, prefix, own);
    let labels: Option<Vec<_>> = FIRST_LABELS.into_iter().map(find).collect();
    let Some((mut block, query)) = labels.zip(find("query")) else { return Vec::new() };
    let [first, last] = [block[0], block[FIRST_LABELS.len() - 1]];
    if !block.is_sorted() || query < last || last - first >= MAX_BLOCK_WIDTH {
        return Vec::new();
    }
    // Release 0.1 wrote fewer, so a `pays` or a `country` further on is the user's.
    let other_labels = label::SECONDARY.into_iter().filter_map(find).filter(|&at| at < query);
    let has_country = find("citycode").is_some_and(|at| find("country") == Some(at + 1));
    let written = if has_country { PARSE_COLUMNS.len() } else { FIRST_PARSE_COLUMNS };
    let results = PARSE_COLUMNS[..written].iter().filter_map(|(name, ..)| find(name));
    let normalized =
        FIRST_LABELS.iter().chain(&label::SECONDARY).filter_map(|label| find(&format!("normalized_{label}")));
    let envelope = ENVELOPE_COLUMNS.into_iter().filter_map(find).filter(|&at| at > query);
    block.extend(other_labels.chain(results).chain(normalized).chain(envelope).filter(|&at| at > first));
    block
}

/// Where the user's column and ours have the same name, ours is the one with `CLASH_PREFIX`.
fn find(names: &[String], prefix: &str, own: &str) -> Option<usize> {
    let is_own = |&at: &usize| {
        let start = names[at].strip_suffix(own).and_then(|start| start.strip_suffix(prefix));
        start.is_some_and(|start| start.trim_start_matches(CLASH_PREFIX).is_empty())
    };
    (0..names.len()).filter(is_own).min_by_key(|&at| Reverse(names[at].len()))
}
