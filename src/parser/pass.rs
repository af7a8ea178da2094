//! One forward pass: texts are added to it one by one, then run and decoded together.

use std::ops::Range;

use super::cells::{self, Row, WordCell};
use super::encode::Encoded;
use super::fields::FieldWriter;
use super::outputs::Origin;
use super::parses::append;
use super::{Input, ParseError, Parser, Parses};
use crate::country::Country;
use crate::country::france::{Citycode, people};
use crate::encoder::{Batch, DeviceError};
use crate::tagging::{CUTOFF, Decoder, LOW_CUTOFF, Stretch, Tagged, Text, TextError};

/// Its buffers are reused for each pass.
#[derive(Default)]
pub struct Pass {
    batch: Batch,
    texts: Vec<Result<Pending, TextError>>,
    /// For each word, the index in the batch of its first token.
    first_tokens: Vec<usize>,
    word_cells: Vec<WordCell>,
    encoded: Encoded,
    decoder: Decoder,
    spans: Vec<Tagged>,
    field_writer: FieldWriter,
}

/// A text that waits for its logits.
pub struct Pending {
    /// Ranges in the buffers of `Parses`.
    pub text: Range<usize>,
    pub words: Range<usize>,
    /// Ranges in the buffers of the pass.
    tokens: Range<usize>,
    first_tokens: Range<usize>,
    word_cells: Range<usize>,
    /// Set if the caller gave a country, a country cell or an INSEE code.
    origin: Option<Origin>,
    pub stated_citycode: Option<Citycode>,
}

impl Pass {
    pub fn tokens(&self) -> usize {
        self.batch.tokens()
    }

    pub fn add(&mut self, parser: &Parser, input: Input, parses: &mut Parses) {
        let (stated_citycode, mut input) = input.split_citycode();
        let origin = (input.country.map(Origin::Known))
            .or_else(|| cells::stated_origin(input))
            .or(stated_citycode.map(|_| Origin::Known(Country::FRANCE)));
        input.country = origin.and_then(Origin::country);
        if let Err(error) = self.encoded.set(parser, input, 0..0) {
            return self.texts.push(Err(error));
        }
        let words = self.encoded.words();
        let first_token = self.batch.tokens();
        let first_word_cell = self.word_cells.len();
        self.batch.push(self.encoded.sequence());
        self.first_tokens.extend(self.encoded.first_tokens().iter().map(|token| first_token + token));
        cells::place_words(&parser.gazetteer, input, words, &mut self.word_cells);
        parses.words.extend_from_slice(words);
        self.texts.push(Ok(Pending {
            text: append(&mut parses.texts, input.text),
            words: parses.words.len() - words.len()..parses.words.len(),
            tokens: first_token..self.batch.tokens(),
            first_tokens: self.first_tokens.len() - words.len()..self.first_tokens.len(),
            word_cells: first_word_cell..self.word_cells.len(),
            origin,
            stated_citycode,
        }));
    }

    /// Appends to `parses`, for each text, its error or its likeliest reading. Empties the pass.
    pub fn run(&mut self, parser: &Parser, parses: &mut Parses) -> Result<(), DeviceError> {
        let logits = parser.encoder.forward(&self.batch)?;
        parses.model_tokens += self.batch.tokens();
        let mut texts = std::mem::take(&mut self.texts);
        for text in texts.drain(..) {
            let outcome =
                text.map_err(ParseError::Text).and_then(|text| self.decode(parser, &text, &logits, parses));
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
        parser: &Parser,
        pending: &Pending,
        logits: &[f32],
        parses: &mut Parses,
    ) -> Result<(), ParseError> {
        let Parser { outputs, communes, .. } = parser;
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
        let row = Row::new(&self.word_cells[pending.word_cells.clone()]);
        self.decoder
            .probabilities
            .set(words, tags, |word, probabilities| row.restrict(word, probabilities, tags));
        let text = pending.text(parses);
        let is_french = origin.read_as() == Some(Country::FRANCE);
        let plausibility = |Stretch { label, words }: &Stretch| {
            let label = &tags.labels[*label].name;
            match communes {
                Some(communes) => communes.plausibility(label, text.slice(words)),
                None if parser.takes_hints && is_french && words.end < text.words.len() => {
                    let next = text.slice(&(words.end..text.words.len().min(words.end + 3)));
                    people::plausibility(&parser.gazetteer, label, text.slice(words), next)
                }
                None => 0.0,
            }
        };
        let cutoff = if communes.is_some() { LOW_CUTOFF } else { CUTOFF };
        self.decoder.read(text, tags, cutoff, plausibility);
        let probability = self.decoder.spans(text, tags, &mut self.spans);
        row.drop_stray_numbers(text, tags, &mut self.spans);
        let record = self.field_writer.write(parser, pending, origin, &self.spans, probability, parses);
        parses.records.push(Ok(record));
        Ok(())
    }
}

impl Pending {
    fn text<'a>(&self, parses: &'a Parses) -> Text<'a> {
        Text { text: &parses.texts[self.text.clone()], words: &parses.words[self.words.clone()] }
    }
}
