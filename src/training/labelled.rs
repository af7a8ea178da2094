//! The row format that `facteur synth` writes and `facteur eval` reads.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;

use serde::de::IgnoredAny;
use serde::{Deserialize, Deserializer, Serialize};

use super::files::{DataError, lines};

/// The `country` of a row from a country that facteur has no rules for.
pub const OTHER_COUNTRY: &str = "other";

/// A text with its right parse.
#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
pub struct LabelledRow {
    pub text: String,
    /// From label to its value, as written in `text`.
    pub fields: BTreeMap<String, String>,
    /// From label to where its value starts and ends, in code points. Only training reads it.
    #[serde(default, deserialize_with = "spans_by_label")]
    pub spans: BTreeMap<String, [usize; 2]>,
    /// The spans of labels that may repeat, as label, start and end. `None` if the row does not mark them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub extras: Option<Vec<(String, usize, usize)>>,
    /// An ISO 3166 code, [`OTHER_COUNTRY`], or empty.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub country: String,
}

impl LabelledRow {
    /// All the rows of a JSON Lines file, plain or gzipped. A file with none is refused.
    pub fn read_all(path: &Path) -> Result<Vec<Self>, DataError> {
        let rows = lines(path)?.into_iter().map(|(line, json)| {
            serde_json::from_str(&json).map_err(|source| DataError::Json { path: path.into(), line, source })
        });
        let rows: Vec<Self> = rows.collect::<Result<_, _>>()?;
        if rows.is_empty() { Err(DataError::NoRows(path.into())) } else { Ok(rows) }
    }

    pub(super) fn extra_spans(&self) -> impl Iterator<Item = (&str, Range<usize>)> {
        self.extras.iter().flatten().map(|(label, start, end)| (label.as_str(), *start..*end))
    }

    pub(super) fn all_spans(&self) -> impl Iterator<Item = (&str, Range<usize>)> {
        let spans = self.spans.iter().map(|(label, &[start, end])| (label.as_str(), start..end));
        spans.chain(self.extra_spans())
    }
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
