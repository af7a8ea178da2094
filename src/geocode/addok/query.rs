//! One call's parameters.

use serde::{Deserialize, Serialize};

/// What the national service accepts.
const CHARACTERS: std::ops::RangeInclusive<usize> = 3..=200;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct AddokQuery {
    pub text: String,
    /// Names and values. A service that has no such filter ignores it.
    pub filters: Vec<(String, String)>,
}

impl AddokQuery {
    /// `None` if the service would refuse it.
    pub fn new(text: &str) -> Option<Self> {
        CHARACTERS
            .contains(&text.chars().count())
            .then(|| Self { text: text.to_owned(), filters: Vec::new() })
    }

    /// As much of a raw text as the service would take.
    pub fn raw(text: &str) -> Option<Self> {
        let text = text.trim_start_matches(|c: char| !c.is_alphanumeric()).replace('\n', " ");
        Self::new(text.chars().take(*CHARACTERS.end()).collect::<String>().trim_end())
    }

    pub fn with_filter(mut self, name: &str, value: &str) -> Self {
        self.filters.push((name.to_owned(), value.to_owned()));
        self
    }
}
