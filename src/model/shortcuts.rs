//! What the CPU may leave out when it runs a model that was trained for it.

use std::collections::HashMap;

/// They are read from the metadata of the weights' file. `transformers` does not write that back, so a model
/// that was fine-tuned there, without them, loses them.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Shortcuts {
    /// How sure the tag head must be, after any layer, for a sequence to skip the rest.
    pub exit_confidence: Option<f32>,
    /// Whether the operands of matrix products are rounded to 8 bits.
    pub is_int8: bool,
}

impl Shortcuts {
    // In 8 bits, each row is scaled so that its largest magnitude is this. `models/recipe/shortcuts.py` does the same.
    pub const LARGEST_INPUT: f32 = 127.0;
    pub const LARGEST_WEIGHT: f32 = 63.0;

    /// A shortcut that this release does not understand is not taken, which costs only time.
    pub(super) fn from_metadata(metadata: &HashMap<String, String>) -> Self {
        Self {
            exit_confidence: metadata.get("exit_confidence").and_then(|text| text.parse().ok()),
            is_int8: metadata.get("products").is_some_and(|products| products == "int8"),
        }
    }

    /// `confidences` has the probability of each token's best tag.
    pub fn may_exit(self, confidences: &[f32]) -> bool {
        self.exit_confidence.is_some_and(|least| confidences.iter().product::<f32>() > least)
    }
}
