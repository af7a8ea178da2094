//! One forward pass: texts are added to it one by one, then run and decoded together.

use std::ops::Range;

use super::cells::{self, RowCells, WordCell};
use super::encode::ModelInput;
use super::fields::{FieldWriter, SourceText};
use super::loaded::LoadedModel;
use super::outputs::Origin;
use super::records::append;
use super::{Input, ParseError, Parses};
use crate::country::Country;
use crate::country::france::people;
use crate::encoder::{Batch, DeviceError, Encoder};
use crate::tagging::{CUTOFF, LOW_CUTOFF, SpanDecoder, Stretch, Tagged, TextError};

/// Its buffers are reused for each pass.
#[derive(Default)]
pub struct ForwardPass {
    batch: Batch,
    texts: Vec<Result<Pending, TextError>>,
    /// For each word, the index in the batch of its first token.
    first_tokens: Vec<usize>,
    word_cells: Vec<WordCell>,
    encoded: ModelInput,
    decoder: SpanDecoder,
    spans: Vec<Tagged>,
    field_writer: FieldWriter,
}

/// A text that waits for its logits.
struct Pending {
    source: SourceText,
    /// Ranges in the buffers of the pass.
    tokens: Range<usize>,
    first_tokens: Range<usize>,
    word_cells: Range<usize>,
    /// Set if the caller gave a country, a country cell or an INSEE code.
    origin: Option<Origin>,
}

impl ForwardPass {
    pub fn tokens(&self) -> usize {
        self.batch.tokens()
    }

    pub fn add(&mut self, model: &LoadedModel, input: Input, parses: &mut Parses) {
        let (stated_citycode, mut input) = input.split_citycode();
        let origin = (input.country.map(Origin::Known))
            .or_else(|| cells::stated_origin(input))
            .or(stated_citycode.map(|_| Origin::Known(Country::FRANCE)));
        input.country = origin.and_then(Origin::country);
        if let Err(error) = self.encoded.set(model, input, 0..0) {
            return self.texts.push(Err(error));
        }
        let words = self.encoded.words();
        let first_token = self.batch.tokens();
        let first_word_cell = self.word_cells.len();
        self.batch.push(self.encoded.sequence());
        self.first_tokens.extend(self.encoded.first_tokens().iter().map(|token| first_token + token));
        cells::place_words(&model.gazetteer, input, words, &mut self.word_cells);
        parses.buffers.words.extend_from_slice(words);
        self.texts.push(Ok(Pending {
            source: SourceText {
                text: append(&mut parses.buffers.texts, input.text),
                words: parses.buffers.words.len() - words.len()..parses.buffers.words.len(),
                stated_citycode,
            },
            tokens: first_token..self.batch.tokens(),
            first_tokens: self.first_tokens.len() - words.len()..self.first_tokens.len(),
            word_cells: first_word_cell..self.word_cells.len(),
            origin,
        }));
    }

    /// Appends to `parses`, for each text, its error or its likeliest reading. Empties the pass.
    pub fn run(
        &mut self,
        model: &LoadedModel,
        encoder: &dyn Encoder,
        parses: &mut Parses,
    ) -> Result<(), DeviceError> {
        let logits = encoder.forward(&self.batch)?;
        parses.model_tokens += self.batch.tokens();
        let mut texts = std::mem::take(&mut self.texts);
        for text in texts.drain(..) {
            let outcome =
                text.map_err(ParseError::Text).and_then(|text| self.decode(model, &text, &logits, parses));
            if let Err(error) = outcome {
                parses.push_error(error);
            }
        }
        self.texts = texts;
        self.batch.clear();
        self.first_tokens.clear();
        self.word_cells.clear();
        Ok(())
    }

    fn decode(
        &mut self,
        model: &LoadedModel,
        pending: &Pending,
        logits: &[f32],
        parses: &mut Parses,
    ) -> Result<(), ParseError> {
        let LoadedModel { outputs, communes, .. } = model;
        let tags = &outputs.tags;
        let width = outputs.count();
        let own_logits = &logits[pending.tokens.start * width..pending.tokens.end * width];
        // With no early exit, this is vectorised.
        if own_logits.iter().fold(false, |overflowed, logit| overflowed | !logit.is_finite()) {
            return Err(ParseError::Overflow);
        }
        let origin = pending.origin.unwrap_or_else(|| outputs.origin(own_logits));

        // A word is tagged by its first token, so no span ends inside one.
        let words = self.first_tokens[pending.first_tokens.clone()]
            .iter()
            .map(|token| &logits[token * width..][..width]);
        let row = RowCells::new(&self.word_cells[pending.word_cells.clone()]);
        self.decoder
            .probabilities
            .set(words, tags, |word, probabilities| row.restrict(word, probabilities, tags));
        let text = pending.source.text(&parses.buffers);
        let is_french = origin.read_as() == Some(Country::FRANCE);
        let plausibility = |Stretch { label, words }: &Stretch| {
            let label = &tags.labels[*label].name;
            match communes {
                Some(communes) => communes.plausibility(label, text.slice(words)),
                None if model.takes_hints && is_french && words.end < text.words.len() => {
                    let next = text.slice(&(words.end..text.words.len().min(words.end + 3)));
                    people::plausibility(&model.gazetteer, label, text.slice(words), next)
                }
                None => 0.0,
            }
        };
        let cutoff = if communes.is_some() { LOW_CUTOFF } else { CUTOFF };
        self.decoder.read(text, tags, cutoff, plausibility);
        let probability = self.decoder.spans(text, tags, &mut self.spans);
        row.drop_stray_numbers(text, tags, &mut self.spans);
        let record = self.field_writer.write(
            model,
            &pending.source,
            origin,
            &self.spans,
            probability,
            &mut parses.buffers,
        );
        parses.records.push(Ok(record));
        Ok(())
    }
}
