//! Turns clean address files into labelled examples of what people type.
//!
//! `layout` composes an example from a `street_line`, a `town_line` and unlabelled `phrases`, with
//! the probabilities in `odds`. Case is left alone, since the model never sees it.

mod ban;
mod draft;
mod files;
mod layout;
mod odds;
mod phrases;
mod sources;
mod spelling;
mod street_line;
mod town_line;
mod way;
mod writer;

use std::path::{Path, PathBuf};

use rand::SeedableRng;

pub use self::files::SynthError;
use self::sources::Sources;
use self::writer::Writer;
use crate::labelled::LabelledRow;

/// A named algorithm, so that a seed gives the same examples on every machine.
type Dice = rand::rngs::Xoshiro256PlusPlus;

/// An endless iterator of examples.
pub struct Generator {
    sources: Sources,
    dice: Dice,
}

impl Generator {
    /// Reads BAN-format `addresses`, and the longer word lists in the folder `lists` if there is one.
    pub fn new(addresses: &[PathBuf], lists: Option<&Path>, seed: u64) -> Result<Self, SynthError> {
        let mut dice = Dice::seed_from_u64(seed);
        Ok(Self { sources: Sources::load(addresses, lists, &mut dice)?, dice })
    }
}

impl Iterator for Generator {
    type Item = LabelledRow;

    fn next(&mut self) -> Option<LabelledRow> {
        Some(layout::example(&mut Writer::new(&self.sources, &mut self.dice)).into_row())
    }
}
