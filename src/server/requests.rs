//! Checks the texts of requests. A fault in one text is kept with it, so that it fails alone.

use tonic::Status;

use super::generated::{GeocodeRequest, Hints, ParseBatchRequest, ParseRequest, ParseStreamRequest};
use crate::client::proto::{MAX_BATCH_TEXTS, MAX_CELLS, MAX_ID_BYTES, shorten_if_too_long};
use crate::country::Country;
use crate::parser::{Cell, Input};
use crate::tagging::MAX_CHARACTERS;

/// Why a text does not reach the parser.
#[derive(Debug, Clone, Copy, thiserror::Error)]
pub enum TextRefusal {
    #[error("the text is not valid UTF-8")]
    TextNotUtf8,
    #[error("the id is not valid UTF-8")]
    IdNotUtf8,
    #[error("the id is longer than the limit of {MAX_ID_BYTES} bytes")]
    IdTooLong,
    #[error("the country must be empty, or one of {}", Vec::from_iter(Country::all().map(Country::code)).join(", "))]
    UnknownCountry,
    #[error("the text has more cells than the limit of {MAX_CELLS}")]
    TooManyCells,
    #[error("a cell's kind is unknown")]
    UnknownCellKind,
    #[error("the cells must be in order, within the text, and between its characters")]
    MisplacedCells,
}

/// One text that a caller sent, and what came with it.
#[derive(Default)]
pub struct RequestText {
    pub id: String,
    pub text: String,
    pub country: Option<Country>,
    pub cells: Vec<Cell>,
    pub omit_tokens: bool,
    pub refusal: Option<TextRefusal>,
}

impl RequestText {
    /// A text with no country, cells or id.
    pub fn plain(text: String) -> Self {
        ParseRequest { text: text.into(), ..Default::default() }.into()
    }

    /// `None` if it is refused.
    pub fn input(&self) -> Option<Input<'_>> {
        self.refusal.is_none().then(|| Input { text: &self.text, country: self.country, cells: &self.cells })
    }

    /// The answer to a text that has no `input`.
    pub fn refusal_status(&self) -> Status {
        Status::invalid_argument(self.refusal.map(|refusal| refusal.to_string()).unwrap_or_default())
    }

    fn refused(reason: TextRefusal) -> Self {
        Self { refusal: Some(reason), ..Self::default() }
    }

    fn check(ParseRequest { text, omit_tokens, country, cells }: ParseRequest) -> Result<Self, TextRefusal> {
        let text = String::from_utf8(text).map_err(|_| TextRefusal::TextNotUtf8)?;
        if text.len() > MAX_CHARACTERS && text.chars().nth(MAX_CHARACTERS).is_some() {
            // Left for the parser to refuse, so that every interface gives the same message.
            return Ok(Self { text: shorten_if_too_long(&text).to_owned(), ..Self::default() });
        }
        let country = if country.is_empty() { None } else { Some(read_country(&country)?) };
        if cells.len() > MAX_CELLS {
            return Err(TextRefusal::TooManyCells);
        }
        let cells: Vec<Cell> = cells
            .into_iter()
            .map(Cell::try_from)
            .collect::<Result<_, _>>()
            .map_err(|_| TextRefusal::UnknownCellKind)?;
        let are_in_text = cells.iter().all(|cell| text.get(cell.bytes.clone()).is_some());
        if !are_in_text || !cells.is_sorted_by(|cell, next| cell.bytes.end <= next.bytes.start) {
            return Err(TextRefusal::MisplacedCells);
        }
        Ok(Self { text, country, cells, omit_tokens, ..Self::default() })
    }
}

fn read_country(code: &[u8]) -> Result<Country, TextRefusal> {
    str::from_utf8(code).ok().and_then(Country::from_code).ok_or(TextRefusal::UnknownCountry)
}

impl From<ParseRequest> for RequestText {
    fn from(request: ParseRequest) -> Self {
        Self::check(request).unwrap_or_else(Self::refused)
    }
}

impl From<ParseStreamRequest> for RequestText {
    fn from(ParseStreamRequest { id, text, omit_tokens, country, cells }: ParseStreamRequest) -> Self {
        match String::from_utf8(id) {
            Ok(id) if id.len() > MAX_ID_BYTES => Self::refused(TextRefusal::IdTooLong),
            Ok(id) => Self { id, ..ParseRequest { text, omit_tokens, country, cells }.into() },
            Err(_) => Self::refused(TextRefusal::IdNotUtf8),
        }
    }
}

impl From<GeocodeRequest> for ParseBatchRequest {
    fn from(GeocodeRequest { texts, omit_tokens, country, hints }: GeocodeRequest) -> Self {
        Self { texts, omit_tokens, country, hints }
    }
}

pub fn batch_texts(request: ParseBatchRequest) -> Result<impl Iterator<Item = RequestText>, Status> {
    let ParseBatchRequest { texts, omit_tokens, country: mut batch_country, mut hints } = request;
    if texts.len() > MAX_BATCH_TEXTS {
        return Err(too_many_texts());
    }
    if !hints.is_empty() && hints.len() != texts.len() {
        return Err(Status::invalid_argument("the batch must have no hints, or as many as it has texts"));
    }
    hints.resize_with(texts.len(), Hints::default);
    // Each text gets a copy, so a huge code is cut short. It stays unknown.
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
