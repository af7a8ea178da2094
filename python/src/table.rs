//! The `Table` class, and the Arrow columns of parses.

use std::sync::Arc;

use arrow_array::builder::{ArrayBuilder, ListBuilder, StringBuilder};
use arrow_array::ffi::FFI_ArrowSchema;
use arrow_array::ffi_stream::FFI_ArrowArrayStream;
use arrow_array::{Array, ArrayRef, BooleanArray, Float32Array, RecordBatch, RecordBatchIterator};
use arrow_schema::SchemaRef;
use facteur::{Country, Field, Parse};
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use crate::column::{SCHEMA_CAPSULE, STREAM_CAPSULE, arrow_error};
use crate::rows::{Chunk, Outcome};

/// Results with a row for each text. `polars.DataFrame`, `pyarrow.table` and DuckDB's queries take it as it is.
#[pyclass(frozen, module = "facteur")]
pub struct Table {
    /// Never empty.
    batches: Vec<RecordBatch>,
    /// That of the input, if it came from pandas.
    pandas_index: Option<Py<PyAny>>,
}

impl Table {
    /// `batches` are the results for `input`.
    pub fn new(input: &Bound<PyAny>, batches: Vec<RecordBatch>) -> PyResult<Self> {
        let pandas_index = if input.get_type().hasattr("iloc")? { input.getattr_opt("index")? } else { None };
        Ok(Self { batches, pandas_index: pandas_index.map(Bound::unbind) })
    }

    fn schema(&self) -> SchemaRef {
        self.batches[0].schema()
    }
}

#[pymethods]
impl Table {
    #[getter]
    fn column_names(&self) -> Vec<String> {
        self.schema().fields().iter().map(|field| field.name().clone()).collect()
    }

    /// A pandas data frame. If the texts were a pandas series it has their index, so that a join lines the rows up.
    fn to_pandas<'py>(table: &Bound<'py, Self>) -> PyResult<Bound<'py, PyAny>> {
        let frame =
            table.py().import("pyarrow")?.call_method1("table", (table,))?.call_method0("to_pandas")?;
        if let Some(index) = &table.get().pandas_index {
            frame.setattr("index", index)?;
        }
        Ok(frame)
    }

    fn __len__(&self) -> usize {
        self.batches.iter().map(RecordBatch::num_rows).sum()
    }

    fn __repr__(&self) -> String {
        format!("<facteur.Table of {} rows: {}>", self.__len__(), self.column_names().join(", "))
    }

    fn __arrow_c_schema__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyCapsule>> {
        let schema = FFI_ArrowSchema::try_from(&*self.schema()).map_err(arrow_error)?;
        PyCapsule::new_with_value(py, schema, SCHEMA_CAPSULE)
    }

    /// The interface lets a producer ignore `requested_schema`, and the consumer then casts.
    #[pyo3(signature = (requested_schema = None))]
    fn __arrow_c_stream__<'py>(
        &self,
        py: Python<'py>,
        #[allow(unused_variables)] requested_schema: Option<Bound<PyAny>>,
    ) -> PyResult<Bound<'py, PyCapsule>> {
        let reader = RecordBatchIterator::new(self.batches.clone().into_iter().map(Ok), self.schema());
        PyCapsule::new_with_value(py, FFI_ArrowArrayStream::new(Box::new(reader)), STREAM_CAPSULE)
    }
}

/// The named columns of one batch.
#[derive(Default)]
pub struct Columns(Vec<(String, ArrayRef)>);

impl Columns {
    /// Those that `facteur parse` adds to a CSV file, and `abroad`.
    pub fn of_parses(chunk: &Chunk, labels: &[String], with_normalized: bool) -> Self {
        let outcomes: Vec<_> = chunk.outcomes().collect();
        let parses = || outcomes.iter().map(Outcome::parse);
        let mut columns = Self::default();
        columns.add_fields("", labels, parses(), |field| field.text);
        columns.add_texts("query", parses().map(|parse| parse.map(Parse::query)));
        columns
            .add("confidence", Float32Array::from_iter(parses().map(|parse| parse.map(Parse::confidence))));
        columns.add_texts("error", outcomes.iter().map(Outcome::error));
        columns.add_texts("citycode", parses().map(|parse| parse.map(Parse::citycode)));
        columns.add_texts("country", parses().map(|parse| parse?.country().map(Country::code)));
        columns.add("abroad", BooleanArray::from_iter(parses().map(|parse| parse.map(Parse::is_abroad))));
        if with_normalized {
            columns.add_fields("normalized_", labels, parses(), |field| field.normalized);
        }
        columns
    }

    pub fn add(&mut self, name: &str, array: impl Array + 'static) {
        self.0.push((name.to_owned(), Arc::new(array)));
    }

    /// An empty text is a null.
    pub fn add_texts<'a>(
        &mut self,
        name: &str,
        texts: impl ExactSizeIterator<Item = Option<&'a str>> + Clone,
    ) {
        let bytes = texts.clone().flatten().map(str::len).sum();
        let mut builder = StringBuilder::with_capacity(texts.len(), bytes);
        builder.extend(texts.map(|text| text.filter(|text| !text.is_empty())));
        self.add(name, builder.finish());
    }

    pub fn add_lists(
        &mut self,
        name: &str,
        lists: impl Iterator<Item = Option<impl Iterator<Item: AsRef<str>>>>,
    ) {
        let mut builder = ListBuilder::new(StringBuilder::new());
        builder.extend(lists.map(|list| list.map(|texts| texts.map(Some))));
        self.add(name, builder.finish());
    }

    /// Adds a column for each label, in one pass over the parses.
    fn add_fields<'a>(
        &mut self,
        prefix: &str,
        labels: &[String],
        parses: impl ExactSizeIterator<Item = Option<Parse<'a>>>,
        value: impl Fn(Field<'a>) -> &'a str,
    ) {
        let rows = parses.len();
        let mut builders: Vec<_> = labels.iter().map(|_| StringBuilder::with_capacity(rows, 0)).collect();
        for (row, parse) in parses.enumerate() {
            for field in parse.into_iter().flat_map(Parse::fields).filter(|&field| !value(field).is_empty()) {
                if let Some(label) = labels.iter().position(|label| label == field.label) {
                    // Most columns are nearly empty, so their nulls are added in runs.
                    pad_with_nulls(&mut builders[label], row);
                    builders[label].append_value(value(field));
                }
            }
        }
        for (label, mut builder) in labels.iter().zip(builders) {
            pad_with_nulls(&mut builder, rows);
            self.add(&format!("{prefix}{label}"), builder.finish());
        }
    }

    pub fn into_batch(self) -> PyResult<RecordBatch> {
        let nullable_columns = self.0.into_iter().map(|(name, array)| (name, array, true));
        RecordBatch::try_from_iter_with_nullable(nullable_columns).map_err(arrow_error)
    }
}

fn pad_with_nulls(builder: &mut StringBuilder, rows: usize) {
    if builder.len() < rows {
        builder.append_nulls(rows - builder.len());
    }
}
