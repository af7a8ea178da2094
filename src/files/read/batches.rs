//! Reads rows from Arrow batches, which come from a Parquet file or a data frame.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, RecordBatch, make_array};
use arrow_cast::display::{ArrayFormatter, FormatOptions};
use arrow_schema::{ArrowError, DataType, SchemaRef};

use super::header::OPENING_ROWS;
use super::options::ReadOptions;
use super::table::{SAMPLED_CHARACTERS, layout_under};
use crate::files::error::FileError;
use crate::files::layout::Layout;
use crate::files::own_names::OwnNames;
use crate::files::rows::{Kind, Rows};

pub struct Batches {
    pub schema: SchemaRef,
    pub layout: Arc<Layout>,
    /// An output that takes the batches as they are needs no text of their lists, structs or bytes.
    pub decodes_all_columns: bool,
}

impl Batches {
    /// Finds the address's columns from the rows of the `first` batches.
    pub fn open(
        schema: SchemaRef,
        first: &[RecordBatch],
        options: &ReadOptions,
        own: &OwnNames,
    ) -> Result<(Self, Vec<String>), FileError> {
        let mut sample: Vec<Vec<String>> = Vec::new();
        for batch in first {
            let start = sample.len();
            let rows = batch.num_rows().min(OPENING_ROWS - start);
            sample.resize(start + rows, Vec::new());
            for array in batch.slice(0, rows).columns() {
                let array = with_utc_offset(array)?;
                // What cannot be shown is no address.
                let column = ShownColumn::new(&array).ok();
                let mut text = String::new();
                for (index, row) in sample[start..].iter_mut().enumerate() {
                    let is_shown =
                        column.as_ref().is_some_and(|column| column.show(index, &mut text).is_ok());
                    row.push(text.chars().take(if is_shown { SAMPLED_CHARACTERS } else { 0 }).collect());
                }
            }
        }
        let names = schema.fields().iter().map(|field| field.name().clone()).collect();
        let (layout, remarks) = layout_under(Some(names), &sample, options, own)?;
        Ok((Self { schema, layout: layout.into(), decodes_all_columns: true }, remarks))
    }

    pub fn decode(&self, batch: &RecordBatch, rows_before: usize, rows: &mut Rows) -> Result<(), FileError> {
        let is_decoded = |index: usize| {
            let kind = batch.column(index).data_type();
            self.decodes_all_columns
                || self.layout.address.contains(index)
                || !(kind.is_nested() || kind.is_binary())
        };
        let arrays = batch.columns().iter().map(with_utc_offset).collect::<Result<Vec<_>, _>>()?;
        let column = |(index, array)| is_decoded(index).then(|| ShownColumn::new(array)).transpose();
        let columns = arrays.iter().enumerate().map(column).collect::<Result<Vec<_>, _>>()?;
        let mut text = String::new();
        for index in 0..batch.num_rows() {
            for column in &columns {
                match column {
                    Some(column) => {
                        let kind = column.show(index, &mut text)?;
                        rows.push_value(&text, kind);
                    }
                    None => rows.push_value("", Kind::Text),
                }
            }
            rows.end_row(rows_before + index + 1, &self.layout, None);
        }
        Ok(())
    }
}

/// The same instants in UTC, since a named time zone would need a database of them.
fn with_utc_offset(array: &ArrayRef) -> Result<ArrayRef, ArrowError> {
    let DataType::Timestamp(unit, Some(_)) = array.data_type() else { return Ok(array.clone()) };
    let data = array.to_data().into_builder().data_type(DataType::Timestamp(*unit, Some("+00:00".into())));
    Ok(make_array(data.build()?))
}

struct ShownColumn<'a> {
    array: &'a ArrayRef,
    formatter: ArrayFormatter<'a>,
    /// Whether its values read as JSON's numbers and booleans do.
    is_like_json: bool,
}

impl<'a> ShownColumn<'a> {
    fn new(array: &'a ArrayRef) -> Result<Self, ArrowError> {
        const OPTIONS: FormatOptions = FormatOptions::new();
        let is_like_json = array.data_type().is_numeric() || *array.data_type() == DataType::Boolean;
        Ok(Self { array, formatter: ArrayFormatter::try_new(array, &OPTIONS)?, is_like_json })
    }

    /// Replaces `text` with that of a value.
    fn show(&self, index: usize, text: &mut String) -> Result<Kind, ArrowError> {
        text.clear();
        // Some programs store text as bytes. Other bytes are shown in hexadecimal.
        let bytes = self.array.as_binary_opt::<i32>().filter(|bytes| bytes.is_valid(index));
        match bytes.and_then(|bytes| str::from_utf8(bytes.value(index)).ok()) {
            Some(decoded) if !decoded.contains('\0') => text.push_str(decoded),
            _ => self.formatter.value(index).write(text)?,
        }
        Ok(match text.as_str() {
            "" if self.array.is_null(index) => Kind::Null,
            "NaN" | "inf" | "-inf" => Kind::Text,
            _ if self.is_like_json => Kind::Json,
            _ => Kind::Text,
        })
    }
}
