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
use tonic::{Code, Status};

use super::Error;
use super::columns::{Column, Outcome};
use super::parameters::Parameters;
use crate::files::reverse::{point_in, point_of};
use crate::files::{FileError, ReadOptions, Row, Rows, Upload};
use crate::geocode::{Geocoder, IndexError, ReverseOptions, SuggestOptions};
use crate::parser::{Input, Parse};
use crate::server::call::Call;
use crate::server::lookup::{FIRST_REVERSE_STEPS, FIRST_SUGGEST_STEPS, STEPS_PER_COST};
use crate::server::method::Method;
use crate::server::scheduler::{Pipeline, Task};
use crate::server::service::Service;
use crate::server::texts::{GEOCODE_COST, index_failure, parse_cost};

const MAX_ROWS: usize = 200_000;
/// Short rows under a very wide header would otherwise make gigabytes.
const MAX_ANSWER_BYTES: usize = 128 << 20;
const MAX_FORM_FIELDS: usize = 200;
const MAX_FIELD_BYTES: usize = 1024;
/// About what the results add to a row.
const RESULT_BYTES: usize = 250;
/// A row's cost grows by one for each so many bytes of it.
const BYTES_PER_COST: usize = 256;
/// Several must fit in a connection's share of the queue, so that reading overlaps with computing.
const CHUNK_ROWS: usize = 32;
const CHUNKS_IN_FLIGHT: usize = 64;

/// An uploaded file, and what is asked of each row.
struct Table {
    upload: Upload,
    geocoder: Arc<Geocoder>,
    columns: Vec<Column>,
    is_reverse: bool,
    /// The columns of a point near each address.
    near: Option<[usize; 2]>,
}

struct Chunk {
    table: Arc<Table>,
    rows: Rows,
}

pub async fn geocode(
    State(service): State<Arc<Service>>,
    Extension(call): Extension<Arc<Call>>,
    headers: HeaderMap,
    body: Bytes,
) -> Result<Response, Error> {
    let geocoder = service.geocoder()?;
    let (file, parameters) = read_form(&headers, body).await?;
    let file_bytes = file.len();
    let lines = memchr::memchr_iter(b'\n', &file).count().min(MAX_ROWS);
    let mut charge = call.peer.account.reserve(2 * file_bytes + lines * RESULT_BYTES)?;
    let table = Arc::new(Table::open(file, &parameters, geocoder, call.method == Method::AddokReverseCsv)?);

    let mut output = table.upload.header(table.columns.iter().map(|column| column.name));
    let mut chunks = table.upload.chunks(CHUNK_ROWS).map_err(unreadable)?.fuse();
    let mut in_flight = FuturesOrdered::new();
    let mut total_rows = 0;
    loop {
        while in_flight.len() < CHUNKS_IN_FLIGHT
            && let Some(rows) = chunks.next()
        {
            let chunk = Chunk { table: table.clone(), rows: rows.map_err(unreadable)? };
            total_rows += chunk.items();
            if total_rows > MAX_ROWS {
                return Err(
                    Status::out_of_range(format!("the file has over {MAX_ROWS} rows; split it")).into()
                );
            }
            in_flight.push_back(service.run_in_turn(&call, chunk));
        }
        let Some(answers) = in_flight.next().await else { break };
        let rendered = answers?.into_bytes_unless_failed()?;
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

/// The field `data`, and the others.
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

/// The reader's advice names flags, which here are fields of the form.
fn unreadable(error: FileError) -> Status {
    let mut message = format!("the file cannot be used: {error}");
    if let FileError::CloseCall(close_call) = error {
        let choices = close_call.choices.iter().map(|choice| format!("columns={}", choice.join(" columns=")));
        message =
            format!("the file can be read in several ways; send {}", Vec::from_iter(choices).join(", or "));
    }
    let point_fields = message.replace("--column lat=NAME --column lon=NAME", "lat=NAME and lon=NAME");
    Status::invalid_argument(point_fields.replace("--column ", "columns="))
}

/// The form's `columns`, `postcode` and `citycode`, as values of `--column`.
fn address_columns(parameters: &Parameters) -> Vec<String> {
    let roles = ["postcode", "citycode"].map(|role| Some((role, parameters.first(role)?)));
    let roles = || roles.iter().flatten();
    let others = parameters.all("columns").filter(|column| roles().all(|(_, name)| name != column));
    others.map(str::to_owned).chain(roles().map(|(role, name)| format!("{role}={name}"))).collect()
}

impl Table {
    fn open(
        file: Bytes,
        parameters: &Parameters,
        geocoder: Arc<Geocoder>,
        is_reverse: bool,
    ) -> Result<Self, Status> {
        let point = parameters.lat_and_lon()?;
        if is_reverse || point.is_some() {
            geocoder.check_lookups().map_err(index_failure)?;
        }
        let to_read = match is_reverse {
            true => point.into_iter().flatten().map(str::to_owned).collect(),
            false => address_columns(parameters),
        };
        let options = ReadOptions { columns: to_read, has_points: is_reverse, ..ReadOptions::default() };
        let all = Column::all(is_reverse);
        let names = all.iter().map(|column| column.name).collect();
        let upload = Upload::open(file, options, names).map_err(unreadable)?;
        let index_of = |name: &str| {
            let index = upload.names().iter().position(|own| own == name);
            index.ok_or_else(|| Status::invalid_argument(format!("the file has no column {name:?}")))
        };
        let near = match point.filter(|_| !is_reverse) {
            Some([lat, lon]) => Some([index_of(lat)?, index_of(lon)?]),
            None => None,
        };
        let columns = Column::chosen(all, &Vec::from_iter(parameters.list("result_columns")))?;
        Ok(Self { upload, geocoder, columns, is_reverse, near })
    }

    /// Suggestions are slower than geocoding, so only a row with a point gets them.
    fn search(&self, row: Row, parse: Parse, pipeline: &Pipeline) -> Result<Outcome<'_>, IndexError> {
        if row.text().trim().is_empty() {
            return Ok(Outcome::Skipped);
        }
        let location = self.geocoder.locate_parse(pipeline.parser.gazetteer(), parse)?;
        let options = SuggestOptions {
            limit: if location.is_trusted() { 1 } else { 2 },
            autocomplete: false,
            near: self.near.and_then(|columns| point_in(row, columns).ok()?),
            max_steps: FIRST_SUGGEST_STEPS,
            ..SuggestOptions::default()
        };
        let text = options.near.map(|_| row.text());
        Outcome::of(&self.geocoder.best_matches(&location, text, &options)?.features)
    }

    fn reverse(&self, row: Row) -> Result<Outcome<'_>, IndexError> {
        match point_of(row) {
            Ok(Some(point)) => {
                Outcome::of(&self.geocoder.reverse(point, &ReverseOptions::default())?.features)
            }
            Ok(None) => Ok(Outcome::Skipped),
            Err(_) => Ok(Outcome::Error),
        }
    }
}

impl Task for Chunk {
    fn items(&self) -> usize {
        self.rows.iter().len()
    }

    fn cost(&self, item: usize) -> usize {
        let steps = match *self.table {
            Table { is_reverse: true, .. } => FIRST_REVERSE_STEPS,
            Table { near: Some(_), .. } => FIRST_SUGGEST_STEPS,
            _ => 0,
        };
        let geocoding = self.input(item).map_or(0, |input| parse_cost(input.text) + GEOCODE_COST);
        1 + geocoding + steps / STEPS_PER_COST + self.rows.bytes() / self.items() / BYTES_PER_COST
    }

    /// The rows, and the same again with their results.
    fn memory(&self) -> usize {
        2 * self.rows.bytes() + self.items() * (RESULT_BYTES + self.table.upload.names().len())
    }

    fn input(&self, item: usize) -> Option<Input<'_>> {
        let row = self.rows.get(item);
        (!self.table.is_reverse && row.fault().is_none()).then(|| row.input())
    }

    fn answer(
        &self,
        item: usize,
        parse: Result<Option<Parse>, Status>,
        pipeline: &Pipeline,
        output: &mut Vec<u8>,
    ) -> Result<(), Status> {
        let (table, row) = (&*self.table, self.rows.get(item));
        let outcome = match parse {
            Err(status) if status.code() != Code::InvalidArgument => return Err(status),
            Ok(Some(parse)) => table.search(row, parse, pipeline).map_err(index_failure)?,
            Ok(None) if row.fault().is_none() => table.reverse(row).map_err(index_failure)?,
            _ => Outcome::Error,
        };
        table.upload.write_row(row, table.columns.iter().map(|column| column.value(&outcome)), output);
        Ok(())
    }
}
