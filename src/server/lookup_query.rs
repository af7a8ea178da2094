//! What a suggestion, a search or a reverse look-up asks for, once its request is checked.

use tonic::Status;

use super::requests::RequestText;
use crate::client::proto::{self, ReverseRequest, SuggestRequest, shorten_if_too_long};
use crate::geocode::{Coordinates, Filters, Kind, MAX_LIMIT, MAX_RADIUS, ReverseOptions, SuggestOptions};

pub enum LookupQuery {
    Suggest(String, SuggestOptions),
    /// addok's search: the typed text, for suggestions, and the same with its filters' place, to geocode.
    Search(String, RequestText, SuggestOptions),
    Reverse(Coordinates, ReverseOptions),
}

impl LookupQuery {
    pub fn limit_and_filters(&self) -> (usize, &Filters) {
        match self {
            Self::Suggest(_, options) | Self::Search(.., options) => (options.limit, &options.filters),
            Self::Reverse(_, options) => (options.limit, &options.filters),
        }
    }
}

impl TryFrom<SuggestRequest> for LookupQuery {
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

impl TryFrom<ReverseRequest> for LookupQuery {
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

/// `limit`, if a look-up can give so many results.
pub fn checked_limit(limit: usize) -> Result<usize, Status> {
    match limit {
        1..=MAX_LIMIT => Ok(limit),
        _ => Err(Status::invalid_argument(format!("`limit` must be from 1 to {MAX_LIMIT}"))),
    }
}

pub fn checked_point(lat: f64, lon: f64) -> Result<Coordinates, Status> {
    Coordinates::new(lat, lon).ok_or_else(|| {
        Status::invalid_argument("a point needs a `lat` from -90 to 90, and a `lon` from -180 to 180")
    })
}
