//! One forward pass: texts are added to it in small groups, then run and decoded together.

use std::ops::Range;

use super::cells::{self, RowCells, WordCell};
use super::encode::ModelInput;
use super::fields::{FieldWriter, SourceText};
use super::loaded::LoadedModel;
use super::outputs::Origin;
use super::reader::SpanReader;
use super::records::{AddressRecord, ResultBuffers, append};
use super::{Input, ParseError, Parses};
use crate::country::Country;
use crate::country::france::Citycode;
use crate::encoder::{Batch, DeviceError, Encoder};
use crate::tagging::{TextError, TextRanges};

/// A group has enough texts for the reads of the gazetteer to overlap, and fits in the processor's fastest cache.
const GROUP_TEXTS: usize = 32;
/// This ends a group of long texts early, so that a pass never has far more tokens than was asked for.
const GROUP_BYTES: usize = 2048;

/// Its buffers are reused for each pass.
#[derive(Default)]
pub struct ForwardPass {
    group: ModelInput,
    /// For each text of the group.
    stated: Vec<Stated>,
    batch: Batch,
    texts: Vec<Result<PendingText, TextError>>,
    /// For each word, the index in the batch of its first token.
    first_tokens: Vec<usize>,
    word_cells: Vec<WordCell>,
    span_reader: SpanReader,
    field_writer: FieldWriter,
}

/// What the caller said of a text, with a country, a country cell or an INSEE code.
#[derive(Clone, Copy)]
struct Stated {
    origin: Option<Origin>,
    citycode: Option<Citycode>,
}

/// A text that waits for its logits.
struct PendingText {
    source: SourceText,
    stated_origin: Option<Origin>,
    /// Ranges in the buffers of the pass.
    tokens: Range<usize>,
    first_tokens: Range<usize>,
    word_cells: Range<usize>,
}

impl ForwardPass {
    pub fn tokens(&self) -> usize {
        self.batch.tokens()
    }

    /// Adds the next few of `inputs`.
    pub fn add_group<'a>(
        &mut self,
        model: &LoadedModel,
        inputs: &mut impl Iterator<Item = Input<'a>>,
        buffers: &mut ResultBuffers,
    ) {
        let mut group = [Input::default(); GROUP_TEXTS];
        let mut bytes = 0;
        self.stated.clear();
        for (slot, input) in group.iter_mut().zip(inputs) {
            let (citycode, input) = input.split_citycode();
            let origin = (input.country.map(Origin::Known))
                .or_else(|| cells::stated_origin(input))
                .or(citycode.map(|_| Origin::Known(Country::FRANCE)));
            self.stated.push(Stated { origin, citycode });
            *slot = Input { country: origin.and_then(Origin::country), ..input };
            bytes += input.text.len();
            if bytes >= GROUP_BYTES {
                break;
            }
        }
        self.add(model, &group[..self.stated.len()], buffers);
    }

    fn add(&mut self, model: &LoadedModel, inputs: &[Input], buffers: &mut ResultBuffers) {
        let Self { group, stated, batch, texts, first_tokens, word_cells, .. } = self;
        group.set(model, inputs, &(0..0));
        let tokenized = &group.tokenized;
        for ((&input, stated), ranges) in inputs.iter().zip(stated).zip(&tokenized.texts) {
            texts.push(ranges.clone().map(|TextRanges { words, tokens }| {
                let first_token = batch.tokens();
                let first_word_cell = word_cells.len();
                batch.push(group.sequence_at(tokens.clone()));
                let in_batch = |token: &usize| token - tokens.start + first_token;
                first_tokens.extend(tokenized.first_tokens[words.clone()].iter().map(in_batch));
                let words = &tokenized.folded.words[words];
                cells::place_words(&model.gazetteer, input, words, word_cells);
                buffers.words.extend_from_slice(words);
                PendingText {
                    source: SourceText {
                        text: append(&mut buffers.texts, input.text),
                        words: buffers.words.len() - words.len()..buffers.words.len(),
                        stated_citycode: stated.citycode,
                    },
                    stated_origin: stated.origin,
                    tokens: first_token..batch.tokens(),
                    first_tokens: first_tokens.len() - words.len()..first_tokens.len(),
                    word_cells: first_word_cell..word_cells.len(),
                }
            }));
        }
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
            let text = text.map_err(ParseError::Text);
            parses
                .records
                .push(text.and_then(|text| self.decode(model, &text, &logits, &mut parses.buffers)));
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
        pending: &PendingText,
        logits: &[f32],
        buffers: &mut ResultBuffers,
    ) -> Result<AddressRecord, ParseError> {
        let width = model.outputs.count();
        let own_logits = &logits[pending.tokens.start * width..pending.tokens.end * width];
        if !are_finite(own_logits) {
            return Err(ParseError::Overflow);
        }
        let origin = pending.stated_origin.unwrap_or_else(|| model.outputs.origin(own_logits));
        // A word is tagged by its first token, so no span ends inside one.
        let first_tokens = &self.first_tokens[pending.first_tokens.clone()];
        let word_logits = first_tokens.iter().map(|token| &logits[token * width..][..width]);
        let cells = RowCells::new(&self.word_cells[pending.word_cells.clone()], origin);
        let text = pending.source.text(buffers);
        let (spans, probability) = self.span_reader.read(model, text, word_logits, &cells, origin);
        Ok(self.field_writer.write(model, &pending.source, origin, spans, probability, buffers))
    }
}

/// A finite number times zero is zero, and any other gives NaN. With no early exit, this is vectorised.
fn are_finite(values: &[f32]) -> bool {
    f32::from_bits(values.iter().fold(0, |bits, value| bits | (value * 0.0).to_bits())) == 0.0
}
