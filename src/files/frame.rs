//! A table that is already in memory, as Arrow batches: what a `FileJob` does for a file, for Python's data frames.

use std::marker::PhantomData;

use arrow_array::RecordBatch;
use arrow_schema::SchemaRef;

use super::answer::{Answer, RowError};
use super::error::FileError;
use super::own_names::OwnNames;
use super::parsing::ParseBuffers;
use super::read::{Batches, ReadOptions};
use super::results::{ResultColumns, ResultOptions};
use super::rows::{Row, Rows};
use super::write::{Answered, ArrowTable, OutputTable};
use crate::country::Country;
use crate::parser::{Backend, Parse};

pub struct Frame<A> {
    input: Batches,
    output: ArrowTable,
    country: Option<Country>,
    answers: PhantomData<fn(A)>,
}

impl<A: Answer> Frame<A> {
    /// Finds the address's columns from the first rows of `batches`. `labels` are the model's.
    pub fn open(
        schema: SchemaRef,
        batches: &[RecordBatch],
        options: &ReadOptions,
        results: &ResultOptions,
        labels: &[String],
    ) -> Result<Self, FileError> {
        let (mut input, _) = Batches::open(schema, batches, options, &OwnNames::of::<A>(&results.prefix))?;
        input.decodes_all_columns = false;
        let table = OutputTable::new(&input.layout.kept_names(), ResultColumns::new::<A>(labels, results));
        let output = ArrowTable::after_batches(table, &input);
        Ok(Self { input, output, country: options.country, answers: PhantomData })
    }

    /// Each as `role=name`.
    pub fn address_columns(&self) -> Vec<String> {
        self.input.layout.address.arguments(&self.input.layout.names)
    }

    /// The batch's columns, then those of the results. Any thread may do this.
    pub fn answer<Error: Into<anyhow::Error>>(
        &self,
        batch: &RecordBatch,
        rows_before: usize,
        backend: &dyn Backend,
        answer: impl Fn(Row, Result<Parse, &RowError>) -> Result<A, Error>,
    ) -> anyhow::Result<RecordBatch> {
        let rows = self.decode(batch, rows_before)?;
        let mut builder = self.output.builder();
        for (row, parse) in ParseBuffers::default().parse(&rows, backend)? {
            let answer = answer(row, parse).map_err(Into::into)?;
            self.output.row(&Answered { row, parse, answer }, &mut builder);
        }
        Ok(self.output.batch(Some(batch), builder)?)
    }

    /// What `work` makes of each row, for a pass before the one that answers.
    pub fn map<Done, Error: Into<anyhow::Error>>(
        &self,
        batch: &RecordBatch,
        rows_before: usize,
        backend: &dyn Backend,
        work: impl Fn(Row, Result<Parse, &RowError>) -> Result<Done, Error>,
    ) -> anyhow::Result<Vec<Done>> {
        let rows = self.decode(batch, rows_before)?;
        let mut buffers = ParseBuffers::default();
        buffers.parse(&rows, backend)?.map(|(row, parse)| work(row, parse).map_err(Into::into)).collect()
    }

    fn decode(&self, batch: &RecordBatch, rows_before: usize) -> Result<Rows, FileError> {
        let mut rows = Rows::default();
        rows.default_country = self.country;
        rows.rows_before = rows_before;
        self.input.decode(batch, rows_before, &mut rows)?;
        Ok(rows)
    }
}
