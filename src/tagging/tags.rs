//! The BIO tags that a model's outputs stand for.

use std::ops::Range;

/// Tags are indexes into the model's outputs.
pub struct TagSet {
    pub outside: usize,
    pub labels: Vec<LabelTags>,
    /// The labels that make the fields, which are settled first.
    pub(super) primary: Grammar,
    /// Those that may take the words left over.
    pub(super) secondary: Grammar,
    /// `O`, and the tags of the secondary labels.
    pub(super) not_primary: Vec<usize>,
}

pub struct LabelTags {
    pub name: String,
    pub begin: usize,
    pub inside: usize,
    /// A secondary label may repeat, and never changes a primary one.
    pub is_secondary: bool,
}

/// The tags of some of the labels, and which may follow which.
pub(super) struct Grammar {
    /// The tag of a word with none of these labels.
    pub outside: usize,
    /// For each tag, those that may follow it.
    pub successors: Vec<Vec<usize>>,
    /// For each tag, the label that it begins.
    pub begins: Vec<Option<usize>>,
    /// `successors` as a table, `[tag][next tag]`.
    may_follow: Vec<bool>,
    /// From the first tag of these labels to the last.
    own_range: Range<usize>,
    /// For each tag in that range: one more than its index if it is of these labels, and else zero.
    own_tags: Vec<u32>,
}

/// Why a model's outputs are not a set of BIO tags.
#[derive(Debug, thiserror::Error)]
pub enum TagSetError {
    #[error("id2label has no tag {0}")]
    Missing(String),
    #[error("id2label must hold O, and B-label and I-label for each label, once each")]
    Surplus,
}

impl TagSet {
    pub fn new(names: &[&str], secondary_labels: &[String]) -> Result<Self, TagSetError> {
        let find = |tag: &str| {
            names.iter().position(|&name| name == tag).ok_or_else(|| TagSetError::Missing(tag.to_owned()))
        };
        let mut labels = Vec::new();
        for (begin, name) in names.iter().enumerate() {
            if let Some(label) = name.strip_prefix("B-").filter(|_| !names[..begin].contains(name)) {
                labels.push(LabelTags {
                    name: label.to_owned(),
                    begin,
                    inside: find(&format!("I-{label}"))?,
                    is_secondary: secondary_labels.iter().any(|secondary| secondary == label),
                });
            }
        }
        let outside = find("O")?;
        if names.len() != 1 + 2 * labels.len() {
            return Err(TagSetError::Surplus);
        }
        let secondary = labels.iter().filter(|label| label.is_secondary);
        Ok(Self {
            not_primary: secondary.flat_map(|label| [label.begin, label.inside]).chain([outside]).collect(),
            primary: Grammar::new(&labels, false, names.len()),
            secondary: Grammar::new(&labels, true, outside),
            outside,
            labels,
        })
    }

    /// The number of tags.
    pub fn count(&self) -> usize {
        1 + 2 * self.labels.len()
    }

    pub fn label(&self, name: &str) -> Option<&LabelTags> {
        self.labels.iter().find(|label| label.name == name)
    }
}

impl Grammar {
    /// Has room for one tag more than the model: "no primary label", which `Probabilities` adds up.
    fn new(labels: &[LabelTags], is_secondary: bool, outside: usize) -> Self {
        let own = || labels.iter().enumerate().filter(|(_, label)| label.is_secondary == is_secondary);
        let openers: Vec<_> = [outside].into_iter().chain(own().map(|(_, label)| label.begin)).collect();
        let tags = 2 + 2 * labels.len();
        let mut successors = vec![openers; tags];
        let mut begins = vec![None; tags];
        let mut own_tags = vec![0; tags];
        for (index, label) in own() {
            begins[label.begin] = Some(index);
            for tag in [label.begin, label.inside] {
                successors[tag].insert(0, label.inside);
                own_tags[tag] = tag as u32 + 1;
            }
        }
        let may_follow =
            successors.iter().flat_map(|next| (0..tags).map(|tag| next.contains(&tag))).collect();
        let is_own = |&tag: &u32| tag != 0;
        let own_range = own_tags.iter().position(is_own).unwrap_or(0)
            ..own_tags.iter().rposition(is_own).map_or(0, |last| last + 1);
        Self {
            outside,
            successors,
            begins,
            may_follow,
            own_tags: own_tags[own_range.clone()].to_vec(),
            own_range,
        }
    }

    #[inline]
    pub fn may_follow(&self, previous: usize, tag: usize) -> bool {
        self.may_follow[previous * self.begins.len() + tag]
    }

    /// Whether a tag of this grammar is an `I-label`.
    #[inline]
    pub fn is_inside(&self, tag: usize) -> bool {
        !self.may_follow(self.outside, tag)
    }

    /// The tag of one of these labels whose probability is above a half, or else `outside`.
    #[inline]
    pub fn tag_above_half(&self, probabilities: &[f32]) -> usize {
        // At most one term is not zero. Unlike a search, a sum is vectorised.
        let terms = probabilities[self.own_range.clone()]
            .iter()
            .zip(&self.own_tags)
            .map(|(&probability, &tag)| if probability > 0.5 { tag } else { 0 });
        let found = terms.sum::<u32>() as usize;
        if (1..=self.begins.len()).contains(&found) { found - 1 } else { self.outside }
    }
}
