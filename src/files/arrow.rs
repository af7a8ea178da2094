//! Builds Arrow columns from rows of values.

use std::convert::Infallible;
use std::sync::Arc;

use arrow_array::builder::{
    BinaryBuilder, BooleanBuilder, Float32Builder, Float64Builder, Int64Builder, ListBuilder, StringBuilder,
};
use arrow_array::{ArrayRef, RecordBatch};
use arrow_schema::{ArrowError, DataType, Field, Schema};

use super::answer::Answer;
use super::results::ResultColumns;
use super::value::{ColumnType, Value};
use crate::parser::Parse;

/// The results alone, from each row's parse, error and answer.
pub fn results_batch<'a, A: Answer>(
    results: &ResultColumns,
    rows: impl Iterator<Item = (Option<Parse<'a>>, Option<&'a str>, Option<&'a A>)>,
) -> Result<RecordBatch, ArrowError> {
    let mut builder = BatchBuilder::new(results.columns.iter().map(|&(_, kind)| kind));
    for (parse, error, answer) in rows {
        let Ok(()) = results.for_each_value(parse, error, answer, |value| builder.push(value));
    }
    let fields: Vec<_> = results.columns.iter().map(|(name, kind)| field(name, *kind)).collect();
    RecordBatch::try_new(Schema::new(fields).into(), builder.finish())
}

pub fn field(name: &str, kind: ColumnType) -> Field {
    let data_type = match kind {
        ColumnType::Text => DataType::Utf8,
        ColumnType::Bool => DataType::Boolean,
        ColumnType::Integer => DataType::Int64,
        ColumnType::Float32 => DataType::Float32,
        ColumnType::Float64 => DataType::Float64,
        ColumnType::List => DataType::new_list(DataType::Utf8, true),
        ColumnType::Point => DataType::Binary,
    };
    Field::new(name, data_type, true)
}

/// Takes a value for each column in turn, row after row.
#[derive(Default)]
pub struct BatchBuilder {
    columns: Vec<ColumnBuilder>,
    next_column: usize,
}

enum ColumnBuilder {
    Text(StringBuilder),
    Bool(BooleanBuilder),
    Integer(Int64Builder),
    Float32(Float32Builder),
    Float64(Float64Builder),
    List(ListBuilder<StringBuilder>),
    Point(BinaryBuilder),
}

impl BatchBuilder {
    pub fn new(kinds: impl Iterator<Item = ColumnType>) -> Self {
        // With no room set aside, since most columns are nearly empty and a table may keep them all in memory.
        let texts = || StringBuilder::with_capacity(0, 0);
        let builder = |kind| match kind {
            ColumnType::Text => ColumnBuilder::Text(texts()),
            ColumnType::Bool => ColumnBuilder::Bool(BooleanBuilder::with_capacity(0)),
            ColumnType::Integer => ColumnBuilder::Integer(Int64Builder::with_capacity(0)),
            ColumnType::Float32 => ColumnBuilder::Float32(Float32Builder::with_capacity(0)),
            ColumnType::Float64 => ColumnBuilder::Float64(Float64Builder::with_capacity(0)),
            ColumnType::List => ColumnBuilder::List(ListBuilder::with_capacity(texts(), 0)),
            ColumnType::Point => ColumnBuilder::Point(BinaryBuilder::with_capacity(0, 0)),
        };
        Self { columns: kinds.map(builder).collect(), next_column: 0 }
    }

    /// An empty value is a null. It has the shape of the other writers, and cannot fail.
    pub fn push(&mut self, value: Value) -> Result<(), Infallible> {
        match (&mut self.columns[self.next_column], value) {
            (ColumnBuilder::Text(column), Value::Empty) => column.append_null(),
            (ColumnBuilder::Text(column), value) => column.append_value(value.into_text()),
            (ColumnBuilder::Bool(column), Value::Bool(value)) => column.append_value(value),
            (ColumnBuilder::Bool(column), _) => column.append_null(),
            (ColumnBuilder::Integer(column), value) => column.append_option(value.number().map(|n| n as i64)),
            (ColumnBuilder::Float32(column), value) => column.append_option(value.number().map(|n| n as f32)),
            (ColumnBuilder::Float64(column), value) => column.append_option(value.number()),
            (ColumnBuilder::List(column), Value::List(items, _)) => {
                column.append_value(items.iter().map(Some))
            }
            (ColumnBuilder::List(column), _) => column.append_null(),
            (ColumnBuilder::Point(column), Value::Point(point)) => {
                column.append_value(well_known_binary(point))
            }
            (ColumnBuilder::Point(column), _) => column.append_null(),
        }
        self.next_column += 1;
        if self.next_column == self.columns.len() {
            self.next_column = 0;
        }
        Ok(())
    }

    pub fn finish(self) -> Vec<ArrayRef> {
        let finish = |column| -> ArrayRef {
            match column {
                ColumnBuilder::Text(mut column) => Arc::new(column.finish()),
                ColumnBuilder::Bool(mut column) => Arc::new(column.finish()),
                ColumnBuilder::Integer(mut column) => Arc::new(column.finish()),
                ColumnBuilder::Float32(mut column) => Arc::new(column.finish()),
                ColumnBuilder::Float64(mut column) => Arc::new(column.finish()),
                ColumnBuilder::List(mut column) => Arc::new(column.finish()),
                ColumnBuilder::Point(mut column) => Arc::new(column.finish()),
            }
        };
        self.columns.into_iter().map(finish).collect()
    }
}

/// A point as GeoParquet stores it.
fn well_known_binary([x, y]: [f64; 2]) -> Vec<u8> {
    const LITTLE_ENDIAN: u8 = 1;
    const POINT: u32 = 1;
    [&[LITTLE_ENDIAN][..], &POINT.to_le_bytes(), &x.to_le_bytes(), &y.to_le_bytes()].concat()
}
