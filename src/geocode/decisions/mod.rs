//! A person's decisions about some addresses.
//!
//! The report's page writes the file, `file` reads it, and each `decision` overrules the geocoder. `docs/review.md`
//! has the format.

mod decision;
mod error;
mod file;

use std::path::Path;

use serde::Serialize;

pub use self::decision::{ChosenPlace, Decision};
pub use self::error::DecisionsError;
use self::file::DecisionFile;
use crate::tagging::plain_words;

/// The decisions of one file. Each holds for every row with its address, whatever the case, accents and punctuation.
///
/// ```no_run
/// # let parser = facteur::Parser::new(&facteur::Model::small()?)?;
/// # let geocoder = facteur::geocode::Geocoder::open("france.index")?;
/// let decisions = facteur::geocode::Decisions::open("decisions.csv")?;
/// let text = "10 boulevard des Pins Marseille";
/// let (_, found) = geocoder.geocode(&parser, text)?;
/// let location = geocoder.decide(&decisions, text, found)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Default, Serialize)]
pub struct Decisions(DecisionFile);

impl Decisions {
    /// Reads a file that the report's page saved, or that a person wrote in the same format.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, DecisionsError> {
        file::read(path.as_ref()).map(Self)
    }

    /// How many addresses have a decision.
    pub fn count(&self) -> usize {
        self.0.entries.len()
    }

    pub(crate) fn about(&self, address: &str) -> Option<&Decision> {
        let DecisionFile { entries, by_address, .. } = &self.0;
        if entries.is_empty() {
            return None;
        }
        by_address.get(&plain_words(address)).map(|&index| &entries[index])
    }
}
