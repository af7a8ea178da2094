//! Tag scores to the likeliest valid BIO tagging, and its spans.

use std::ops::Range;

use serde::Serialize;

use super::fold::Extent;
use super::tags::{Label, TagSet};
use super::tokenizer::Tokenized;

/// A word, number or punctuation mark, with its tag.
#[derive(Debug, Clone, PartialEq)]
pub struct Token {
    /// `B-label`, `I-label` or `O`.
    pub tag: String,
    /// In code points of the text.
    pub start: usize,
    pub end: usize,
}

/// A labelled part of the text.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Span {
    pub label: String,
    pub text: String,
    /// In code points of the text.
    pub start: usize,
    pub end: usize,
    /// In bytes of the text.
    pub byte_start: usize,
    pub byte_end: usize,
    /// The model's probability for this label on exactly these words.
    pub confidence: f32,
}

pub struct Tagged {
    pub tokens: Vec<Token>,
    pub spans: Vec<Span>,
    /// The model's probability for the whole tagging.
    pub confidence: f32,
}

/// `logits` is `[token][tag]`. A word is tagged by its first token, so no span ends inside one.
pub fn decode(input: &Tokenized, logits: &[f32], tags: &TagSet) -> Tagged {
    let count = tags.count();
    let scores: Vec<&[f32]> =
        input.first_tokens.iter().map(|token| &logits[token * count..][..count]).collect();
    let path = best_path(&scores, tags);
    let log_totals: Vec<f32> = scores.iter().map(|scores| log_sum_exp(scores)).collect();
    let probability = |word: usize, tag: usize| (scores[word][tag] - log_totals[word]).exp();
    let path_probability =
        |words: Range<usize>| words.map(|word| probability(word, path[word])).product::<f32>();

    let mut shown = vec![tags.outside; path.len()];
    let mut spans = Vec::new();
    for (label, run) in runs(&path, tags) {
        // A dash or bracket at either end belongs between the parts, whatever the model thinks.
        let mut solid = run.clone().filter(|&word| !input.words[word].is_punctuation);
        let Some(first) = solid.next() else { continue };
        let last = solid.next_back().unwrap_or(first);
        shown[first..=last].fill(label.inside);
        shown[first] = label.begin;

        let runs_on = if run.end < path.len() { probability(run.end, label.inside) } else { 0.0 };
        let Extent { start, end, byte_start, byte_end } =
            input.words[first].extent.through(input.words[last].extent);
        let (label, text) = (label.name.clone(), input.text[byte_start..byte_end].to_owned());
        spans.push(Span {
            label,
            text,
            start,
            end,
            byte_start,
            byte_end,
            confidence: path_probability(run) * (1.0 - runs_on),
        });
    }

    let tokens = input.words.iter().zip(shown);
    let tokens = tokens.map(|(word, tag)| Token {
        tag: tags.names[tag].clone(),
        start: word.extent.start,
        end: word.extent.end,
    });
    Tagged { tokens: tokens.collect(), spans, confidence: path_probability(0..path.len()) }
}

/// Viterbi's algorithm, with one rule: `I-label` follows only `B-label` or itself.
fn best_path(scores: &[&[f32]], tags: &TagSet) -> Vec<usize> {
    let count = tags.count();
    // `[word][tag]`: the best total of a path that ends there, after a row for the start.
    let mut totals = vec![f32::NEG_INFINITY; (scores.len() + 1) * count];
    totals[tags.outside] = 0.0;
    let better = |totals: &[f32], a: usize, b: usize| if totals[b] > totals[a] { b } else { a };
    let best = |totals: &[f32]| (0..count).fold(tags.outside, |a, b| better(totals, a, b));
    for (word, scores) in scores.iter().enumerate() {
        let (before, here) = totals[word * count..].split_at_mut(count);
        let best_before = before[best(before)];
        for (total, score) in here.iter_mut().zip(*scores) {
            *total = best_before + score;
        }
        for label in &tags.labels {
            here[label.inside] = before[better(before, label.begin, label.inside)] + scores[label.inside];
        }
    }

    let mut path = vec![tags.outside; scores.len()];
    let mut next_tag = tags.outside;
    for (tag, totals) in path.iter_mut().zip(totals.chunks(count).skip(1)).rev() {
        let continued = tags.labels.iter().find(|label| label.inside == next_tag);
        *tag = continued.map_or_else(|| best(totals), |label| better(totals, label.begin, label.inside));
        next_tag = *tag;
    }
    path
}

/// The label and the words of each `B` tag with the `I` tags after it.
fn runs<'a>(path: &'a [usize], tags: &'a TagSet) -> impl Iterator<Item = (&'a Label, Range<usize>)> {
    path.iter().enumerate().filter_map(|(first, &tag)| {
        let label = tags.labels.iter().find(|label| label.begin == tag)?;
        let inside = path[first + 1..].iter().take_while(|&&tag| tag == label.inside).count();
        Some((label, first..first + 1 + inside))
    })
}

fn log_sum_exp(scores: &[f32]) -> f32 {
    let highest = scores.iter().copied().fold(f32::MIN, f32::max);
    highest + scores.iter().map(|score| (score - highest).exp()).sum::<f32>().ln()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Model;
    use crate::tagging::Tokenizer;

    /// Decodes `text` given each word's probabilities of `O`, `B-x` and `I-x`.
    fn decoded(text: &str, probabilities: &[[f32; 3]]) -> Tagged {
        let model = Model::small().unwrap();
        let input = Tokenizer::new(&model.tokenizer_json, &model.config).unwrap().tokenize(text).unwrap();
        assert_eq!(input.words.len(), probabilities.len());
        let mut logits = vec![[0.0; 3]; input.ids().len()];
        for (&token, word) in input.first_tokens.iter().zip(probabilities) {
            logits[token] = word.map(f32::ln);
        }
        decode(
            &input,
            logits.as_flattened(),
            &TagSet::new(["O", "B-x", "I-x"].map(String::from).into()).unwrap(),
        )
    }

    fn tags(tagged: &Tagged) -> Vec<&str> {
        tagged.tokens.iter().map(|token| token.tag.as_str()).collect()
    }

    #[test]
    fn the_best_valid_tagging_wins_over_each_words_best_tag() {
        let tagged = decoded("rue xqzwk haute", &[[0.5, 0.4, 0.1], [0.05, 0.05, 0.9], [0.7, 0.1, 0.2]]);
        assert_eq!(tags(&tagged), ["B-x", "I-x", "O"]);
        assert_eq!(tagged.spans[0].text, "rue xqzwk");
        assert!((tagged.spans[0].confidence - 0.4 * 0.9 * 0.8).abs() < 1e-5);
        assert!((tagged.confidence - 0.4 * 0.9 * 0.7).abs() < 1e-5);
    }

    #[test]
    fn a_text_cannot_open_inside_a_span() {
        assert_eq!(tags(&decoded("rue", &[[0.1, 0.2, 0.7]])), ["B-x"]);
    }

    #[test]
    fn spans_neither_start_nor_end_with_punctuation() {
        let (begin, inside) = ([0.1, 0.8, 0.1], [0.1, 0.1, 0.8]);
        let tagged = decoded("(st-lo) -", &[begin, inside, inside, inside, inside, begin]);
        assert_eq!(tags(&tagged), ["O", "B-x", "I-x", "I-x", "O", "O"]);
        assert_eq!(tagged.spans.iter().map(|span| &span.text).collect::<Vec<_>>(), ["st-lo"]);
    }
}
