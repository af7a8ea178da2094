//! The row format that `facteur synth` writes and `facteur eval` reads.

use std::collections::BTreeMap;

use serde::de::IgnoredAny;
use serde::{Deserialize, Deserializer, Serialize};

/// A text with its right parse.
#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
pub struct LabelledRow {
    pub text: String,
    /// From label to its value, as written in `text`.
    pub fields: BTreeMap<String, String>,
    /// From label to where its value starts and ends, in code points. Only training reads it.
    #[serde(default, deserialize_with = "spans_by_label")]
    pub spans: BTreeMap<String, [usize; 2]>,
}

/// `facteur parse` writes a list under the same key. It goes stale once the fields are corrected.
fn spans_by_label<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<BTreeMap<String, [usize; 2]>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "\"spans\" must map each label to [start, end]")]
    enum Spans {
        ByLabel(BTreeMap<String, [usize; 2]>),
        Listed(#[expect(dead_code, reason = "only its being a list matters")] Vec<IgnoredAny>),
    }
    Ok(match Spans::deserialize(deserializer)? {
        Spans::ByLabel(spans) => spans,
        Spans::Listed(_) => BTreeMap::new(),
    })
}
