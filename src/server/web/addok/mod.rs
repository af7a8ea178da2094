//! The interface of addok, which the national address API also has: `/search`, `/reverse`, and each for a CSV file.

mod chunk;
mod columns;
mod csv;
mod error;
mod geojson;
mod parameters;
mod table;

use std::sync::Arc;

use axum::extract::State;
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Extension, Router};
use http::Uri;
use http::header::CONTENT_TYPE;
use tonic::Status;

use self::error::AddokError;
pub use self::error::error_response;
use self::parameters::Parameters;
use crate::country::france::cells::is_postcode;
use crate::geocode::{Filters, ReverseOptions, SuggestOptions};
use crate::parser::{Cell, CellKind};
use crate::server::call::Call;
use crate::server::lookup_query::LookupQuery;
use crate::server::requests::RequestText;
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

async fn search(
    State(service): State<Arc<Service>>,
    Extension(call): Extension<Arc<Call>>,
    uri: Uri,
) -> Result<Response, AddokError> {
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
    Ok(json_response(service.look_up(&call, LookupQuery::Search(text, to_geocode, options), write).await?))
}

async fn reverse(
    State(service): State<Arc<Service>>,
    Extension(call): Extension<Arc<Call>>,
    uri: Uri,
) -> Result<Response, AddokError> {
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
    Ok(json_response(service.look_up(&call, LookupQuery::Reverse(point, options), write).await?))
}

fn json_response(json: Vec<u8>) -> Response {
    ([(CONTENT_TYPE, "application/json; charset=utf-8")], json).into_response()
}

/// Clients send the street in `q` and its place as a filter. So a filter with one value joins the text, as a cell.
fn with_place(typed: &str, filters: &Filters) -> RequestText {
    let mut text = RequestText { text: typed.to_owned(), ..RequestText::default() };
    let words = plain_words(typed);
    for (values, kind) in [
        (&filters.postcodes, CellKind::Postcode),
        (&filters.towns, CellKind::Town),
        (&filters.departments, CellKind::Department),
        (&filters.citycodes, CellKind::Citycode),
    ] {
        let [value] = &values[..] else { continue };
        let is_typed = match kind {
            // A typed postcode is never overruled by the filter's. If they differ, nothing should be trusted.
            CellKind::Postcode => words.split(' ').any(is_postcode),
            // Only the whole text counts: `rue de Brest` with `city=Brest` still needs its town.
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
