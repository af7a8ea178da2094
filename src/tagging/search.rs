//! Finds the likeliest valid BIO taggings of a text.

use super::tags::TagSet;

const BEAM_WIDTH: usize = 24;
/// In nats behind the best. Further back, no rule of `decode` brings a tagging to the front.
const BEAM_DEPTH: f32 = 9.0;

pub struct Tagging {
    /// One for each word.
    pub tags: Vec<usize>,
    pub log_probability: f32,
}

#[derive(Clone, Copy)]
struct Step {
    tag: usize,
    log_probability: f32,
    previous: usize,
}

/// A beam search in which `I-label` follows only `B-label` or itself. It finds one tagging at least,
/// and for most addresses no more.
pub fn likely_taggings<'a>(words: impl ExactSizeIterator<Item = &'a [f32]>, tags: &TagSet) -> Vec<Tagging> {
    let mut steps = Vec::with_capacity(2 * words.len() + 1);
    steps.push(Step { tag: tags.outside, log_probability: 0.0, previous: 0 });
    let (mut beam, length) = (0..1, words.len());
    let mut candidates = Vec::new();
    for scores in words {
        let log_total = log_sum_exp(scores);
        let mut best = f32::NEG_INFINITY;
        for previous in beam.clone() {
            let so_far = steps[previous];
            for &tag in &tags.successors[so_far.tag] {
                // `max` drops a NaN, so that the beam is never empty.
                let log_probability = (so_far.log_probability + scores[tag] - log_total).max(f32::MIN);
                best = best.max(log_probability);
                if log_probability >= best - BEAM_DEPTH {
                    candidates.push(Step { tag, log_probability, previous });
                }
            }
        }
        candidates.retain(|step| step.log_probability >= best - BEAM_DEPTH);
        candidates.sort_by(|a, b| b.log_probability.total_cmp(&a.log_probability));
        steps.extend(candidates.drain(..).take(BEAM_WIDTH));
        beam = beam.end..steps.len();
    }

    let tagging = |last: usize| {
        let (mut tags, mut step) = (vec![0; length], steps[last]);
        for tag in tags.iter_mut().rev() {
            (*tag, step) = (step.tag, steps[step.previous]);
        }
        Tagging { tags, log_probability: steps[last].log_probability }
    };
    beam.map(tagging).collect()
}

fn log_sum_exp(scores: &[f32]) -> f32 {
    let highest = scores.iter().copied().fold(f32::MIN, f32::max);
    highest + scores.iter().map(|score| (score - highest).exp()).sum::<f32>().ln()
}
