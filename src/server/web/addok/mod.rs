//! The interface of addok, which the national address API also has: `/search`, `/reverse`, and each for a CSV file.

mod columns;
mod csv;
mod geojson;
mod parameters;

use std::sync::Arc;

use axum::extract::State;
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Extension, Router};
use http::Uri;
use http::header::CONTENT_TYPE;
use serde_json::json;
use tonic::Status;

use self::parameters::Parameters;
use super::error::{http_status, response_with_body};
use crate::country::france::cells::is_postcode;
use crate::geocode::{Filters, ReverseOptions, SuggestOptions};
use crate::parser::{Cell, CellKind};
use crate::server::call::Call;
use crate::server::lookup::Query;
use crate::server::requests::Text;
use crate::server::service::Service;
use crate::tagging::plain_words;

pub fn routes() -> Router<Arc<Service>> {
    let routes = [
        ("/search", get(search)),
        ("/reverse", get(reverse)),
        ("/search/csv", post(csv::geocode)),
        ("/reverse/csv", post(csv::geocode)),
    ];
    routes.into_iter().fold(Router::new(), |router, (path, route)| {
        router.route(path, route.clone()).route(&format!("{path}/"), route)
    })
}

/// With the members of addok's errors, and those of the national service's.
pub fn error_response(status: &Status) -> Response {
    let (code, message) = (http_status(status.code()), status.message());
    let body = json!({
        "title": code.canonical_reason(), "description": message,
        "code": code.as_u16(), "message": message, "detail": [message],
    });
    response_with_body(status, body)
}

/// A route's failure.
struct Error(Status);

impl From<Status> for Error {
    fn from(status: Status) -> Self {
        Self(status)
    }
}

impl IntoResponse for Error {
    fn into_response(self) -> Response {
        error_response(&self.0)
    }
}

async fn search(
    State(service): State<Arc<Service>>,
    Extension(call): Extension<Arc<Call>>,
    uri: Uri,
) -> Result<Response, Error> {
    let parameters = Parameters::of_url(&uri)?;
    let text = parameters.text()?.to_owned();
    let defaults = SuggestOptions::default();
    let options = SuggestOptions {
        limit: parameters.limit(defaults.limit)?,
        autocomplete: parameters.autocomplete()?,
        near: parameters.point()?,
        filters: parameters.filters()?,
        ..defaults
    };
    let write = geojson::writer(Some(text.clone()), options.limit);
    let to_geocode = with_place(&text, &options.filters);
    Ok(json_response(service.look_up(&call, Query::Search(text, to_geocode, options), write).await?))
}

async fn reverse(
    State(service): State<Arc<Service>>,
    Extension(call): Extension<Arc<Call>>,
    uri: Uri,
) -> Result<Response, Error> {
    let parameters = Parameters::of_url(&uri)?;
    let point =
        parameters.point()?.ok_or_else(|| Status::invalid_argument("`lat` and `lon` are required"))?;
    let defaults = ReverseOptions::default();
    let options = ReverseOptions {
        limit: parameters.limit(defaults.limit)?,
        filters: parameters.filters()?,
        ..defaults
    };
    let write = geojson::writer(None, options.limit);
    Ok(json_response(service.look_up(&call, Query::Reverse(point, options), write).await?))
}

fn json_response(json: Vec<u8>) -> Response {
    ([(CONTENT_TYPE, "application/json; charset=utf-8")], json).into_response()
}

/// Clients send the street in `q` and its place as a filter. So a filter with one value joins the text, as a cell.
fn with_place(typed: &str, filters: &Filters) -> Text {
    let mut text = Text { text: typed.to_owned(), ..Text::default() };
    let words = plain_words(typed);
    for (values, kind) in [
        (&filters.postcodes, CellKind::Postcode),
        (&filters.towns, CellKind::Town),
        (&filters.departments, CellKind::Department),
        (&filters.citycodes, CellKind::Citycode),
    ] {
        let [value] = &values[..] else { continue };
        let is_typed = match kind {
            // Another one too, which must then count against the places that pass the filter.
            CellKind::Postcode => words.split(' ').any(is_postcode),
            // Not anywhere in the text, since the Rue de Brest may be in Brest.
            CellKind::Town => words == plain_words(value),
            _ => false,
        };
        if !is_typed {
            let start = text.text.len() + 1;
            text.text.extend(["\n", value]);
            text.cells.push(Cell { bytes: start..text.text.len(), kind });
        }
    }
    text
}
