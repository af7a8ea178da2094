//! A run of rows, on its way to the output.

use std::sync::Arc;

use arrow_array::RecordBatch;

use crate::files::arrow::BatchBuilder;

#[derive(Default)]
pub struct Rendered {
    pub rows: usize,
    pub bytes: Vec<u8>,
    /// A sheet lists these after all its rows.
    pub links: Vec<Hyperlink>,
    /// For Parquet: the columns while rows are added, and then the batch that they make.
    pub columns: BatchBuilder,
    pub batch: Option<RecordBatch>,
}

pub struct Hyperlink {
    /// Such as `B2`.
    pub cell: String,
    pub target: Arc<str>,
}
