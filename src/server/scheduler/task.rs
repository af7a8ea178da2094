//! What the scheduler runs. A new kind of work is one more `Task`.

use std::sync::Arc;
use std::time::Duration;

use tonic::Status;

use crate::geocode::Geocoder;
use crate::parser::{Input, Parse, Parser};

/// The cost of parsing a text of 48 bytes, and about how long that takes.
pub const TYPICAL_COST: usize = 16;
pub const TYPICAL_TIME: Duration = Duration::from_micros(10);

/// What answers a request. A reload replaces it.
#[derive(Clone)]
pub struct Pipeline {
    pub parser: Arc<Parser>,
    pub geocoder: Option<Arc<Geocoder>>,
}

/// The work of one call, or of one chunk of a stream. Its items are numbered from 0, and are spread over batches.
pub trait Task: Send + Sync + 'static {
    fn items(&self) -> usize;

    /// About how long an item takes, on the scale of `TYPICAL_COST`. Never 0.
    fn cost(&self, item: usize) -> usize;

    /// About how many bytes the task and all its answers take.
    fn memory(&self) -> usize;

    /// The item's text, if it has one to parse. The texts of all tasks in a batch share a forward pass.
    fn input(&self, item: usize) -> Option<Input<'_>>;

    /// Does the rest of an item's work, on a compute thread, and appends its answer, even if that is an error.
    ///
    /// `parse` is that of `input`. It is an error if the parser refused the text, or if the batch failed.
    fn answer(
        &self,
        item: usize,
        parse: Result<Option<Parse>, Status>,
        pipeline: &Pipeline,
        output: &mut Vec<u8>,
    ) -> Result<(), Status>;
}
