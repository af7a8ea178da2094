//! The BIO tags that a model's outputs stand for.

/// Tags are indexes into the model's outputs.
pub struct TagSet {
    pub(super) names: Vec<String>,
    pub(super) outside: usize,
    pub(super) labels: Vec<Label>,
    /// For each tag, those that may follow it.
    pub(super) successors: Vec<Vec<usize>>,
}

pub(super) struct Label {
    pub name: String,
    pub begin: usize,
    pub inside: usize,
}

impl TagSet {
    pub fn new(names: Vec<String>) -> Result<Self, String> {
        let find =
            |tag: &str| names.iter().position(|name| name == tag).ok_or(format!("id2label has no tag {tag}"));
        let mut labels = Vec::new();
        for (begin, name) in names.iter().enumerate() {
            if let Some(label) = name.strip_prefix("B-").filter(|_| find(name) == Ok(begin)) {
                labels.push(Label { name: label.to_owned(), begin, inside: find(&format!("I-{label}"))? });
            }
        }
        let outside = find("O")?;
        if names.len() != 1 + 2 * labels.len() {
            return Err("id2label must hold O, and B-label and I-label for each label, once each".to_owned());
        }
        let successors = (0..names.len()).map(|tag| {
            let continued = labels.iter().find(|label| tag == label.begin || tag == label.inside);
            let begun = labels.iter().map(|label| label.begin);
            continued.map(|label| label.inside).into_iter().chain([outside]).chain(begun).collect()
        });
        Ok(Self { successors: successors.collect(), names, outside, labels })
    }

    /// The number of tags.
    pub fn count(&self) -> usize {
        self.names.len()
    }

    pub fn labels(&self) -> impl Iterator<Item = &str> {
        self.labels.iter().map(|label| label.name.as_str())
    }
}
