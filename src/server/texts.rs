//! The texts of a request, as a task for the scheduler.

use std::sync::Arc;

use tonic::Status;

use super::cost::{GEOCODE_COST, parse_cost};
use super::index_error::index_failure;
use super::requests::RequestText;
use super::responses::{TextAnswer, WireFormat, WriteAnswer};
use super::scheduler::{Pipeline, Task};
use crate::geocode::Geocoder;
use crate::parser::{Cell, Input, Parse};

pub struct Texts {
    /// Each with its cost.
    texts: Vec<(RequestText, usize)>,
    write: WriteAnswer,
    format: WireFormat,
    /// If they are to be geocoded too.
    geocoder: Option<Arc<Geocoder>>,
    cost: usize,
}

impl Texts {
    pub fn to_parse(write: WriteAnswer, format: WireFormat) -> Self {
        Self { texts: Vec::new(), write, format, geocoder: None, cost: 0 }
    }

    pub fn to_geocode(write: WriteAnswer, format: WireFormat, geocoder: Arc<Geocoder>) -> Self {
        Self { geocoder: Some(geocoder), ..Self::to_parse(write, format) }
    }

    pub fn push(&mut self, text: RequestText) {
        let search = if self.geocoder.is_some() { GEOCODE_COST } else { 0 };
        let cost = parse_cost(&text.text) + search + text.id.len() / 16;
        self.cost += cost;
        self.texts.push((text, cost));
    }

    pub fn with(mut self, texts: impl IntoIterator<Item = RequestText>) -> Self {
        let texts = texts.into_iter();
        self.texts.reserve_exact(texts.size_hint().0);
        texts.for_each(|text| self.push(text));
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
        let bytes = |(text, _): &(RequestText, usize)| {
            let protobuf = 150 + 8 * text.text.len() + location;
            let answer = if self.format == WireFormat::Json { protobuf * 5 / 2 } else { protobuf };
            size_of::<RequestText>()
                + text.text.len()
                + 2 * text.id.len()
                + text.cells.len() * size_of::<Cell>()
                + answer
        };
        self.texts.iter().map(bytes).sum()
    }

    fn input(&self, item: usize) -> Option<Input<'_>> {
        self.texts[item].0.input()
    }

    fn answer(
        &self,
        item: usize,
        parse: Result<Option<Parse>, Status>,
        pipeline: &Pipeline,
        output: &mut Vec<u8>,
    ) -> Result<(), Status> {
        let (text, _) = &self.texts[item];
        let parse = parse.and_then(|parse| parse.ok_or_else(|| text.refusal_status()));
        let located = parse.and_then(|parse| {
            let Some(geocoder) = &self.geocoder else { return Ok((parse, None)) };
            let location =
                geocoder.locate_parse(pipeline.parser.gazetteer(), parse).map_err(index_failure)?;
            Ok((parse, Some(location)))
        });
        let (parse, location) = match &located {
            // The index may have corrected the parse.
            Ok((parse, Some(location))) => (Ok(location.parse(*parse)), Some(location)),
            Ok((parse, None)) => (Ok(*parse), None),
            Err(status) => (Err(status), None),
        };
        (self.write)(TextAnswer { index: item, text, parse, location }, self.format, output);
        located.map(drop)
    }
}
