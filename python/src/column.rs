//! Reads a column of texts, or a table, where it lies: in Arrow buffers, or in Python strings.

use std::ffi::CStr;

use arrow_array::cast::AsArray;
use arrow_array::ffi::{FFI_ArrowArray, FFI_ArrowSchema, from_ffi};
use arrow_array::ffi_stream::{ArrayStreamReader, RecordBatchStreamReader};
use arrow_array::{Array, ArrayRef, RecordBatch, RecordBatchReader, make_array};
use arrow_schema::{ArrowError, DataType, SchemaRef};
use pyo3::exceptions::{PyImportError, PyTypeError, PyUnicodeError, PyValueError};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyBytes, PyCapsule, PyFloat, PyString};

/// The names of capsules in the Arrow PyCapsule interface.
pub const SCHEMA_CAPSULE: &CStr = c"arrow_schema";
pub const STREAM_CAPSULE: &CStr = c"arrow_array_stream";
const ARRAY_CAPSULE: &CStr = c"arrow_array";

/// Keeps the texts alive while they are parsed.
pub enum Column<'py> {
    Arrow(Vec<ArrayRef>),
    Strings(Vec<Option<Bound<'py, PyString>>>),
}

#[derive(Clone, Copy)]
pub enum Value<'a> {
    Text(&'a str),
    Missing,
    /// A Python string with a lone surrogate, or an Arrow string that is not UTF-8.
    NotUnicode,
}

impl<'py> Column<'py> {
    pub fn read(column: &Bound<'py, PyAny>) -> PyResult<Self> {
        if column.is_instance_of::<PyString>() || column.is_instance_of::<PyBytes>() {
            return Err(PyTypeError::new_err("expected a list or a column of texts, and got a single text"));
        }
        let py = column.py();
        // Iterating over a data frame would give the names of its columns.
        let is_flat = column.getattr_opt("ndim")?.map_or(Ok(true), |dimensions| dimensions.eq(1))?;
        match arrow_ready(column).and_then(|ready| import_arrays(&ready)) {
            Ok(Some(arrays)) => Ok(Self::Arrow(arrays)),
            Ok(None) if is_flat => read_strings(column).map(Self::Strings),
            Ok(None) => Err(PyTypeError::new_err("expected one column of texts, and got a table")),
            // pandas offers Arrow even if pyarrow, which it needs for that, is not installed, or if a text is not Unicode.
            Err(error)
                if is_flat
                    && (error.is_instance_of::<PyImportError>(py)
                        || error.is_instance_of::<PyUnicodeError>(py)) =>
            {
                read_strings(column).map(Self::Strings)
            }
            Err(error) => Err(error),
        }
    }

    pub fn values(&self) -> PyResult<Vec<Value<'_>>> {
        match self {
            Self::Arrow(arrays) => {
                let mut values = Vec::with_capacity(arrays.iter().map(|array| array.len()).sum());
                arrays.iter().try_for_each(|array| append_values(array, &mut values))?;
                Ok(values)
            }
            Self::Strings(strings) => Ok(strings
                .iter()
                .map(|string| string.as_ref().map_or(Value::Missing, Value::of_string))
                .collect()),
        }
    }
}

impl<'a> Value<'a> {
    pub fn of_string(string: &'a Bound<PyString>) -> Self {
        string.to_str().map_or(Self::NotUnicode, Self::Text)
    }

    /// Importing an array does not check that its strings are UTF-8.
    fn of_cell(cell: Option<&'a str>) -> Self {
        cell.map_or(Self::Missing, |text| {
            str::from_utf8(text.as_bytes()).map_or(Self::NotUnicode, Self::Text)
        })
    }
}

fn read_strings<'py>(iterable: &Bound<'py, PyAny>) -> PyResult<Vec<Option<Bound<'py, PyString>>>> {
    let read = |(index, item): (usize, PyResult<Bound<'py, PyAny>>)| {
        iterable.py().check_signals()?;
        let item = item?;
        match item.cast::<PyString>() {
            Ok(string) => Ok(Some(string.clone())),
            Err(_) if is_missing(&item)? => Ok(None),
            Err(_) => {
                let kind = item.get_type().name()?;
                Err(PyTypeError::new_err(format!(
                    "expected texts, but the item at index {index} is of type {kind}"
                )))
            }
        }
    };
    iterable.try_iter()?.enumerate().map(read).collect()
}

/// `None`, or one of the two ways in which pandas marks a missing text.
pub fn is_missing(item: &Bound<PyAny>) -> PyResult<bool> {
    let is_nan = item.cast::<PyFloat>().is_ok_and(|number| number.value().is_nan());
    Ok(item.is_none() || is_nan || item.get_type().name()? == "NAType")
}

/// `None` if the object does not have the Arrow PyCapsule interface.
#[allow(unsafe_code)]
fn import_arrays(column: &Bound<PyAny>) -> PyResult<Option<Vec<ArrayRef>>> {
    let py = column.py();
    if let Some(export) = column.getattr_opt("__arrow_c_stream__")? {
        let capsule = export.call0()?.cast_into::<PyCapsule>()?;
        let stream = capsule.pointer_checked(Some(STREAM_CAPSULE))?;
        // SAFETY: a capsule with this name holds an `ArrowArrayStream`, which its consumer may move out.
        let reader = unsafe { ArrayStreamReader::from_raw(stream.cast().as_ptr()) }.map_err(arrow_error)?;
        return read_stream(py, reader).map(Some);
    }
    let Some(export) = column.getattr_opt("__arrow_c_array__")? else { return Ok(None) };
    let (schema_capsule, array_capsule): (Bound<PyCapsule>, Bound<PyCapsule>) = export.call0()?.extract()?;
    let schema = schema_capsule.pointer_checked(Some(SCHEMA_CAPSULE))?.cast::<FFI_ArrowSchema>();
    let array = array_capsule.pointer_checked(Some(ARRAY_CAPSULE))?.cast::<FFI_ArrowArray>();
    // SAFETY: capsules with these names hold an `ArrowArray`, which its consumer may move out, and the
    // `ArrowSchema` that describes it. Both capsules outlive this call.
    let data = unsafe { from_ffi(FFI_ArrowArray::from_raw(array.as_ptr()), schema.as_ref()) };
    Ok(Some(vec![make_array(data.map_err(arrow_error)?)]))
}

#[allow(unsafe_code)]
pub fn import_table(table: &Bound<PyAny>) -> PyResult<(SchemaRef, Vec<RecordBatch>)> {
    let not_a_table = || PyTypeError::new_err("expected a table from pandas, Polars, pyarrow or DuckDB");
    let export = arrow_ready(table)?.getattr_opt("__arrow_c_stream__")?.ok_or_else(not_a_table)?;
    let capsule = export.call0()?.cast_into::<PyCapsule>()?;
    let stream = capsule.pointer_checked(Some(STREAM_CAPSULE))?;
    // SAFETY: a capsule with this name holds an `ArrowArrayStream`, which its consumer may move out.
    let reader =
        unsafe { RecordBatchStreamReader::from_raw(stream.cast().as_ptr()) }.map_err(|_| not_a_table())?;
    let schema = reader.schema();
    let batches = read_stream(table.py(), reader)?;
    // Importing an array does not check that its strings are UTF-8.
    let mut arrays = batches.iter().flat_map(RecordBatch::columns);
    arrays.try_for_each(|array| array.to_data().validate_full()).map_err(arrow_error)?;
    Ok((schema, batches))
}

fn arrow_ready<'py>(data: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
    static ARROW_READY: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    ARROW_READY.import(data.py(), "facteur._frames", "arrow_ready")?.call1((data,))
}

fn read_stream<T: Send>(
    py: Python,
    mut stream: impl Iterator<Item = Result<T, ArrowError>> + Send,
) -> PyResult<Vec<T>> {
    let mut items = Vec::new();
    // The producer may be running a query, on threads that need the GIL.
    while let Some(item) = py.detach(|| stream.next()) {
        py.check_signals()?;
        items.push(item.map_err(arrow_error)?);
    }
    Ok(items)
}

fn append_values<'a>(array: &'a dyn Array, values: &mut Vec<Value<'a>>) -> PyResult<()> {
    match array.data_type() {
        DataType::Utf8 => values.extend(array.as_string::<i32>().iter().map(Value::of_cell)),
        DataType::LargeUtf8 => values.extend(array.as_string::<i64>().iter().map(Value::of_cell)),
        DataType::Utf8View => values.extend(array.as_string_view().iter().map(Value::of_cell)),
        // A table with one column, such as the result of a query.
        DataType::Struct(columns) if columns.len() == 1 => {
            append_values(array.as_struct().column(0), values)?
        }
        DataType::Struct(columns) => {
            let count = columns.len();
            return Err(PyTypeError::new_err(format!(
                "expected one column of texts, and got {count} columns"
            )));
        }
        // pandas reads a column with nothing in it as numbers.
        _ if array.logical_null_count() == array.len() => {
            values.resize(values.len() + array.len(), Value::Missing)
        }
        DataType::Dictionary(..) => {
            let dictionary = array.as_any_dictionary();
            let mut categories = Vec::new();
            append_values(dictionary.values(), &mut categories)?;
            let keys = dictionary.normalized_keys().into_iter().enumerate();
            values.extend(
                keys.map(|(row, key)| if array.is_null(row) { Value::Missing } else { categories[key] }),
            );
        }
        other => {
            return Err(PyTypeError::new_err(format!("expected a column of texts, and got one of {other}")));
        }
    }
    Ok(())
}

pub fn arrow_error(error: ArrowError) -> PyErr {
    PyValueError::new_err(error.to_string())
}
