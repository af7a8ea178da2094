//! `/search/csv` and `/reverse/csv`. The file stays in memory, and its rows wait their turn as a stream's do.

use std::convert::Infallible;
use std::sync::Arc;

use axum::Extension;
use axum::extract::State;
use axum::response::{IntoResponse, Response};
use bytes::Bytes;
use futures::stream::{self, FuturesOrdered, StreamExt};
use http::HeaderMap;
use http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use multer::Multipart;
use tonic::Status;

use super::chunk::{self, RESULT_BYTES};
use super::error::AddokError;
use super::parameters::Parameters;
use super::table::{UploadedTable, unreadable};
use crate::server::call::Call;
use crate::server::method::Method;
use crate::server::service::Service;

const MAX_ROWS: usize = 200_000;
/// Short rows under a very wide header would otherwise make gigabytes.
const MAX_ANSWER_BYTES: usize = 128 << 20;
const MAX_FORM_FIELDS: usize = 200;
const MAX_FIELD_BYTES: usize = 1024;
/// Several must fit in a connection's share of the queue, so that reading overlaps with computing.
const CHUNK_ROWS: usize = 32;
const CHUNKS_IN_FLIGHT: usize = 64;

pub async fn geocode(
    State(service): State<Arc<Service>>,
    Extension(call): Extension<Arc<Call>>,
    headers: HeaderMap,
    body: Bytes,
) -> Result<Response, AddokError> {
    let geocoder = service.geocoder()?;
    let (file, parameters) = read_form(&headers, body).await?;
    let file_bytes = file.len();
    let lines = memchr::memchr_iter(b'\n', &file).count().min(MAX_ROWS);
    let mut charge = call.peer.account.reserve(2 * file_bytes + lines * RESULT_BYTES)?;
    let table =
        Arc::new(UploadedTable::open(file, &parameters, geocoder, call.method == Method::AddokReverseCsv)?);

    let mut output = table.upload.header();
    let mut chunks = table.upload.chunks(CHUNK_ROWS).map_err(unreadable)?.fuse();
    let mut in_flight = FuturesOrdered::new();
    let mut total_rows = 0;
    loop {
        while in_flight.len() < CHUNKS_IN_FLIGHT
            && let Some(rows) = chunks.next()
        {
            let rows = rows.map_err(unreadable)?;
            total_rows += rows.iter().len();
            if total_rows > MAX_ROWS {
                return Err(
                    Status::out_of_range(format!("the file has over {MAX_ROWS} rows; split it")).into()
                );
            }
            in_flight.push_back(chunk::answer(&service, &call, table.clone(), rows));
        }
        let Some(rendered) = in_flight.next().await.transpose()? else { break };
        if output.len() + rendered.len() > MAX_ANSWER_BYTES {
            let problem = format!("the answer would be over {} MiB; split the file", MAX_ANSWER_BYTES >> 20);
            return Err(Status::out_of_range(problem).into());
        }
        charge.grow_to(file_bytes + output.len() + rendered.len())?;
        output.extend(rendered);
    }
    let headers = [
        (CONTENT_TYPE, "text/csv; charset=utf-8"),
        (CONTENT_DISPOSITION, "attachment; filename=\"geocoded.csv\""),
    ];
    Ok((headers, output).into_response())
}

/// Returns the file, which is the field `data`, and the other fields.
async fn read_form(headers: &HeaderMap, body: Bytes) -> Result<(Bytes, Parameters), Status> {
    let malformed =
        || Status::invalid_argument("the body must be multipart/form-data, with one file in `data`");
    let content_type = headers.get(CONTENT_TYPE).and_then(|value| value.to_str().ok()).unwrap_or_default();
    let boundary = multer::parse_boundary(content_type).map_err(|_| malformed())?;
    let mut form = Multipart::new(stream::iter([Ok::<_, Infallible>(body)]), boundary);
    let mut file = None;
    let mut parameters = Parameters::default();
    while let Some(field) = form.next_field().await.map_err(|_| malformed())? {
        let name = field.name().unwrap_or_default().trim_end_matches("[]").to_owned();
        let value = field.bytes().await.map_err(|_| malformed())?;
        if name == "data" {
            if file.replace(value).is_some() {
                return Err(malformed());
            }
        } else if parameters.0.len() < MAX_FORM_FIELDS && name.len() + value.len() <= MAX_FIELD_BYTES {
            parameters.0.push((name, String::from_utf8_lossy(&value).into_owned()));
        } else {
            return Err(Status::invalid_argument(format!(
                "besides `data`, the form may have {MAX_FORM_FIELDS} fields of {MAX_FIELD_BYTES} bytes"
            )));
        }
    }
    Ok((file.ok_or_else(malformed)?, parameters))
}
