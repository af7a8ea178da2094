//! The texts of a request, as a task for the scheduler, and what each one costs.

use std::sync::Arc;

use tonic::Status;

use super::requests::Text;
use super::responses::{Answer, Format, WriteAnswer};
use super::scheduler::{Pipeline, TYPICAL_COST, Task};
use crate::geocode::{Geocoder, IndexError};
use crate::parser::{Cell, Input, Parse};

/// What finding a text in the index adds to its cost: the mean, on the evaluation rows and an index of national size. A
/// long street name in a large town takes five times as long, which the scheduler charges afterwards.
pub const GEOCODE_COST: usize = 6 * TYPICAL_COST;
/// The length, in tokens, at which attention takes as long as the rest of the encoder.
const ATTENTION_TOKENS: usize = 400;

/// About how long `text` takes to parse, in tokens of a short text, without tokenising it.
pub fn parse_cost(text: &str) -> usize {
    let separators = text.bytes().filter(|byte| !byte.is_ascii_alphanumeric()).count();
    let tokens = 4 + separators.max(text.len() / 4);
    tokens + tokens * tokens / ATTENTION_TOKENS
}

/// The index's own error names a file, which is not for clients to see.
pub fn index_failure(error: IndexError) -> Status {
    match error {
        IndexError::NeedsRebuilding { .. } => Status::failed_precondition(
            "the server's index is too old for this; build it again with `facteur index`",
        ),
        _ => Status::internal("the server's index is damaged"),
    }
}

pub struct Texts {
    /// Each with its cost.
    texts: Vec<(Text, usize)>,
    write: WriteAnswer,
    format: Format,
    /// If they are to be geocoded too.
    geocoder: Option<Arc<Geocoder>>,
    cost: usize,
}

impl Texts {
    pub fn to_parse(write: WriteAnswer, format: Format) -> Self {
        Self { texts: Vec::new(), write, format, geocoder: None, cost: 0 }
    }

    pub fn to_geocode(write: WriteAnswer, format: Format, geocoder: Arc<Geocoder>) -> Self {
        Self { geocoder: Some(geocoder), ..Self::to_parse(write, format) }
    }

    pub fn push(&mut self, text: Text) {
        let search = if self.geocoder.is_some() { GEOCODE_COST } else { 0 };
        let cost = parse_cost(&text.text) + search + text.id.len() / 16;
        self.cost += cost;
        self.texts.push((text, cost));
    }

    pub fn with(mut self, texts: impl IntoIterator<Item = Text>) -> Self {
        texts.into_iter().for_each(|text| self.push(text));
        self
    }

    pub fn total_cost(&self) -> usize {
        self.cost
    }
}

impl Task for Texts {
    fn items(&self) -> usize {
        self.texts.len()
    }

    fn cost(&self, item: usize) -> usize {
        self.texts[item].1
    }

    /// A text of 40 bytes gets about 450 bytes of protobuf, or 1,100 of JSON. A location can add a few candidates.
    fn memory(&self) -> usize {
        let location = if self.geocoder.is_some() { 600 } else { 0 };
        let bytes = |(text, _): &(Text, usize)| {
            let protobuf = 150 + 8 * text.text.len() + location;
            let answer = if self.format == Format::Json { protobuf * 5 / 2 } else { protobuf };
            size_of::<Text>()
                + text.text.len()
                + 2 * text.id.len()
                + text.cells.len() * size_of::<Cell>()
                + answer
        };
        self.texts.iter().map(bytes).sum()
    }

    fn input(&self, item: usize) -> Option<Input<'_>> {
        let (text, _) = &self.texts[item];
        text.refusal.is_none().then(|| Input { text: &text.text, country: text.country, cells: &text.cells })
    }

    fn answer(
        &self,
        item: usize,
        parse: Result<Option<Parse>, Status>,
        pipeline: &Pipeline,
        output: &mut Vec<u8>,
    ) -> Result<(), Status> {
        let (text, _) = &self.texts[item];
        let outcome = parse.and_then(|parse| {
            let refusal = || Status::invalid_argument(text.refusal.unwrap_or_default());
            let parse = parse.ok_or_else(refusal)?;
            let location = self
                .geocoder
                .as_ref()
                .map(|geocoder| geocoder.locate_parse(pipeline.parser.gazetteer(), parse));
            Ok((parse, location.transpose().map_err(index_failure)?))
        });
        let failure = outcome.as_ref().err().cloned();
        let (parse, location) = match outcome {
            Ok((parse, location)) => (Ok(parse), location),
            Err(status) => (Err(status), None),
        };
        let parse = parse.map(|parse| location.as_ref().map_or(parse, |location| location.parse(parse)));
        (self.write)(Answer { index: item, text, parse, location: location.clone() }, self.format, output);
        failure.map_or(Ok(()), Err)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_of_many_short_words_costs_more_than_its_length_suggests() {
        assert_eq!(parse_cost("12 rue des Quatre Vents 35400 Saint-Malo, France"), TYPICAL_COST);
        assert!(parse_cost(&"a ".repeat(500)) > 1000);
    }
}
