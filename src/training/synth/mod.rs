//! Turns clean address files into labelled examples of what people type.
//!
//! `layout` composes an example from a `street_line`, a `town_line` and unlabelled `phrases`, with
//! the probabilities in `odds`. Case is left alone, since the model never sees it.

mod ban;
mod draft;
mod files;
mod focus;
mod given;
mod layout;
mod odds;
mod phrases;
mod sources;
mod spelling;
mod split;
mod street_line;
mod town_line;
mod way;
mod writer;

use std::path::{Path, PathBuf};

use rand::SeedableRng;
use rand::seq::{IndexedRandom, SliceRandom};

pub use self::files::SynthError;
pub use self::focus::focus;
use self::given::GivenRow;
use self::sources::{Entry, Sources};
pub use self::split::Split;
use self::writer::Writer;
use crate::training::labelled::LabelledRow;

/// A named algorithm, so that a seed gives the same examples on every machine.
type Dice = rand::rngs::Xoshiro256PlusPlus;

/// An endless iterator of examples.
pub struct Generator {
    sources: Sources,
    split: Split,
    given_rows: Vec<GivenRow>,
    given_rate: f64,
    dice: Dice,
}

impl Generator {
    /// Reads BAN-format `addresses`, and the longer word lists in the folder `lists` if there is one.
    pub fn new(
        addresses: &[PathBuf],
        lists: Option<&Path>,
        split: Split,
        seed: u64,
    ) -> Result<Self, SynthError> {
        let mut dice = Dice::seed_from_u64(seed);
        let sources = Sources::load(addresses, lists, split, &mut dice)?;
        Ok(Self { sources, split, given_rows: Vec::new(), given_rate: 0.0, dice })
    }

    /// Draws a share `rate`, from 0 to 1, of the examples from `rows`.
    pub fn mix_in(&mut self, rows: &[LabelledRow], rate: f64) -> Result<(), SynthError> {
        let located = rows.iter().zip(1..).map(|(row, number)| {
            GivenRow::new(row)
                .map(|given| (&row.text, given))
                .map_err(|fault| SynthError::Row { number, fault })
        });
        let own_side = self.split.rows(located.collect::<Result<_, _>>()?, |(text, _)| (*text).clone());
        self.given_rows = own_side.into_iter().map(|(_, given)| given).collect();
        self.given_rate = rate;
        Ok(())
    }

    /// Examples that still stand for a real address, with the id of its row: one for each street, in a random order.
    pub fn faithful(mut self) -> impl Iterator<Item = (Box<str>, LabelledRow)> {
        self.sources.entries.retain(Entry::has_real_number);
        self.sources.entries.shuffle(&mut self.dice);
        (0..self.sources.entries.len()).map(move |index| {
            let (entry, mut writer) =
                (&self.sources.entries[index], Writer::new(&self.sources, &mut self.dice));
            writer.is_faithful = true;
            (entry.id.clone(), layout::example_of(&mut writer, entry).into_row())
        })
    }
}

impl Iterator for Generator {
    type Item = LabelledRow;

    fn next(&mut self) -> Option<LabelledRow> {
        let writer = &mut Writer::new(&self.sources, &mut self.dice);
        let draft = match self.given_rows.choose(writer.dice) {
            Some(row) if writer.chance(self.given_rate) => row.example(writer),
            _ => layout::example(writer),
        };
        Some(draft.into_row())
    }
}
