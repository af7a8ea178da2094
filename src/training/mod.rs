//! Making labelled examples, and scoring and calibrating a model on labelled rows.

pub mod calibrate;
pub mod encode;
mod files;
pub mod gazetteer;
pub mod labelled;
pub mod score;
pub mod synth;

/// What the tests and benchmarks need.
pub mod internal {
    pub use super::labelled::LabelledRow;
    pub use super::score::Score;
    pub use super::synth::{DataFiles, Generator, Split, focus};
}
