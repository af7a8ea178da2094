//! Checks requests. A fault in one text is kept with it, so that it fails alone.

use std::sync::LazyLock;

use tonic::Status;

use super::generated::{GeocodeRequest, Hints, ParseBatchRequest, ParseRequest, ParseStreamRequest};
use super::lookup::{Query, checked_limit, checked_point};
use crate::client::proto::{
    self, MAX_BATCH_TEXTS, MAX_CELLS, MAX_ID_BYTES, ReverseRequest, SuggestRequest, shorten_if_too_long,
};
use crate::country::Country;
use crate::geocode::{Filters, Kind, MAX_RADIUS, ReverseOptions, SuggestOptions};
use crate::parser::Cell;
use crate::tagging::MAX_CHARACTERS;

static ID_TOO_LONG: LazyLock<String> =
    LazyLock::new(|| format!("the id is longer than the limit of {MAX_ID_BYTES} bytes"));
static TOO_MANY_CELLS: LazyLock<String> =
    LazyLock::new(|| format!("the text has more cells than the limit of {MAX_CELLS}"));
static UNKNOWN_COUNTRY: LazyLock<String> = LazyLock::new(|| {
    let codes: Vec<_> = Country::all().map(Country::code).collect();
    format!("the country must be empty, or one of {}", codes.join(", "))
});

/// One text that a caller sent, and what came with it.
#[derive(Default)]
pub struct Text {
    pub id: String,
    pub text: String,
    pub country: Option<Country>,
    pub cells: Vec<Cell>,
    pub omit_tokens: bool,
    /// Why it is not to be parsed.
    pub refusal: Option<&'static str>,
}

impl Text {
    /// One that came in no message.
    pub fn plain(text: String) -> Self {
        ParseRequest { text: text.into(), ..Default::default() }.into()
    }

    fn refused(reason: &'static str) -> Self {
        Self { refusal: Some(reason), ..Self::default() }
    }

    fn check(ParseRequest { text, omit_tokens, country, cells }: ParseRequest) -> Result<Self, &'static str> {
        let text = String::from_utf8(text).map_err(|_| "the text is not valid UTF-8")?;
        if text.len() > MAX_CHARACTERS && text.chars().nth(MAX_CHARACTERS).is_some() {
            // The parser refuses it, in the words that it uses everywhere.
            return Ok(Self { text: shorten_if_too_long(&text).to_owned(), ..Self::default() });
        }
        let country = if country.is_empty() { None } else { Some(read_country(&country)?) };
        if cells.len() > MAX_CELLS {
            return Err(&TOO_MANY_CELLS);
        }
        let cells: Vec<Cell> = cells
            .into_iter()
            .map(Cell::try_from)
            .collect::<Result<_, _>>()
            .map_err(|_| "a cell's kind is unknown")?;
        let are_in_text = cells.iter().all(|cell| text.get(cell.bytes.clone()).is_some());
        if !are_in_text || !cells.is_sorted_by(|cell, next| cell.bytes.end <= next.bytes.start) {
            return Err("the cells must be in order, within the text, and between its characters");
        }
        Ok(Self { text, country, cells, omit_tokens, ..Self::default() })
    }
}

fn read_country(code: &[u8]) -> Result<Country, &'static str> {
    str::from_utf8(code).ok().and_then(Country::from_code).ok_or_else(|| UNKNOWN_COUNTRY.as_str())
}

impl From<ParseRequest> for Text {
    fn from(request: ParseRequest) -> Self {
        Self::check(request).unwrap_or_else(Self::refused)
    }
}

impl From<ParseStreamRequest> for Text {
    fn from(ParseStreamRequest { id, text, omit_tokens, country, cells }: ParseStreamRequest) -> Self {
        match String::from_utf8(id) {
            Ok(id) if id.len() > MAX_ID_BYTES => Self::refused(&ID_TOO_LONG),
            Ok(id) => Self { id, ..ParseRequest { text, omit_tokens, country, cells }.into() },
            Err(_) => Self::refused("the id is not valid UTF-8"),
        }
    }
}

impl From<GeocodeRequest> for ParseBatchRequest {
    fn from(GeocodeRequest { texts, omit_tokens, country, hints }: GeocodeRequest) -> Self {
        Self { texts, omit_tokens, country, hints }
    }
}

pub fn batch_texts(request: ParseBatchRequest) -> Result<impl Iterator<Item = Text>, Status> {
    let ParseBatchRequest { texts, omit_tokens, country: mut batch_country, mut hints } = request;
    if texts.len() > MAX_BATCH_TEXTS {
        return Err(too_many_texts());
    }
    if !hints.is_empty() && hints.len() != texts.len() {
        return Err(Status::invalid_argument("the batch must have no hints, or as many as it has texts"));
    }
    hints.resize_with(texts.len(), Hints::default);
    // It is copied for each text, and this much of a wrong code is as wrong as the whole.
    batch_country.truncate(16);
    Ok(texts.into_iter().zip(hints).map(move |(text, Hints { country, cells })| {
        let country = if country.is_empty() { batch_country.clone() } else { country };
        ParseRequest { text, omit_tokens, country, cells }.into()
    }))
}

pub fn too_many_texts() -> Status {
    Status::invalid_argument(format!(
        "the batch has more texts than the limit of {MAX_BATCH_TEXTS}; split it"
    ))
}

impl TryFrom<SuggestRequest> for Query {
    type Error = Status;

    fn try_from(request: SuggestRequest) -> Result<Self, Status> {
        let defaults = SuggestOptions::default();
        let options = SuggestOptions {
            limit: read_limit(request.limit, defaults.limit)?,
            autocomplete: !request.whole_words,
            near: request.near.map(|near| checked_point(near.lat, near.lon)).transpose()?,
            filters: read_filters(request.filters.unwrap_or_default())?,
            ..defaults
        };
        Ok(Self::Suggest(shorten_if_too_long(&request.text).to_owned(), options))
    }
}

impl TryFrom<ReverseRequest> for Query {
    type Error = Status;

    fn try_from(request: ReverseRequest) -> Result<Self, Status> {
        let point = request.point.ok_or_else(|| Status::invalid_argument("`point` is required"))?;
        if !(0.0..=MAX_RADIUS).contains(&request.radius) {
            return Err(Status::invalid_argument(format!("`radius` must be from 0 to {MAX_RADIUS} metres")));
        }
        let defaults = ReverseOptions::default();
        let options = ReverseOptions {
            limit: read_limit(request.limit, defaults.limit)?,
            radius: if request.radius == 0.0 { defaults.radius } else { request.radius },
            filters: read_filters(request.filters.unwrap_or_default())?,
            ..defaults
        };
        Ok(Self::Reverse(checked_point(point.lat, point.lon)?, options))
    }
}

fn read_limit(limit: u32, default: usize) -> Result<usize, Status> {
    if limit == 0 { Ok(default) } else { checked_limit(limit as usize) }
}

fn read_filters(filters: proto::Filters) -> Result<Filters, Status> {
    let proto::Filters { types, postcodes, citycodes, departments, towns } = filters;
    let kinds = types.iter().map(|name| read_kind(name)).collect::<Result<_, _>>()?;
    Ok(Filters { kinds, postcodes, citycodes, departments, towns })
}

pub fn read_kind(name: &str) -> Result<Kind, Status> {
    let kinds = [Kind::HouseNumber, Kind::Street, Kind::Locality, Kind::Municipality];
    kinds.into_iter().find(|kind| kind.name() == name).ok_or_else(|| {
        Status::invalid_argument(format!("a type must be one of {}", kinds.map(Kind::name).join(", ")))
    })
}
