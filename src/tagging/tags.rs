//! The BIO tags that a model's outputs stand for.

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
        let mut grammar = Self { outside, successors: vec![openers; tags], begins: vec![None; tags] };
        for (index, label) in own() {
            grammar.begins[label.begin] = Some(index);
            grammar.successors[label.begin].insert(0, label.inside);
            grammar.successors[label.inside].insert(0, label.inside);
        }
        grammar
    }
}
