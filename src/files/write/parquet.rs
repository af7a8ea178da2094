//! Writes Parquet, and GeoParquet where the answers have points.

use std::collections::HashMap;
use std::io;

use parquet::arrow::ArrowWriter;
use parquet::basic::Compression;
use parquet::errors::ParquetError;
use parquet::file::metadata::KeyValue;
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use serde_json::{Map, Value, json};

use super::batches::ArrowTable;
use super::destination::Destination;
use super::table::OutputTable;
use crate::files::answer::Answer;
use crate::files::own_names::GEOMETRY;
use crate::files::read::Batches;
use crate::files::value::ColumnType;

/// A row group is held in memory until it is whole.
const GROUP_ROWS: usize = 1 << 16;
const GROUP_BYTES: usize = 32 << 20;
/// A column with more distinct values than fit in this gains nothing from a dictionary, and loses time.
const DICTIONARY_BYTES: usize = 32 << 10;
/// The input's metadata that still holds. Spark's, for one, would hide our columns.
const KEPT_METADATA: [&str; 2] = ["pandas", GEO];
const GEO: &str = "geo";

/// `input` is there if the input is Parquet too. Otherwise its columns get `input_types`.
pub fn parquet_table<A: Answer>(
    table: OutputTable,
    input: Option<&Batches>,
    input_types: Vec<ColumnType>,
) -> ArrowTable {
    let geometry = A::HAS_POINT.then(|| table.free_name(GEOMETRY));
    let kept = |key: &str| Some((key.to_owned(), input?.schema.metadata().get(key)?.clone()));
    let mut metadata: HashMap<_, _> = KEPT_METADATA.into_iter().filter_map(kept).collect();
    let mut table = match input {
        Some(input) => ArrowTable::after_batches(table, input),
        None => ArrowTable::after_rows(table, input_types),
    };
    if let Some(name) = geometry {
        metadata.insert(GEO.into(), geo_metadata(metadata.get(GEO), &name));
        table = table.with_points(&name);
    }
    table.with_metadata(metadata)
}

/// Adds our column to any geometries of the input. With no `crs`, points are longitude and latitude in WGS 84.
fn geo_metadata(of_input: Option<&String>, name: &str) -> String {
    let of_input = of_input.and_then(|json| serde_json::from_str::<Value>(json).ok());
    let mut columns: Map<_, _> =
        of_input.and_then(|geo| geo["columns"].as_object().cloned()).unwrap_or_default();
    columns.insert(name.into(), json!({"encoding": "WKB", "geometry_types": ["Point"]}));
    json!({"version": "1.1.0", "primary_column": name, "columns": columns}).to_string()
}

pub fn parquet_writer(destination: Destination, table: &ArrowTable) -> io::Result<ArrowWriter<Destination>> {
    let metadata =
        table.schema.metadata().iter().map(|(key, value)| KeyValue::new(key.clone(), value.clone()));
    let properties = WriterProperties::builder()
        .set_compression(Compression::SNAPPY)
        .set_max_row_group_row_count(Some(GROUP_ROWS))
        .set_max_row_group_bytes(Some(GROUP_BYTES))
        .set_dictionary_page_size_limit(DICTIONARY_BYTES)
        .set_statistics_enabled(EnabledStatistics::Chunk)
        .set_key_value_metadata(Some(metadata.collect()));
    ArrowWriter::try_new(destination, table.schema.clone(), Some(properties.build())).map_err(parquet_error)
}

/// Keeps a full disk or a closed pipe as it is.
pub fn parquet_error(error: ParquetError) -> io::Error {
    match error {
        ParquetError::External(cause) => cause.downcast().map_or_else(io::Error::other, |cause| *cause),
        other => io::Error::other(other),
    }
}
