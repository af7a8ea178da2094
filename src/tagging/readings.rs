//! The likely readings of a text: its sets of labelled stretches, each with a weight.

use std::ops::Range;

use super::probabilities::Probabilities;
use super::search::BeamSearch;
use super::stretch::{SplitText, Stretch};
use super::tags::Grammar;

// In nats. The model tags each word on its own, so it cannot see that a whole reading is absurd.
const CUT_NAME_PENALTY: f32 = 2.0;
const REPEATED_LABEL_PENALTY: f32 = 3.0;

/// Its buffers are reused for each text.
#[derive(Default)]
pub struct Readings {
    search: BeamSearch,
    /// Those of all the readings, end to end.
    stretches: Vec<Stretch>,
    /// Never empty, and best first. Their weights add up to one.
    readings: Vec<Reading>,
    /// The probability that the model gave to them all.
    covered: f32,
}

struct Reading {
    stretches: Range<usize>,
    weight: f32,
}

impl Readings {
    pub(super) fn list(
        &mut self,
        text: SplitText,
        words: Range<usize>,
        probabilities: &Probabilities,
        grammar: &Grammar,
        cutoff: f32,
    ) {
        let Self { search, stretches, readings, covered } = self;
        stretches.clear();
        readings.clear();
        let best = search.run(probabilities, words.clone(), grammar, cutoff);
        search.for_each_tagging(|tagging, weight| {
            let start = stretches.len();
            let mut first = words.start;
            for run in tagging.chunk_by(|_, &next| grammar.is_inside(next)) {
                if let Some(label) = grammar.begins[run[0]] {
                    stretches
                        .extend(text.trimmed(first..first + run.len()).map(|words| Stretch { label, words }));
                }
                first += run.len();
            }
            // Taggings that differ only in their punctuation are one reading.
            match readings.iter_mut().find(|known| stretches[known.stretches.clone()] == stretches[start..]) {
                Some(same) => {
                    same.weight += weight;
                    stretches.truncate(start);
                }
                None => readings.push(Reading { stretches: start..stretches.len(), weight }),
            }
        });
        *covered = (best * readings.iter().map(|reading| reading.weight).sum::<f32>()).min(1.0);
        self.rank();
    }

    /// Lowers the readings that cut a name or repeat a label. `plausibility` gives, in nats, what else is
    /// known of a stretch.
    pub(super) fn reweigh(&mut self, text: SplitText, plausibility: impl Fn(&Stretch) -> f32) {
        if self.readings.len() == 1 {
            return;
        }
        for reading in &mut self.readings {
            let stretches = &self.stretches[reading.stretches.clone()];
            let adjustments = stretches.iter().enumerate().map(|(index, stretch)| {
                let is_repeated = stretches[..index].iter().any(|earlier| earlier.label == stretch.label);
                let own = if is_repeated { -REPEATED_LABEL_PENALTY } else { plausibility(stretch) };
                own - CUT_NAME_PENALTY * text.cut_names(&stretch.words) as f32
            });
            reading.weight = reading.weight.ln() + adjustments.sum::<f32>();
        }
        let highest = self.readings.iter().map(|reading| reading.weight).fold(f32::MIN, f32::max);
        self.readings.iter_mut().for_each(|reading| reading.weight = (reading.weight - highest).exp());
        self.rank();
    }

    fn rank(&mut self) {
        let total: f32 = self.readings.iter().map(|reading| reading.weight).sum();
        self.readings.iter_mut().for_each(|reading| reading.weight /= total);
        self.readings.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    }

    /// The probability of exactly the stretches of the likeliest reading.
    pub(super) fn probability(&self) -> f32 {
        self.covered * self.readings[0].weight
    }

    /// The stretches of the likeliest reading, each with the weight of all the readings that hold it.
    pub(super) fn stretches(&self) -> impl Iterator<Item = (&Stretch, f32)> {
        let of = |reading: &Reading| &self.stretches[reading.stretches.clone()];
        of(&self.readings[0]).iter().map(move |stretch| {
            let agreeing = self.readings.iter().filter(|reading| of(reading).contains(stretch));
            (stretch, agreeing.map(|reading| reading.weight).sum::<f32>().min(1.0))
        })
    }
}
