//! Finds the likeliest valid BIO taggings of a text.

use std::ops::Range;

use super::probabilities::Probabilities;
use super::tags::Grammar;

const BEAM_WIDTH: usize = 24;
/// A share of the best tagging's probability: nine nats. Further back, no rule brings a tagging to the front.
const BEAM_CUTOFF: f32 = 1.234e-4;

#[derive(Clone, Copy)]
struct Step {
    tag: usize,
    /// The probability of the tagging so far, as a share of the best one's.
    weight: f32,
    previous: usize,
}

/// A beam search in which `I-label` follows only `B-label` or itself. Its buffers serve for one text after another.
#[derive(Default)]
pub struct Search {
    steps: Vec<Step>,
    /// The last step of each tagging.
    beam: Range<usize>,
    tags: Vec<usize>,
}

impl Search {
    /// Finds one tagging of `words` at least, and for most addresses no more. Returns the probability of the best.
    pub fn run(&mut self, probabilities: &Probabilities, words: Range<usize>, grammar: &Grammar) -> f32 {
        let Self { steps, beam, tags } = self;
        tags.resize(words.len(), 0);
        steps.clear();
        steps.push(Step { tag: grammar.outside, weight: 1.0, previous: 0 });
        *beam = 0..1;
        let mut probability = 1.0;
        for word in words {
            let row = probabilities.of(word);
            // Starting from the best continuation of the best tagging, few candidates need storing.
            let mut best = grammar.successors[steps[beam.start].tag]
                .iter()
                .fold(0.0, |best, &tag| if row[tag] > best { row[tag] } else { best });
            for previous in beam.clone() {
                let so_far = steps[previous];
                for &tag in &grammar.successors[so_far.tag] {
                    let weight = so_far.weight * row[tag];
                    if weight >= best * BEAM_CUTOFF {
                        best = best.max(weight);
                        steps.push(Step { tag, weight, previous });
                    }
                }
            }
            let candidates = &mut steps[beam.end..];
            candidates.sort_by(|a, b| b.weight.total_cmp(&a.weight));
            let kept =
                candidates.iter().take(BEAM_WIDTH).take_while(|step| step.weight >= best * BEAM_CUTOFF);
            *beam = beam.end..beam.end + kept.count();
            steps.truncate(beam.end);
            steps[beam.start..].iter_mut().for_each(|step| step.weight /= best);
            probability *= best;
        }
        probability
    }

    /// Gives `visit` the tags of each tagging, best first, and its probability as a share of the best one's.
    pub fn for_each_tagging(&mut self, mut visit: impl FnMut(&[usize], f32)) {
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
