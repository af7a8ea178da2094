//! Renders rows as Arrow batches, for Parquet and for data frames.

use std::collections::HashMap;

use arrow_array::RecordBatch;
use arrow_schema::{ArrowError, FieldRef, Schema, SchemaRef};

use super::answered::Answered;
use super::table::OutputTable;
use crate::files::answer::Answer;
use crate::files::arrow::{BatchBuilder, field};
use crate::files::layout::distinct_keys;
use crate::files::read::Batches;
use crate::files::value::{ColumnType, Value};

pub struct ArrowTable {
    pub schema: SchemaRef,
    table: OutputTable,
    /// The input's columns that are passed on as they are, if it has batches.
    passed_on: Option<Vec<usize>>,
    /// The types of the other columns.
    built: Vec<ColumnType>,
}

impl ArrowTable {
    pub fn after_batches(table: OutputTable, input: &Batches) -> Self {
        let kept: Vec<_> = input.layout.kept.iter().map(|column| column.index).collect();
        let fields = kept.iter().map(|&index| input.schema.fields()[index].clone()).collect();
        Self::new(table, fields, Some(kept), Vec::new())
    }

    /// `input_types` has one for each of the input's columns.
    pub fn after_rows(table: OutputTable, input_types: Vec<ColumnType>) -> Self {
        let names = distinct_keys(table.header.iter().map(String::as_str).enumerate());
        let fields = names.iter().zip(&input_types).map(|(name, &kind)| field(name, kind).into()).collect();
        Self::new(table, fields, None, input_types)
    }

    fn new(
        table: OutputTable,
        mut fields: Vec<FieldRef>,
        passed_on: Option<Vec<usize>>,
        mut built: Vec<ColumnType>,
    ) -> Self {
        for (name, &(_, kind)) in table.header[fields.len()..].iter().zip(&table.results.columns) {
            fields.push(field(name, kind).into());
            built.push(kind);
        }
        Self { schema: Schema::new(fields).into(), table, passed_on, built }
    }

    /// Adds a last column, with each answer's point.
    pub fn with_points(mut self, name: &str) -> Self {
        let fields = self.schema.fields().iter().cloned().chain([field(name, ColumnType::Point).into()]);
        self.schema = Schema::new(fields.collect::<Vec<_>>()).into();
        self.built.push(ColumnType::Point);
        self
    }

    pub fn with_metadata(mut self, metadata: HashMap<String, String>) -> Self {
        self.schema = Schema::new(self.schema.fields().clone()).with_metadata(metadata).into();
        self
    }

    pub fn builder(&self) -> BatchBuilder {
        BatchBuilder::new(self.built.iter().copied())
    }

    pub fn row<A: Answer>(&self, answered: &Answered<A>, builder: &mut BatchBuilder) {
        let row = answered.row;
        if self.passed_on.is_none() {
            let Ok(()) = self.table.for_each_input(row, |value, index| {
                let extras = row.extra_columns();
                if extras.is_empty() || index != row.layout().kept.last().map(|column| column.index) {
                    return builder.push(value);
                }
                // Cells past the header have no column, so the last one keeps them.
                let cells = [value].into_iter().chain(extras.map(|index| row.value(index)));
                builder.push(Value::List(cells.map(Value::into_text).collect(), ";"))
            });
        }
        let Ok(()) = self.table.for_each_result(answered, |value| builder.push(value));
        if self.built.last() == Some(&ColumnType::Point) {
            let Ok(()) = builder.push(answered.answer.point().map_or(Value::Empty, Value::Point));
        }
    }

    /// `input` is the batch that the builder's rows came from, if they came from one.
    pub fn batch(
        &self,
        input: Option<&RecordBatch>,
        builder: BatchBuilder,
    ) -> Result<RecordBatch, ArrowError> {
        let indexes = self.passed_on.iter().flatten();
        let passed_on = indexes.filter_map(|&index| Some(input?.column(index).clone()));
        RecordBatch::try_new(self.schema.clone(), passed_on.chain(builder.finish()).collect())
    }
}
