//! Spans to the tags that a model should learn: the inverse of `decode`.

use std::collections::BTreeMap;

use super::tags::TagSet;
use super::tokenizer::Tokenized;

/// A span has a label that the model lacks.
#[derive(Debug, thiserror::Error)]
#[error("the model has no label \"{0}\"")]
pub struct UnknownLabel(String);

/// A tag for each token, or `None` for the later tokens of a word, which decoding never reads.
pub fn encode(
    input: &Tokenized,
    spans: &BTreeMap<String, [usize; 2]>,
    tags: &TagSet,
) -> Result<Vec<Option<usize>>, UnknownLabel> {
    let mut targets = vec![None; input.ids().len()];
    for &token in input.first_tokens.iter().chain(&[0, input.ids().len() - 1]) {
        targets[token] = Some(tags.outside);
    }
    for (name, &[start, end]) in spans {
        let label = tags.labels.iter().find(|label| label.name == *name);
        let label = label.ok_or_else(|| UnknownLabel(name.clone()))?;
        let words = input.words.iter().zip(&input.first_tokens);
        for (index, (_, &token)) in
            words.filter(|(word, _)| (start..end).contains(&word.extent.start)).enumerate()
        {
            targets[token] = Some(if index == 0 { label.begin } else { label.inside });
        }
    }
    Ok(targets)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Model;
    use crate::tagging::Tokenizer;

    #[test]
    fn the_markers_and_each_word_get_one_tag_however_the_vocabulary_cuts_it() {
        let model = Model::small().unwrap();
        let tokenizer = Tokenizer::new(&model.tokenizer_json, &model.config).unwrap();
        let input = tokenizer.tokenize("chez 東京 12B\nXqzwk-Igé").unwrap();
        let tags = TagSet::new(["O", "B-n", "I-n", "B-v", "I-v"].map(String::from).into()).unwrap();
        let spans = [("n".to_owned(), [8, 10]), ("v".to_owned(), [12, 21])].into();
        let targets = encode(&input, &spans, &tags).unwrap();
        assert!(targets.contains(&None));
        let names: Vec<_> = targets.iter().flatten().map(|&tag| &tags.names[tag]).collect();
        assert_eq!(names, ["O", "O", "O", "B-n", "O", "O", "B-v", "I-v", "I-v", "O"]);
        assert!(encode(&input, &[("x".to_owned(), [0, 4])].into(), &tags).is_err());
    }
}
