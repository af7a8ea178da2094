//! The names of our own results, and how to recognise them when our output is read again.

use std::cmp::Reverse;

use crate::country::label;
use crate::files::answer::Answer;
use crate::files::results::PARSE_COLUMNS;
use crate::parser::Parse;

/// What one of our columns gets when the input already has its name.
pub const PREFIX: &str = "facteur_";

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

/// The names that a command's answer adds to those of the parse.
#[derive(Clone, Copy)]
pub struct OwnNames {
    keys: &'static [&'static str],
    columns: fn() -> Vec<&'static str>,
}

impl OwnNames {
    pub fn of<A: Answer>() -> Self {
        Self { keys: A::KEYS, columns: || A::COLUMNS.iter().map(|column| column.name).collect() }
    }

    pub fn has_key(self, key: &str) -> bool {
        ["text", "error"].contains(&key) || Parse::JSON_KEYS.contains(&key) || self.keys.contains(&key)
    }

    /// The columns that an earlier run added and this one writes again.
    ///
    /// A name alone proves nothing, since users have their own `code_postal`. Ours come as a block, and where
    /// both have a name, ours is the one with the prefix.
    pub fn stale_columns(self, names: &[String]) -> Vec<usize> {
        let find = |own: &str| {
            let matching = (0..names.len()).filter(|&at| names[at].trim_start_matches(PREFIX) == own);
            matching.min_by_key(|&at| Reverse(names[at].len()))
        };
        let mut stale = Vec::new();

        let block: Option<Vec<_>> = FIRST_LABELS.iter().chain(&["query"]).map(|name| find(name)).collect();
        // The user may have put a few columns among ours.
        if let Some(block) = block.filter(|block| block.is_sorted() && block[7] - block[0] < 12) {
            // Release 0.1 wrote fewer, so a `pays` or a `country` further on is the user's.
            let other_labels =
                label::SECONDARY.iter().filter_map(|name| find(name)).filter(|&at| at < block[8]);
            let has_country = find("citycode").is_some_and(|at| find("country") == Some(at + 1));
            let results = PARSE_COLUMNS
                .iter()
                .map(|(name, ..)| *name)
                .filter(|name| has_country || !["citycode", "country", "abroad"].contains(name));
            let normalized =
                FIRST_LABELS.iter().chain(&label::SECONDARY).map(|label| format!("normalized_{label}"));
            let rest = results.filter_map(find).chain(normalized.filter_map(|name| find(&name)));
            stale.extend(other_labels.chain(rest).filter(|&at| at > block[0]));
            stale.extend(&block[..8]);
        }

        let answers: Vec<_> = (self.columns)().iter().filter_map(|name| find(name)).collect();
        // Other geocoders write `geocode_lat` too, but not this.
        if (self.columns)().iter().any(|name| name.ends_with("_trusted") && find(name).is_some()) {
            stale.extend(answers);
        } else if !stale.is_empty() {
            stale.extend(answers.into_iter().filter(|&at| names[at].starts_with(PREFIX)));
        }
        stale
    }

    /// Whether a column may be what the user has left of an earlier run's block, too little to be recognised.
    pub fn may_be_left_over(names: &[String], index: usize, stale: &[usize]) -> bool {
        let has = |own: &str| names.iter().any(|name| name == own);
        let has_run = (has("query") && has("confidence")) || has("geocode_trusted");
        let has_block = stale.iter().any(|&at| names[at].trim_start_matches(PREFIX) == label::NOM_VOIE);
        has_run && !has_block && FIRST_LABELS.contains(&names[index].as_str())
    }

    /// Like `stale_columns`, for the keys of a JSON object, whose `error` may be ours.
    pub fn stale_keys(self, keys: &[String], has_own_error: bool) -> Vec<usize> {
        let Some(text) = keys.iter().position(|key| key == "text") else { return Vec::new() };
        let has = |own: &&str| keys.iter().any(|key| key == own);
        if !(has_own_error || ["spans", "fields", "normalized", "confidence"].iter().all(has)) {
            return Vec::new();
        }
        (0..keys.len()).filter(|&at| at != text && self.has_key(&keys[at])).collect()
    }
}
