//! Making labelled examples, and scoring a model against labelled rows.

pub mod gazetteer;
pub mod labelled;
pub mod score;
pub mod synth;

/// What the tests and benchmarks need.
pub mod internal {
    pub use super::labelled::LabelledRow;
    pub use super::score::Score;
    pub use super::synth::{Generator, Split, focus};
    pub use crate::files::records;
}
