//! The gRPC messages, their limits, and the way between them and the library's types.

use tonic::Code;

use crate::geocode::{self, Reason};
use crate::parser::{self, Input, SpanRef, TokenRef};
use crate::tagging::MAX_CHARACTERS;

#[allow(clippy::all, reason = "generated code")]
mod generated {
    tonic::include_proto!("facteur.v1");
    tonic::include_proto!("facteur.v1.serde");
}

pub use self::generated::*;

pub(crate) const DESCRIPTORS: &[u8] = tonic::include_file_descriptor_set!("descriptors");

pub const SERVICE_NAME: &str = "facteur.v1.AddressParser";
pub const MAX_BATCH_TEXTS: usize = 1000;
/// Twice what the texts of the largest legal batch can take.
pub const MAX_REQUEST_BYTES: usize = 8 << 20;
/// For a request with one text or none: three times what the largest legal one can take in JSON.
pub const MAX_SINGLE_REQUEST_BYTES: usize = 64 << 10;
pub const MAX_ID_BYTES: usize = 1024;
pub const MAX_CELLS: usize = 100;

/// Cuts a text that is too long to one character over the limit. It gets the same error, and takes less memory.
pub(crate) fn shorten_if_too_long(text: &str) -> &str {
    if text.len() <= MAX_CHARACTERS {
        return text;
    }
    text.char_indices().nth(MAX_CHARACTERS + 1).map_or(text, |(end, _)| &text[..end])
}

impl From<&Input<'_>> for Hints {
    fn from(input: &Input) -> Self {
        Self {
            country: input.country.map_or("", |country| country.code()).to_owned(),
            cells: input.cells.iter().map(Cell::from).collect(),
        }
    }
}

impl From<&parser::Cell> for Cell {
    fn from(cell: &parser::Cell) -> Self {
        let kind = match cell.kind {
            parser::CellKind::Line => CellKind::Unspecified,
            parser::CellKind::Postcode => CellKind::Postcode,
            parser::CellKind::Town => CellKind::Town,
            parser::CellKind::Department => CellKind::Department,
            parser::CellKind::Country => CellKind::Country,
            parser::CellKind::Citycode => CellKind::Citycode,
        };
        Self { byte_start: cell.bytes.start as u32, byte_end: cell.bytes.end as u32, kind: kind.into() }
    }
}

impl TryFrom<Cell> for parser::Cell {
    type Error = prost::UnknownEnumValue;

    fn try_from(cell: Cell) -> Result<Self, Self::Error> {
        let kind = match CellKind::try_from(cell.kind)? {
            CellKind::Unspecified => parser::CellKind::Line,
            CellKind::Postcode => parser::CellKind::Postcode,
            CellKind::Town => parser::CellKind::Town,
            CellKind::Department => parser::CellKind::Department,
            CellKind::Country => parser::CellKind::Country,
            CellKind::Citycode => parser::CellKind::Citycode,
        };
        Ok(Self { bytes: cell.byte_start as usize..cell.byte_end as usize, kind })
    }
}

impl From<Address> for parser::Address {
    fn from(address: Address) -> Self {
        let token = |token: Token| parser::Token {
            tag: token.tag,
            start: token.start as usize,
            end: token.end as usize,
        };
        let span = |span: Span| parser::Span {
            label: span.label,
            text: span.text,
            start: span.start as usize,
            end: span.end as usize,
            byte_start: span.byte_start as usize,
            byte_end: span.byte_end as usize,
            confidence: span.confidence,
        };
        Self {
            tokens: address.tokens.into_iter().map(token).collect(),
            spans: address.spans.into_iter().map(span).collect(),
            fields: address.fields,
            normalized: address.normalized,
            query: address.query,
            confidence: address.confidence,
            citycode: crate::Citycode::new(&address.citycode),
            country: crate::Country::from_code(&address.country),
            abroad: address.abroad,
        }
    }
}

impl From<TokenRef<'_>> for Token {
    fn from(token: TokenRef) -> Self {
        Self { tag: token.tag.into(), start: token.start as u32, end: token.end as u32 }
    }
}

impl From<SpanRef<'_>> for Span {
    fn from(span: SpanRef) -> Self {
        Self {
            label: span.label.into(),
            text: span.text.into(),
            start: span.start as u32,
            end: span.end as u32,
            byte_start: span.byte_start as u32,
            byte_end: span.byte_end as u32,
            confidence: span.confidence,
        }
    }
}

impl From<geocode::Location> for Location {
    fn from(location: geocode::Location) -> Self {
        Self {
            trusted: location.is_trusted(),
            reason: location.reason.map_or("", Reason::name).into(),
            position: location.position.map(Into::into),
            changes: location.changes.iter().map(|change| change.name().into()).collect(),
            base_date: location.base_date.map(|date| date.to_string()).unwrap_or_default(),
            candidates: location.candidates.into_iter().map(Into::into).collect(),
        }
    }
}

impl From<geocode::Position> for Position {
    fn from(position: geocode::Position) -> Self {
        Self {
            id: position.id,
            label: position.label,
            r#type: position.kind.name().into(),
            score: position.score,
            lat: position.lat,
            lon: position.lon,
            citycode: position.citycode,
            number: position.number,
            street: position.street,
            postcode: position.postcode,
            town: position.town,
            former_town: position.former_town,
            confidence: position.confidence,
            radius: position.radius,
        }
    }
}

impl TryFrom<&geocode::Feature<'_>> for Feature {
    type Error = geocode::IndexError;

    fn try_from(feature: &geocode::Feature) -> Result<Self, Self::Error> {
        let (x, y) = feature.projected().unzip();
        Ok(Self {
            id: feature.id(),
            label: feature.label(),
            r#type: feature.kind.name().into(),
            score: feature.score,
            lat: feature.lat,
            lon: feature.lon,
            citycode: feature.citycode.into(),
            number: feature.number(),
            street: feature.street.into(),
            postcode: feature.postcode.into(),
            town: feature.town.into(),
            former_town: feature.former_town.into(),
            former_citycode: feature.former_citycode.into(),
            district: feature.district.into(),
            name: feature.name(),
            context: feature.context(),
            distance: feature.distance,
            x,
            y,
            importance: feature.importance()?,
            ban_id: feature.ban_id()?.unwrap_or_default(),
        })
    }
}

/// As gRPC's documentation writes it.
pub fn code_name(code: Code) -> &'static str {
    match code {
        Code::Ok => "OK",
        Code::Cancelled => "CANCELLED",
        Code::Unknown => "UNKNOWN",
        Code::InvalidArgument => "INVALID_ARGUMENT",
        Code::DeadlineExceeded => "DEADLINE_EXCEEDED",
        Code::NotFound => "NOT_FOUND",
        Code::AlreadyExists => "ALREADY_EXISTS",
        Code::PermissionDenied => "PERMISSION_DENIED",
        Code::ResourceExhausted => "RESOURCE_EXHAUSTED",
        Code::FailedPrecondition => "FAILED_PRECONDITION",
        Code::Aborted => "ABORTED",
        Code::OutOfRange => "OUT_OF_RANGE",
        Code::Unimplemented => "UNIMPLEMENTED",
        Code::Internal => "INTERNAL",
        Code::Unavailable => "UNAVAILABLE",
        Code::DataLoss => "DATA_LOSS",
        Code::Unauthenticated => "UNAUTHENTICATED",
    }
}
