//! Some rows of an uploaded file, as a task for the scheduler. As in `lookup.rs`, a row that reaches the low limit of
//! steps writes nothing, and is queued again at the full cost.

use std::sync::Arc;

use tonic::{Code, Status};

use super::table::UploadedTable;
use crate::files::Rows;
use crate::parser::{Input, Parse};
use crate::server::call::Call;
use crate::server::cost::{GEOCODE_COST, lookup_cost, parse_cost};
use crate::server::index_error::index_failure;
use crate::server::lookup::StepLimit;
use crate::server::scheduler::{Pipeline, Task};
use crate::server::service::Service;

/// About what the results add to a row.
pub const RESULT_BYTES: usize = 250;
/// A row's cost grows by one for each so many bytes of it.
const BYTES_PER_COST: usize = 256;

struct UploadChunk {
    table: Arc<UploadedTable>,
    rows: Arc<Rows>,
    /// Those of `rows` to answer.
    indexes: Vec<usize>,
    steps: StepLimit,
}

/// The rows with their results, as CSV.
pub async fn answer(
    service: &Service,
    call: &Call,
    table: Arc<UploadedTable>,
    rows: Rows,
) -> Result<Vec<u8>, Status> {
    let rows = Arc::new(rows);
    let chunk = |indexes, steps| UploadChunk { table: table.clone(), rows: rows.clone(), indexes, steps };
    let all = (0..rows.iter().len()).collect();
    let first = service.run_in_turn(call, chunk(all, table.first_step_limit())).await?.unless_failed()?;
    let cut_short: Vec<_> = (0..first.lengths.len()).filter(|&index| first.lengths[index] == 0).collect();
    if cut_short.is_empty() {
        return Ok(first.bytes);
    }
    let second = service.run_in_turn(call, chunk(cut_short, StepLimit::FULL)).await?.unless_failed()?;
    let mut retried = second.items();
    let merged =
        first.items().map(|row| if row.is_empty() { retried.next().unwrap_or_default() } else { row });
    Ok(Vec::from_iter(merged).concat())
}

impl UploadChunk {
    fn mean_row_bytes(&self) -> usize {
        self.rows.bytes() / self.rows.iter().len()
    }
}

impl Task for UploadChunk {
    fn items(&self) -> usize {
        self.indexes.len()
    }

    fn cost(&self, item: usize) -> usize {
        let geocoding = self.input(item).map_or(0, |input| parse_cost(input.text) + GEOCODE_COST);
        let lookup = if self.table.has_lookups() { lookup_cost(self.steps.0) } else { 0 };
        1 + geocoding + lookup + self.mean_row_bytes() / BYTES_PER_COST
    }

    /// The rows, and the same again with their results.
    fn memory(&self) -> usize {
        2 * self.rows.bytes() + self.items() * (RESULT_BYTES + self.table.upload.names().len())
    }

    fn input(&self, item: usize) -> Option<Input<'_>> {
        self.table.input(self.rows.get(self.indexes[item]))
    }

    fn answer(
        &self,
        item: usize,
        parse: Result<Option<Parse>, Status>,
        pipeline: &Pipeline,
        output: &mut Vec<u8>,
    ) -> Result<(), Status> {
        let parse = match parse {
            // A text that the parser refuses fails its row alone.
            Err(status) if status.code() == Code::InvalidArgument => None,
            parse => parse?,
        };
        let row = self.rows.get(self.indexes[item]);
        self.table.write_row(row, parse, self.steps, pipeline, output).map_err(index_failure)
    }
}
