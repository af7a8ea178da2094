//! The `Table` class.

use arrow_array::ffi::FFI_ArrowSchema;
use arrow_array::ffi_stream::FFI_ArrowArrayStream;
use arrow_array::{RecordBatch, RecordBatchIterator};
use arrow_schema::SchemaRef;
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use crate::column::{SCHEMA_CAPSULE, STREAM_CAPSULE, arrow_error};

/// Results with a row for each text. `polars.DataFrame`, `pyarrow.table` and DuckDB's queries take it as it is.
#[pyclass(frozen, module = "facteur")]
pub struct Table {
    /// Never empty.
    batches: Vec<RecordBatch>,
    /// That of the input, if it came from pandas.
    pandas_index: Option<Py<PyAny>>,
    /// The columns of a table that were read as its address, each as `role=name`.
    #[pyo3(get)]
    address_columns: Vec<String>,
}

impl Table {
    /// `batches` are the results for `input`.
    pub fn new(input: &Bound<PyAny>, batches: Vec<RecordBatch>) -> PyResult<Self> {
        let pandas_index = if input.get_type().hasattr("iloc")? { input.getattr_opt("index")? } else { None };
        Ok(Self { batches, pandas_index: pandas_index.map(Bound::unbind), address_columns: Vec::new() })
    }

    pub fn with_address_columns(self, address_columns: Vec<String>) -> Self {
        Self { address_columns, ..self }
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

    /// A pandas data frame. If the input came from pandas it has its index, so that a join lines the rows up.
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
