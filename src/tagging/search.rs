//! Finds the likeliest valid BIO taggings of a text.

use std::hint::select_unpredictable;
use std::ops::Range;

use super::probabilities::Probabilities;
use super::tags::Grammar;

const BEAM_WIDTH: usize = 24;

#[derive(Clone, Copy)]
struct Step {
    tag: usize,
    /// The probability of the tagging so far, as a share of the best one's.
    weight: f32,
    previous: usize,
}

/// A beam search in which `I-label` follows only `B-label` or itself. Its buffers are reused for each text.
#[derive(Default)]
pub struct BeamSearch {
    /// Empty if no search was needed, and `tags` is the only tagging.
    steps: Vec<Step>,
    /// The last step of each tagging.
    beam: Range<usize>,
    tags: Vec<usize>,
}

impl BeamSearch {
    /// Finds the taggings of `words` whose probability is `cutoff` times the best one's or more: for most
    /// addresses, only that one. Returns its probability.
    pub fn run(
        &mut self,
        probabilities: &Probabilities,
        words: Range<usize>,
        grammar: &Grammar,
        cutoff: f32,
    ) -> f32 {
        let Self { steps, beam, tags } = self;
        steps.clear();
        if let Some(probability) = sure_tagging(probabilities, words.clone(), grammar, cutoff, tags) {
            return probability;
        }
        tags.resize(words.len(), 0);
        steps.push(Step { tag: grammar.outside, weight: 1.0, previous: 0 });
        *beam = 0..1;
        let mut probability = 1.0;
        for word in words {
            let row = probabilities.of(word);
            let (likeliest, mut best) = grammar.successors[steps[beam.start].tag]
                .iter()
                .fold((0, 0.0), |best, &tag| select_unpredictable(row[tag] > best.1, (tag, row[tag]), best));
            if is_sure(best, cutoff) {
                // No other tag could pass the cutoff, so each tagging either goes on with this one or ends.
                for previous in beam.clone() {
                    if previous == beam.start || grammar.may_follow(steps[previous].tag, likeliest) {
                        steps.push(Step { tag: likeliest, previous, ..steps[previous] });
                    }
                }
                *beam = beam.end..steps.len();
                probability *= best;
                continue;
            }
            for previous in beam.clone() {
                let so_far = steps[previous];
                for &tag in &grammar.successors[so_far.tag] {
                    let weight = so_far.weight * row[tag];
                    if weight >= best * cutoff {
                        best = best.max(weight);
                        steps.push(Step { tag, weight, previous });
                    }
                }
            }
            let candidates = &mut steps[beam.end..];
            candidates.sort_by(|a, b| b.weight.total_cmp(&a.weight));
            let kept = candidates.iter().take(BEAM_WIDTH).take_while(|step| step.weight >= best * cutoff);
            *beam = beam.end..beam.end + kept.count();
            steps.truncate(beam.end);
            steps[beam.start..].iter_mut().for_each(|step| step.weight /= best);
            probability *= best;
        }
        probability
    }

    /// Gives `visit` the tags of each tagging, best first, and its probability as a share of the best one's.
    pub fn for_each_tagging(&mut self, mut visit: impl FnMut(&[usize], f32)) {
        if self.steps.is_empty() {
            return visit(&self.tags, 1.0);
        }
        for last in self.beam.clone() {
            let mut step = self.steps[last];
            for tag in self.tags.iter_mut().rev() {
                *tag = step.tag;
                step = self.steps[step.previous];
            }
            visit(&self.tags, self.steps[last].weight);
        }
    }
}

/// Whether no other tag of the word could pass the cutoff.
#[inline]
fn is_sure(probability: f32, cutoff: f32) -> bool {
    1.0 - probability < probability * cutoff
}

/// Most texts need no search: each word's tag is sure, and may follow the one before. If so, sets `tags` to them and
/// returns their probability.
fn sure_tagging(
    probabilities: &Probabilities,
    words: Range<usize>,
    grammar: &Grammar,
    cutoff: f32,
    tags: &mut Vec<usize>,
) -> Option<f32> {
    tags.clear();
    let mut previous = grammar.outside;
    let mut probability = 1.0;
    for word in words {
        let row = probabilities.of(word);
        let tag = grammar.tag_above_half(row);
        if !is_sure(row[tag], cutoff) || !grammar.may_follow(previous, tag) {
            return None;
        }
        probability *= row[tag];
        tags.push(tag);
        previous = tag;
    }
    Some(probability)
}
