//! From the scores of a text's words to its spans, with all that is known besides the model.

use super::cells::RowCells;
use super::loaded::LoadedModel;
use super::outputs::Origin;
use crate::country::france::{corsica, people};
use crate::tagging::{CUTOFF, LOW_CUTOFF, SpanDecoder, SplitText, Stretch, Tagged};

/// A person's name is looked for in this many words after a street.
const PERSON_WORDS: usize = 3;

/// Its buffers are reused for each text.
#[derive(Default)]
pub struct SpanReader {
    decoder: SpanDecoder,
    spans: Vec<Tagged>,
}

impl SpanReader {
    /// The spans of the likeliest reading, in order, and the probability of its primary ones.
    pub fn read<'a>(
        &mut self,
        model: &LoadedModel,
        text: SplitText,
        word_logits: impl ExactSizeIterator<Item = &'a [f32]>,
        cells: &RowCells,
        origin: Origin,
    ) -> (&[Tagged], f32) {
        let tags = &model.outputs.tags;
        let is_french = !origin.is_abroad();
        self.decoder.probabilities.set(word_logits, tags, |word, row| cells.restrict(word, row, tags));
        let mut probability = self.decode(model, text, is_french);
        if is_french
            && let Some(code) = corsica::department_beside_town(&model.gazetteer, text, tags, &self.spans)
            && cells.are_in_one_cell(code.words.start, code.town_word)
        {
            code.words.for_each(|word| self.decoder.probabilities.rule_out_labels(word, tags));
            probability = self.decode(model, text, is_french);
        }
        cells.drop_stray_numbers(text, tags, &mut self.spans);
        cells.restore_house_number(text, tags, &mut self.spans);
        (&self.spans, probability)
    }

    fn decode(&mut self, model: &LoadedModel, text: SplitText, is_french: bool) -> f32 {
        let tags = &model.outputs.tags;
        let plausibility = |Stretch { label, words }: &Stretch| {
            let label = &tags.labels[*label].name;
            match &model.communes {
                Some(communes) => communes.plausibility(label, text.slice(words)),
                None if model.hints_version.is_some() && is_french && words.end < text.words.len() => {
                    let next = text.slice(&(words.end..text.words.len().min(words.end + PERSON_WORDS)));
                    people::plausibility(&model.gazetteer, label, text.slice(words), next)
                }
                None => 0.0,
            }
        };
        let cutoff = if model.communes.is_some() { LOW_CUTOFF } else { CUTOFF };
        self.decoder.read(text, tags, cutoff, plausibility);
        self.decoder.spans(text, tags, &mut self.spans)
    }
}
