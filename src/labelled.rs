//! The row format that `facteur synth` writes and `facteur eval` reads.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// A text with its right parse.
#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
pub struct LabelledRow {
    pub text: String,
    /// From label to its value, as written in `text`.
    pub fields: BTreeMap<String, String>,
    /// From label to where its value starts and ends, in code points. Only training reads it.
    #[serde(skip_deserializing)]
    pub spans: BTreeMap<String, [usize; 2]>,
}
