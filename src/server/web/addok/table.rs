//! An uploaded file, what its form asks, and the answer for each row.

use std::sync::Arc;

use bytes::Bytes;
use tonic::Status;

use super::columns::{AddokColumn, UploadOutcome};
use super::parameters::Parameters;
use crate::files::reverse::{point_in, point_of};
use crate::files::{FileError, ReadOptions, Row, Upload};
use crate::geocode::{Found, Geocoder, IndexError, ReverseOptions, SuggestOptions};
use crate::parser::{Input, Parse};
use crate::server::index_error::index_failure;
use crate::server::lookup::StepLimit;
use crate::server::scheduler::Pipeline;

pub struct UploadedTable {
    pub upload: Upload,
    geocoder: Arc<Geocoder>,
    columns: Vec<AddokColumn>,
    is_reverse: bool,
    /// The columns of a point near each address.
    near: Option<[usize; 2]>,
}

enum RowLookup<'a> {
    Done(Found<'a>),
    /// The row holds no address or point.
    Empty,
    Unreadable,
}

impl UploadedTable {
    pub fn open(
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
        let all = AddokColumn::all(is_reverse);
        let names = all.iter().map(|column| column.name).collect();
        let columns = AddokColumn::chosen(all, &Vec::from_iter(parameters.list("result_columns")))?;
        let added = columns.iter().map(|column| column.name).collect();
        let upload = Upload::open(file, options, names, added).map_err(unreadable)?;
        let index_of = |name: &str| {
            let index = upload.names().iter().position(|own| own == name);
            index.ok_or_else(|| Status::invalid_argument(format!("the file has no column {name:?}")))
        };
        let near = match point.filter(|_| !is_reverse) {
            Some([lat, lon]) => Some([index_of(lat)?, index_of(lon)?]),
            None => None,
        };
        Ok(Self { upload, geocoder, columns, is_reverse, near })
    }

    /// Whether a row takes steps in the index, besides any geocoding.
    pub fn has_lookups(&self) -> bool {
        self.is_reverse || self.near.is_some()
    }

    pub fn first_step_limit(&self) -> StepLimit {
        if self.is_reverse { StepLimit::FIRST_REVERSE } else { StepLimit::FIRST_SUGGEST }
    }

    /// The row's address, if it is to be parsed.
    pub fn input<'a>(&self, row: Row<'a>) -> Option<Input<'a>> {
        (!self.is_reverse && row.fault().is_none()).then(|| row.input())
    }

    /// Writes the row and its results, or nothing if it needs more than `steps`.
    pub fn write_row(
        &self,
        row: Row,
        parse: Option<Parse>,
        steps: StepLimit,
        pipeline: &Pipeline,
        output: &mut Vec<u8>,
    ) -> Result<(), IndexError> {
        let outcome = match self.look_up(row, parse, steps, pipeline)? {
            RowLookup::Done(found) if steps.needs_retry(&found) => return Ok(()),
            RowLookup::Done(found) => UploadOutcome::of(&found.features)?,
            RowLookup::Empty => UploadOutcome::Skipped,
            RowLookup::Unreadable => UploadOutcome::Error,
        };
        self.upload.write_row(row, self.columns.iter().map(|column| column.value(&outcome)), output);
        Ok(())
    }

    fn look_up(
        &self,
        row: Row,
        parse: Option<Parse>,
        StepLimit(max_steps): StepLimit,
        pipeline: &Pipeline,
    ) -> Result<RowLookup<'_>, IndexError> {
        match parse {
            Some(_) if row.text().trim().is_empty() => Ok(RowLookup::Empty),
            Some(parse) => self.search(row, parse, max_steps, pipeline).map(RowLookup::Done),
            None if self.is_reverse && row.fault().is_none() => match point_of(row) {
                Ok(Some(point)) => {
                    let options = ReverseOptions { max_steps, ..ReverseOptions::default() };
                    self.geocoder.reverse(point, &options).map(RowLookup::Done)
                }
                Ok(None) => Ok(RowLookup::Empty),
                Err(_) => Ok(RowLookup::Unreadable),
            },
            None => Ok(RowLookup::Unreadable),
        }
    }

    /// Suggestions are slower than geocoding, so only a row with a point gets them.
    fn search(
        &self,
        row: Row,
        parse: Parse,
        max_steps: usize,
        pipeline: &Pipeline,
    ) -> Result<Found<'_>, IndexError> {
        let location = self.geocoder.locate_parse(pipeline.parser.gazetteer(), parse)?;
        let options = SuggestOptions {
            limit: if location.is_trusted() { 1 } else { 2 },
            autocomplete: false,
            near: self.near.and_then(|columns| point_in(row, columns).ok()?),
            max_steps,
            ..SuggestOptions::default()
        };
        self.geocoder.best_matches(&location, options.near.map(|_| row.text()), &options)
    }
}

/// The reader's advice names flags, which here are fields of the form.
pub fn unreadable(error: FileError) -> Status {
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
