//! Tag scores to spans: weighs the likely readings of a text, and keeps the best.

use serde::Serialize;

use super::fold::Extent;
use super::search::likely_taggings;
use super::stretch::{Stretch, stretches};
use super::tags::TagSet;
use super::tokenizer::Tokenized;

// In nats. The model tags each word on its own, so it cannot see that a whole reading is absurd.
const CUT_NAME_PENALTY: f32 = 2.0;
const REPEATED_LABEL_PENALTY: f32 = 3.0;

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
    /// The share, by weight, of the likely readings that give exactly these words this label.
    pub confidence: f32,
}

/// Whether an address is to list its tokens.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Tokens {
    Keep,
    Omit,
}

pub struct Tagged {
    pub tokens: Vec<Token>,
    pub spans: Vec<Span>,
    /// The probability of exactly these spans.
    pub confidence: f32,
}

struct Reading {
    stretches: Vec<Stretch>,
    weight: f32,
}

/// `logits` is `[token][tag]`. A word is tagged by its first token, so no span ends inside one.
/// `plausibility` gives, in nats, what is known of a label's value besides the model.
pub fn decode(
    input: &Tokenized,
    logits: &[f32],
    tags: &TagSet,
    wanted: Tokens,
    plausibility: impl Fn(&str, &str) -> f32,
) -> Tagged {
    let (mut readings, covered) = readings(input, logits, tags);
    if readings.len() > 1 {
        reweigh(&mut readings, input, |stretch| {
            plausibility(&tags.labels[stretch.label].name, input.slice(extent(input, stretch)))
        });
    }
    let total: f32 = readings.iter().map(|reading| reading.weight).sum();
    let best =
        readings.iter().fold(&readings[0], |best, next| if next.weight > best.weight { next } else { best });

    let spans = best.stretches.iter().map(|stretch| {
        let agreeing = readings.iter().filter(|reading| reading.stretches.contains(stretch));
        let extent @ Extent { start, end, byte_start, byte_end } = extent(input, stretch);
        let (label, text) = (tags.labels[stretch.label].name.clone(), input.slice(extent).to_owned());
        let confidence = (agreeing.map(|reading| reading.weight).sum::<f32>() / total).min(1.0);
        Span { label, text, start, end, byte_start, byte_end, confidence }
    });
    Tagged {
        tokens: if wanted == Tokens::Keep { tokens(input, &best.stretches, tags) } else { Vec::new() },
        spans: spans.collect(),
        confidence: covered.min(1.0) * best.weight / total,
    }
}

/// The likely sets of spans, never none, and the probability that the model gave to them all.
fn readings(input: &Tokenized, logits: &[f32], tags: &TagSet) -> (Vec<Reading>, f32) {
    let words = input.first_tokens.iter().map(|token| &logits[token * tags.count()..][..tags.count()]);
    let taggings = likely_taggings(words, tags);
    let mut readings = Vec::<Reading>::new();
    for tagging in &taggings {
        let stretches = stretches(input, &tagging.tags, tags);
        let weight = (tagging.log_probability - taggings[0].log_probability).exp();
        match readings.iter_mut().find(|reading| reading.stretches == stretches) {
            Some(same) => same.weight += weight,
            None => readings.push(Reading { stretches, weight }),
        }
    }
    (readings, taggings.iter().map(|tagging| tagging.log_probability.exp()).sum())
}

fn reweigh(readings: &mut [Reading], input: &Tokenized, plausibility: impl Fn(&Stretch) -> f32) {
    // Readings differ in a stretch or two, so most are judged once for all.
    let mut judged: Vec<(Stretch, f32)> = Vec::new();
    let mut plausibility = |stretch: &Stretch| {
        let known = judged.iter().find(|(known, _)| known == stretch).map(|&(_, nats)| nats);
        known.unwrap_or_else(|| judged.push_mut((stretch.clone(), plausibility(stretch))).1)
    };
    let log_weight = |Reading { stretches, weight }: &Reading| {
        let adjustments = stretches.iter().enumerate().map(|(index, stretch)| {
            let is_repeated = stretches[..index].iter().any(|earlier| earlier.label == stretch.label);
            let own = if is_repeated { -REPEATED_LABEL_PENALTY } else { plausibility(stretch) };
            own - CUT_NAME_PENALTY * stretch.cut_names(input) as f32
        });
        weight.ln() + adjustments.sum::<f32>()
    };
    let log_weights: Vec<_> = readings.iter().map(log_weight).collect();
    let highest = log_weights.iter().copied().fold(f32::MIN, f32::max);
    for (reading, log_weight) in readings.iter_mut().zip(log_weights) {
        reading.weight = (log_weight - highest).exp();
    }
}

fn extent(input: &Tokenized, Stretch { words, .. }: &Stretch) -> Extent {
    input.words[words.start].extent.through(input.words[words.end - 1].extent)
}

fn tokens(input: &Tokenized, stretches: &[Stretch], tags: &TagSet) -> Vec<Token> {
    let mut tagging = vec![tags.outside; input.words.len()];
    for Stretch { label, words } in stretches {
        tagging[words.clone()].fill(tags.labels[*label].inside);
        tagging[words.start] = tags.labels[*label].begin;
    }
    let tokens = input.words.iter().zip(tagging).map(|(word, tag)| Token {
        tag: tags.names[tag].clone(),
        start: word.extent.start,
        end: word.extent.end,
    });
    tokens.collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Model;
    use crate::tagging::Tokenizer;

    // A word's probabilities of `O`, `B-x` and `I-x`.
    const O: [f32; 3] = [1.0, 0.0, 0.0];
    const B: [f32; 3] = [0.0, 1.0, 0.0];
    const I: [f32; 3] = [0.0, 0.0, 1.0];
    const RATHER_OUTSIDE: [f32; 3] = [0.6, 0.0, 0.4];

    fn decoded(text: &str, probabilities: &[[f32; 3]]) -> Tagged {
        let model = Model::small().unwrap();
        let input = Tokenizer::new(&model.tokenizer_json, &model.config).unwrap().tokenize(text).unwrap();
        assert_eq!(input.words.len(), probabilities.len());
        let mut logits = vec![[0.0; 3]; input.ids().len()];
        for (&token, word) in input.first_tokens.iter().zip(probabilities) {
            logits[token] = word.map(f32::ln);
        }
        let tags = TagSet::new(["O", "B-x", "I-x"].map(String::from).into()).unwrap();
        decode(&input, logits.as_flattened(), &tags, Tokens::Keep, |_, text| f32::from(text == "Le Mans"))
    }

    fn spans(text: &str, probabilities: &[[f32; 3]]) -> Vec<String> {
        decoded(text, probabilities).spans.into_iter().map(|span| span.text).collect()
    }

    #[test]
    fn the_best_valid_tagging_wins_over_each_words_best_tag() {
        let tagged = decoded("rue xqzwk haute", &[[0.6, 0.4, 0.0], [0.1, 0.0, 0.9], [0.75, 0.0, 0.25]]);
        assert_eq!(tagged.tokens.iter().map(|token| &token.tag).collect::<Vec<_>>(), ["B-x", "I-x", "O"]);
        assert!((tagged.confidence - 0.4 * 0.9 * 0.75).abs() < 1e-5);
    }

    #[test]
    fn a_span_is_as_likely_as_all_the_readings_that_hold_it() {
        let tagged = decoded("haute , basse", &[B, [0.5, 0.0, 0.5], [0.5, 0.5, 0.0]]);
        assert!((tagged.spans[0].confidence - 1.0).abs() < 1e-5);
        assert!(tagged.confidence < 0.96);
    }

    #[test]
    fn a_text_cannot_open_inside_a_span() {
        assert_eq!(spans("rue", &[[0.1, 0.2, 0.7]]), ["rue"]);
    }

    #[test]
    fn scores_that_are_not_numbers_give_no_confidence() {
        assert_eq!(decoded("rue haute", &[[f32::NAN; 3]; 2]).confidence, 0.0);
    }

    #[test]
    fn a_plausible_value_tips_a_close_choice() {
        assert_eq!(spans("Le Mans", &[B, RATHER_OUTSIDE]), ["Le Mans"]);
        assert_eq!(spans("Le Mens", &[B, RATHER_OUTSIDE]), ["Le"]);
    }

    #[test]
    fn a_hyphenated_name_is_not_cut_on_a_doubt() {
        assert_eq!(spans("St-Lô", &[B, I, RATHER_OUTSIDE]), ["St-Lô"]);
        assert_eq!(spans("St - Lô", &[B, I, RATHER_OUTSIDE]), ["St"]);
        assert_eq!(spans("Lyon-5", &[B, I, RATHER_OUTSIDE]), ["Lyon"]);
    }

    #[test]
    fn a_label_is_not_repeated_on_a_doubt() {
        assert_eq!(spans("Caen ou Brest", &[B, O, [0.2, 0.8, 0.0]]), ["Caen"]);
        assert_eq!(spans("Caen ou Brest", &[B, O, B]), ["Caen", "Brest"]);
    }

    #[test]
    fn spans_keep_no_stray_punctuation_or_bracket() {
        assert_eq!(spans("(St-Lô) -", &[B, I, I, I, I, B]), ["St-Lô"]);
        assert_eq!(spans("Lilas (rue)", &[B, I, I, O]), ["Lilas (rue)"]);
        assert_eq!(spans("Ferme « Rose »", &[B, I, I, O]), ["Ferme « Rose »"]);
        assert_eq!(spans("rue Haute (face mairie)", &[B, I, I, I, O, O]), ["rue Haute"]);
        assert_eq!(spans("(rue Haute) bas", &[O, B, I, I, I]), ["rue Haute"]);
    }
}
