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
use crate::files::rows::{Rows, ValueKind};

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
        // The text of any other column serves only to name a row in the report.
        let is_needed = |index: usize| self.decodes_all_columns || self.layout.address.may_read(index);
        let unreadable = |index: usize, error: ArrowError| {
            FileError::Content(format!(
                "its column {:?} cannot be read as text: {error}",
                self.layout.names[index]
            ))
        };
        let arrays = batch.columns().iter().map(with_utc_offset).collect::<Result<Vec<_>, _>>()?;
        let mut columns = Vec::new();
        for (index, array) in arrays.iter().enumerate() {
            columns.push(match array.data_type() {
                _ if is_needed(index) => {
                    Some(ShownColumn::new(array).map_err(|error| unreadable(index, error))?)
                }
                kind if kind.is_nested() || kind.is_binary() => None,
                _ => ShownColumn::new(array).ok(),
            });
        }
        let mut text = String::new();
        for row in 0..batch.num_rows() {
            for (index, column) in columns.iter().enumerate() {
                match column.as_ref().map(|column| column.show(row, &mut text)) {
                    Some(Ok(kind)) => rows.push_value(&text, kind),
                    Some(Err(error)) if is_needed(index) => return Err(unreadable(index, error)),
                    _ => rows.push_value("", ValueKind::Text),
                }
            }
            let bytes_in = |index: usize| columns.get(index)?.as_ref()?.bytes(row);
            let is_garbled = |&index: &usize| bytes_in(index).is_some_and(|bytes| as_text(bytes).is_none());
            let garbled = self.layout.address.indexes().find(is_garbled);
            let fault =
                garbled.map(|index| format!("{:?} holds bytes that are not UTF-8", self.layout.names[index]));
            rows.end_row(rows_before + row + 1, &self.layout, fault);
        }
        Ok(())
    }
}

fn as_text(bytes: &[u8]) -> Option<&str> {
    str::from_utf8(bytes).ok().filter(|text| !text.contains('\0'))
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
    /// If it is a dictionary of bytes: its values, and which of them each row has.
    dictionary: Option<(&'a ArrayRef, Vec<usize>)>,
    /// Whether its values read as JSON's numbers and booleans do.
    is_like_json: bool,
}

impl<'a> ShownColumn<'a> {
    fn new(array: &'a ArrayRef) -> Result<Self, ArrowError> {
        const OPTIONS: FormatOptions = FormatOptions::new();
        let is_like_json = array.data_type().is_numeric() || *array.data_type() == DataType::Boolean;
        let dictionary = (array.as_any_dictionary_opt())
            .filter(|dictionary| {
                dictionary.values().data_type().is_binary() && !dictionary.values().is_empty()
            })
            .map(|dictionary| (dictionary.values(), dictionary.normalized_keys()));
        Ok(Self { array, formatter: ArrayFormatter::try_new(array, &OPTIONS)?, dictionary, is_like_json })
    }

    /// A value that is stored as bytes, as some programs store text.
    fn bytes(&self, row: usize) -> Option<&'a [u8]> {
        const UUID_BYTES: i32 = 16;
        let (array, index) =
            self.dictionary.as_ref().map_or((self.array, row), |(values, keys)| (*values, keys[row]));
        let bytes = match array.data_type() {
            DataType::Binary => array.as_binary::<i32>().value(index),
            DataType::LargeBinary => array.as_binary::<i64>().value(index),
            DataType::BinaryView => array.as_binary_view().value(index),
            DataType::FixedSizeBinary(size) if *size != UUID_BYTES => {
                array.as_fixed_size_binary().value(index)
            }
            _ => return None,
        };
        self.array.is_valid(row).then_some(bytes)
    }

    /// Replaces `text` with that of a value.
    fn show(&self, index: usize, text: &mut String) -> Result<ValueKind, ArrowError> {
        text.clear();
        match self.bytes(index).and_then(as_text) {
            Some(decoded) => text.push_str(decoded),
            // Other bytes are shown in hexadecimal.
            None => self.formatter.value(index).write(text)?,
        }
        Ok(match text.as_str() {
            "" if self.array.is_null(index) => ValueKind::Null,
            "NaN" | "inf" | "-inf" => ValueKind::Text,
            _ if self.is_like_json => ValueKind::Json,
            _ => ValueKind::Text,
        })
    }
}
